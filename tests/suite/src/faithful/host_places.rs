//! A place stays the place that Rust sees, and is evaluated once.

use crate::data::{add, sum};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::collections::VecDeque;

macro_rules! at {
    ($array:expr, $position:expr) => {
        $array[$position]
    };
}

#[target]
fn through_a_macro(values: &mut [u32], pairs: &mut [(u32, u32)]) {
    add(values, 10);
    at!(values, 0) += 7;
    at!(values, 1) = sum(values);
    std::mem::swap(&mut at!(values, 2), &mut 9);
    let last = &mut at!(values, 3);
    *last += 1;
    (0..2).for_each(|k| at!(pairs, k).1 = 5);
    add(values, 100);
}

#[scenario]
fn a_macro_expands_to_a_place() {
    let (mut values, mut pairs) = (Mapped::to(vec![1; 4]), [(0, 0); 2]);
    through_a_macro(values.device_mut(), &mut pairs);
    assert_eq!((&values[..], pairs), (&[118, 151, 109, 112][..], [(0, 5); 2]));
}

#[target]
fn running_totals(values: &mut [u32]) -> String {
    let mut shown = String::new();
    for i in 1..values.len() {
        values[i] += values[i - 1];
        shown += &format!("{values:?}");
    }
    shown
}

#[scenario]
fn a_format_string_names_what_its_loop_writes() {
    let mut values = Mapped::to(vec![0, 1, 2]);
    add(values.device_mut(), 1);
    assert_eq!(running_totals(values.device_mut()), "[1, 3, 3][1, 3, 6]");
}

#[target]
fn first_is_one(queue: &mut VecDeque<(u32, char)>) -> bool {
    matches!(queue.pop_front().unwrap().0, 1)
}

#[repr(C, packed)]
struct Packed(u8, u32);

#[target]
fn length_if_one(pair: (String, u32), packed: &Packed) -> usize {
    let text = pair.0;
    match pair {
        (_, 1) if matches!(packed.1, 2 | 3) => text.len() + usize::from(packed.0),
        _ => 0,
    }
}

#[scenario]
fn a_scrutinee_is_evaluated_once_and_not_borrowed_whole() {
    let mut queue = VecDeque::from([(sum(&[1]), 'a'), (2, 'b')]);
    assert!(first_is_one(&mut queue));
    assert_eq!(queue, [(2, 'b')]);
    assert_eq!(length_if_one(("abc".into(), 1), &Packed(1, 2)), 4);
}

#[case]
fn a_local_reference_is_swapped_with_a_mapped_one() -> (Vec<u32>, Vec<u32>) {
    let (mut values, mut seen) = (vec![1u32; 4], Vec::new());
    #[target_data(map(tofrom: values))]
    {
        let mut spare: Vec<u32> = vec![0; 4];
        let mut old = &mut values[..];
        let mut new = &mut spare[..];
        for _ in 0..2 {
            #[parallel_for]
            for i in 0..4 {
                new[i] = old[i] + 1;
            }
            new[3] = 0;
            seen.push(new[0]);
            std::mem::swap(&mut old, &mut new);
        }
    }
    (values, seen)
}
