//! Host code gets and gives current values under its less evident spellings.

use crate::data::{add, sum};
use omp::prelude::*;
use omp_suite_macros::case;
use std::fmt::Debug;

struct Pair {
    left: Vec<u32>,
    right: [u32; 3],
}

struct Outer {
    pair: Pair,
}

#[target]
fn change(outer: &mut Outer, round: u32) {
    let Pair { left, right } = &mut outer.pair;
    match round {
        0 => left.iter_mut().zip(right).for_each(|(left, right)| (*left, *right) = (*right, *left)),
        1 => {
            for value in left {
                *value *= 2;
            }
        }
        _ => outer.pair.left.fill(round),
    }
}

#[case]
fn fields_that_are_taken_apart_or_lie_deep() -> impl Debug {
    let mut outer = Outer { pair: Pair { left: vec![1; 3], right: [5; 3] } };
    let mut seen = Vec::new();
    #[target_data(map(tofrom: outer.pair.left, outer.pair.right))]
    for round in 0..3 {
        add(&mut outer.pair.left, 1);
        add(&mut outer.pair.right, 1);
        change(&mut outer, round);
        seen.push((outer.pair.left[0], outer.pair.right[0]));
    }
    seen
}

struct View<'a>(&'a mut [u32]);

#[target]
fn total(view: &View<'_>) -> u32 {
    sum(view.0)
}

#[target]
fn copy_while_borrowed(from: &mut [u32]) -> u32 {
    let (first, mut copy) = (&from[0], [0; 2]);
    copy.copy_from_slice(from);
    first + copy[1]
}

#[target]
fn are_equal(items: impl Iterator<Item = u32>, values: &[u32]) -> bool {
    items.eq(values.iter().copied())
}

#[case]
fn views_paths_comparisons_and_closures() -> impl Debug {
    let (mut values, mut seen) = (vec![1u32, 2], Vec::new());
    let first = |values: &[u32]| values[0];
    #[target_data(map(tofrom: values))]
    for round in 0..7 {
        add(&mut values, 1);
        seen.push(match round {
            0 => values.as_slice().iter().sum(),
            1 => <[u32]>::to_vec(&values)[0],
            2 => u32::from(values.cmp(&vec![4, 5]).is_eq()),
            3 => u32::from(are_equal(5..7, &values)),
            4 => total(&View(&mut values)),
            5 => copy_while_borrowed(&mut values),
            _ => first(&values),
        });
    }
    seen
}
