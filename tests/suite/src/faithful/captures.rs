//! Variables from outside a loop keep their types, their `*`s, and what `move` means.

use omp_suite_macros::case;
use std::fmt::Debug;
use std::ops::{Deref, Index};

struct Base {
    scale: u32,
    table: Vec<u32>,
}

struct Derived {
    scale: u32,
    base: Base,
}

impl Deref for Derived {
    type Target = Base;

    fn deref(&self) -> &Base {
        &self.base
    }
}

#[case]
#[expect(clippy::explicit_auto_deref, reason = "the `*` is what is tested")]
fn a_star_chooses_the_field() -> [u32; 3] {
    let derived = Derived { scale: 1, base: Base { scale: 2, table: vec![3, 4, 5] } };
    let mut out = [0; 3];
    #[parallel_for]
    for i in 0..3 {
        out[i] = derived.scale * 100 + (*derived).scale * 10 + (*derived).table[i];
    }
    out
}

#[case]
fn an_array_is_spelled_with_and_without_a_star() -> [usize; 4] {
    let (mut out, terms) = ([1; 4], &vec![5, 6, 7, 8]);
    let a = &mut out;
    #[parallel_for]
    for i in 0..4 {
        (*a)[i] += a[i] + (*a).len() + (**terms)[i] + terms[3 - i] + (**terms).len();
    }
    out
}

struct Reversed(Vec<u32>);

impl Deref for Reversed {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

impl Index<usize> for Reversed {
    type Output = u32;

    fn index(&self, i: usize) -> &u32 {
        &self.0[self.0.len() - 1 - i]
    }
}

#[case(parallel)]
fn a_star_chooses_the_subscript() -> impl Debug {
    let (values, mut out) = (Reversed(vec![1, 2, 3]), [(0, 0); 3]);
    #[parallel_for]
    for i in 0..3 {
        out[i] = (values[i], (*values)[i]);
    }
    out
}

#[case]
fn a_move_closure_keeps_the_value_that_it_was_made_with() -> impl Debug {
    let (mut x, mut pair, mut seen) = (1u32, (2u32, 3u32), [0; 2]);
    #[serial]
    {
        let (first, second) = (move || x, move || pair.0);
        x += 10;
        pair.0 += 20;
        seen = [first(), second()];
    }
    (x, pair, seen)
}

#[case]
fn a_move_closure_changes_its_own_copy() -> impl Debug {
    let (mut count, mut table, mut pair, mut out) = (5u32, [1u32, 2], (3u32, 4u32), [0; 4]);
    #[parallel_for]
    for i in 0..4 {
        let mut next = move || {
            count += 1;
            pair.0 += count;
            table[0] += pair.0 + pair.1;
            table[0]
        };
        out[i] = next() + next();
    }
    (count, table, pair, out)
}

#[case]
fn a_move_closure_leaves_a_slice_to_the_rest_of_the_body() -> [u32; 2] {
    let (values, mut out) = (&[3, 4][..], [0; 2]);
    #[parallel_for]
    for i in 0..2 {
        let own = move || values[i];
        out[i] = own() * 10 + values[i];
    }
    out
}

#[case(parallel)]
fn a_move_closure_outlives_the_loop() -> Vec<usize> {
    let (offset, mut made) = (10, Vec::<Box<dyn Fn() -> usize + Send>>::new());
    made.resize_with(3, || Box::new(|| 0));
    #[parallel_for]
    for i in 0..3 {
        made[i] = Box::new(move || offset + i);
    }
    made.iter().map(|made| made()).collect()
}

#[case]
fn an_array_stays_an_array_in_a_serial_block() -> impl Debug {
    let (mut a, mut sum, mut before) = ([1u32, 2, 3], 0, [0; 3]);
    #[serial]
    {
        before = a;
        for value in a {
            a[2] += 10;
            sum += value;
        }
        for value in a.into_iter() {
            a[1] += 100;
            sum += value;
        }
    }
    (a, sum, before)
}

#[case(parallel)]
fn a_macro_of_the_programs_runs_in_place_of_stds() -> [u32; 3] {
    macro_rules! matches {
        ($value:expr, $pattern:pat) => {
            !std::matches!($value, $pattern)
        };
    }
    let (a, mut out) = ([1, 2, 1], [0; 3]);
    #[parallel_for]
    for i in 0..3 {
        out[i] = u32::from(matches!(a[i], 1));
    }
    out
}

#[case(parallel)]
fn a_borrow_of_a_small_value_is_of_the_original() -> impl Debug {
    let (first, second) = (7, 7);
    let (mut chosen, mut is_first) = ([&second; 6], [false; 6]);
    #[parallel_for]
    for i in 0..6 {
        if i % 2 == 0 {
            chosen[i] = &first;
        }
        is_first[i] = std::ptr::eq(chosen[i], &first);
    }
    (is_first, chosen.map(|it| std::ptr::eq(it, &first)))
}
