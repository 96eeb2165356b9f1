//! A reference that rustc coerces points where Rust's does.

#![expect(clippy::needless_borrow, reason = "rustc removes these borrows again")]
#![expect(clippy::toplevel_ref_arg, reason = "this form is under test")]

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
    fn a_ref_binding_points_at_a_copy_of_a_reference(i in 2) -> usize {
        let (first, second) = ([i, 1], [i + 7, 1]);

        let mut number = &first[0];
        let ref mut pointer: &usize = number;
        *pointer = &second[0];
        *number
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

#[declare_target]
fn header(bytes: &mut &[u32]) -> usize {
    let len = bytes[0] as usize;
    *bytes = &bytes[1..];
    len
}

refused! {
    a_range_whose_end_advances_its_slice: { let mut rest = &VALUES[..]; rest[..header(&mut rest)].iter().sum() } => 16;
    a_reference_in_a_tuple_assigned_in_a_subscript: { let (a, b) = ([[1]], [[2]]); let mut pair = (&a, 0); pair.0[0][{ pair.0 = &b; 0 }] } => 2;
}

#[declare_target]
fn last_of_each(rows: &[&[u32]]) -> u32 {
    rows.iter().map(|row| row[row.len() - 1]).sum()
}

each! {
    #[case]
    fn a_slice_of_arrays_of_other_lengths(i in 2) -> u32 {
        last_of_each(&[&[1, i as u32], &[3, 4, 50]])
    }

    #[case]
    fn the_rest_of_a_chosen_array_is_a_copy(i in 2) -> [u32; 2] {
        let (one, other) = ([1, 2, 3], [4, 5, 6]);
        let chosen = if i == 0 { &one } else { &other };
        let [_, mut rest @ ..] = *chosen;
        rest[0] += 100;
        [rest[0], chosen[1]]
    }

    #[case]
    fn a_fold_into_a_range_keeps_its_closures_state(i in 2) -> u32 {
        let mut calls = i as u32;
        VALUES.iter().fold(0..0, move |range, x| { calls += 1; range.start..range.end + calls * x }).end
    }
}

#[derive(DeviceView)]
struct Layer(#[omp(skip)] String, Vec<u32>, Vec<u32>);

#[case]
fn a_tuple_pattern_counts_skipped_fields() -> (String, Vec<u32>) {
    let (layer, mut sums) = (&Layer("first".into(), vec![1, 2], vec![10, 20]), vec![0; 2]);
    #[parallel_for]
    for i in 0..2 {
        let Layer(_, weights, biases) = layer;
        sums[i] = 100 * weights[i] + biases[i];
    }
    (layer.0.clone(), sums)
}
