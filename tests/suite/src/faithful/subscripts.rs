//! Subscripts, fields and stores whose tokens say something other than what runs.

use crate::case::assert_panics;
use omp_suite_macros::{case, scenario};
use std::fmt::Debug;
use std::ops::{Deref, DerefMut, Index};

#[case(panics)]
fn a_raw_name_hides_the_plain_one() {
    let mut a = [0u32; 4];
    #[parallel_for]
    for i in 0..4 {
        let r#i = i + 4;
        a[i] = 1;
    }
}

#[case(panics)]
fn an_inclusive_end_does_not_wrap() {
    let (a, last, mut out) = ([1u32, 2, 3], usize::MAX, [0; 3]);
    #[parallel_for]
    for i in 0..3 {
        out[i] = a[..=last].len();
    }
}

const STRIDE: usize = 1;

macro_rules! stride {
    ($value:literal) => {
        const STRIDE: usize = $value;
    };
}

#[case(parallel, panics)]
fn a_constant_from_a_macro_is_bounds_checked() {
    let mut a = [0u8; 100];
    #[parallel_for]
    for i in 0..100 {
        stride!(1000);
        a[i * STRIDE] = 1;
    }
}

#[case(parallel)]
fn a_read_follows_a_name_from_a_macro() -> impl Debug {
    macro_rules! declare {
        ($name:ident = $value:expr) => {
            let $name = $value;
        };
    }
    let (a, mut out): (Vec<_>, _) = ((0..40).collect(), [0; 10]);
    #[parallel_for]
    for (i, out) in out.iter_mut().enumerate() {
        stride!(2);
        declare!(i = i + 1);
        *out = a[i * STRIDE];
    }
    (out, STRIDE)
}

#[scenario(parallel)]
fn a_write_that_a_macro_redirects_is_refused() {
    let mut a = [0usize; 100];
    assert_panics(&["omp: ", "race check assumed"], || {
        #[parallel_for]
        for i in 0..100 {
            stride!(0);
            a[i * STRIDE] += i;
        }
    });
    assert_panics(&["omp: ", "race check assumed"], || {
        #[parallel_for]
        for i in 0..50 {
            stride!(2);
            for j in 0..STRIDE {
                a[i + j] += 1;
            }
        }
    });
}

#[case(parallel)]
fn a_store_that_cfg_removes() -> impl Debug {
    let (mut a, mut pairs) = ([7; 9], [(1, 2); 9]);
    #[parallel_for]
    for i in 0..9 {
        #[cfg(false)]
        {
            a[i] = 0;
            pairs[i].0 = pairs[i].1;
        }
        a[i] += i;
        pairs[i].1 += 1;
    }
    (a, pairs)
}

#[derive(Clone, Copy, Debug)]
struct Tagged {
    value: u32,
    tag: u32,
}

impl Deref for Tagged {
    type Target = u32;

    fn deref(&self) -> &u32 {
        &self.value
    }
}

impl DerefMut for Tagged {
    fn deref_mut(&mut self) -> &mut u32 {
        &mut self.value
    }
}

#[case(parallel)]
fn own_elements_may_have_deref() -> impl Debug {
    let mut a = [Tagged { value: 1, tag: 7 }; 9];
    #[parallel_for]
    for i in 0..9 {
        a[i].value += a[i].tag;
        *a[i] += 1;
    }
    a
}

#[case(parallel)]
fn plain_fields_stay_apart_above_one_with_deref() -> impl Debug {
    struct Pair(u32, u32);
    let mut a = [(); 9].map(|()| (Box::new(Pair(1, 2)), Box::new(Pair(3, 4))));
    #[parallel_for]
    for i in 0..9 {
        a[i].0.0 += a[8 - i].1.1;
    }
    a.map(|it| it.0.0)
}

#[case(parallel)]
fn atomics_reach_into_rows_of_vectors() -> impl Debug {
    let mut counts = vec![vec![0u32; 5]; 3];
    #[parallel_for]
    for i in 0..30_000 {
        #[atomic]
        counts[i % 3][i % 5] += 1;
    }
    counts
}

#[derive(Clone, Copy)]
struct Id(usize);

struct Node(u32);

impl Index<Id> for Vec<Node> {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self[id.0 - 1]
    }
}

#[case(parallel)]
fn a_vector_takes_the_programs_own_subscript() -> impl Debug {
    let (nodes, ids, first, mut out) = (vec![Node(5), Node(6)], [Id(2), Id(1)], Id(1), [0; 2]);
    #[parallel_for]
    for i in 0..2 {
        out[i] = nodes[ids[i]].0 * 100 + nodes[first].0 * 10 + nodes[i].0;
    }
    out
}

#[case(parallel)]
fn an_array_takes_the_len_of_a_trait() -> impl Debug {
    trait Length {
        fn len(&self) -> usize;
    }
    impl Length for [usize; 2] {
        fn len(&self) -> usize {
            self[0] + self[1]
        }
    }
    let (sides, mut out) = ([3, 4], [0; 2]);
    #[parallel_for]
    for i in 0..2 {
        out[i] = sides.len() + sides[i];
    }
    out
}

#[case(parallel)]
fn macros_read_a_written_array() -> impl Debug {
    let (mut a, mut rows) = (vec![1u32, 2], vec![Vec::new(); 2]);
    #[parallel_for]
    for i in 0..2 {
        a[i] += 1;
        rows[i] = vec![a[i]; a[i] as usize];
    }
    rows
}

#[case(parallel)]
fn the_programs_macros_read_and_write_an_array() -> impl Debug {
    macro_rules! larger {
        ($left:expr, $right:expr) => {
            if $left > $right { $left } else { $right }
        };
    }
    macro_rules! note {
        ($place:expr => $value:expr) => {
            $place = format!("{} is {}", stringify!($value), $value)
        };
    }
    let (mut a, mut notes) = ([3, 1, 4, 1, 5, 2], vec![String::new(); 3]);
    #[parallel_for]
    for i in 0..3 {
        a[i] = larger!(a[i], a[i + 3]) + larger!(a.len() - a[i], a[3 + i]);
        note!(notes[i] => a[i] + 1);
    }
    let borrowed = &mut a[..];
    #[parallel_for]
    for i in 0..6 {
        (*borrowed)[i] = larger!((*borrowed)[i], borrowed[i] / 2 + 3);
    }
    (a, notes)
}

#[scenario(parallel)]
fn a_macro_reaches_only_the_elements_that_it_shows() {
    macro_rules! clear_next {
        ($array:ident[$index:expr]) => {
            $array[$index + 1] = 0
        };
    }
    let mut a = [1; 9];
    assert_panics(&["omp: ", "race check assumed"], || {
        #[parallel_for]
        for i in 0..8 {
            clear_next!(a[i]);
        }
    });
}

#[case(parallel, panics)]
fn a_panic_after_a_macro_is_on_its_line() {
    macro_rules! same {
        ($value:expr) => {
            $value
        };
    }
    let mut a = [0; 4];
    #[parallel_for]
    for i in 0..4 {
        a[i] = same!(a[i]) % a[i];
    }
}

#[case(parallel)]
fn a_macro_may_reuse_the_name_of_what_the_loop_runs_over() -> impl Debug {
    macro_rules! store {
        ($place:expr, $value:expr) => {
            $place = $value
        };
    }
    let mut a = [1; 4];
    #[parallel_for]
    for (i, slot) in a.iter_mut().enumerate() {
        store!(*slot, [i, 2].iter().map(|a| a * a).sum());
    }
    a
}
