//! A reference that rustc coerces points where Rust's does.

#![expect(clippy::needless_borrow, reason = "rustc removes these borrows again")]
#![expect(clippy::manual_find, clippy::toplevel_ref_arg, reason = "these forms are under test")]

use super::{each, refused};
use omp::prelude::*;
use omp_suite_macros::case;
use std::ops::Deref;

const VALUES: [u32; 4] = [3, 9, 4, 2];

#[declare_target]
fn first_above(values: &[u32], limit: u32) -> Option<&u32> {
    for value in values {
        if *value > limit {
            return Some(&value);
        }
    }
    None
}

each! {
    #[case]
    fn a_needless_borrow_is_no_alias_of_the_variable(i in 3) -> [u32; 7] {
        let values = VALUES.map(|it| it + i as u32);
        let (mut best, mut previous, mut products) = (None::<&u32>, &values[..1], 0);
        for value in &values {
            if *value > 8 {
                best = Some(&value);
            }
        }
        for pair in values.chunks(2) {
            products += previous[0] * pair[1];
            previous = &pair;
        }
        let mut copy = *first_above(&values, 8).unwrap();
        copy += 100;
        let mut rest = &values[..];
        let (all, _): (&[u32], _) = (&rest, i);
        let chosen = if i == 0 { &values[1..] } else { &rest };
        rest = &rest[2..];
        rest = &rest;
        let mut last = &values[0];
        let fallback = first_above(&values, 50).unwrap_or(&last);
        last = &values[3];
        [*best.unwrap(), products, copy + values[1], all[0], chosen[0], rest[0], fallback + last]
    }

    #[case]
    fn arrays_of_two_lengths_become_slices(i in 2) -> [usize; 2] {
        let rows: [&[usize]; 2] = [&[i], &[1, 2, i]];
        let row: &[usize] = match i {
            0 => &[4, 5],
            _ => &[6],
        };
        [rows[i].len() + rows[i][rows[i].len() - 1], row.len()]
    }

    #[case]
    fn a_path_is_followed_when_rust_follows_it(i in 2) -> [usize; 2] {
        let (first, second) = ([i, 1], [i + 7, 1]);
        let mut array = &first;
let element = array[1] + array[{
            array = &second;
            0
        }];
        let mut number = &first[0];
        let ref mut pointer: &usize = number;
        *pointer = &second[0];
        [element, *number]
    }
}

#[derive(Clone, Copy, DeviceCopy)]
struct Inner {
    x: u32,
}

#[derive(Clone, Copy, DeviceCopy)]
struct Outer<T> {
    x: T,
    inner: Inner,
}

impl<T: Copy> Deref for Outer<T> {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.inner
    }
}

const OUTER: Outer<u32> = Outer { x: 77, inner: Inner { x: 2 } };

refused! {
    a_deref_in_a_branch: (if OUTER.x == 0 { &OUTER.inner } else { &OUTER }).x => 2;
    a_deref_at_the_end_of_a_labelled_block: ('found: { if OUTER.x == 0 { break 'found &OUTER.inner; } &OUTER }).x => 2;
    a_deref_in_an_option: Some::<&Inner>(&OUTER).map_or(0, |it| it.x) => 2;
    a_reference_assigned_in_a_later_subscript: { let (a, b) = ([[1]], [[2]]); let mut rows = &a; rows[0][{ rows = &b; 0 }] } => 2;
}
