//! A place stays the place that Rust sees, and is evaluated once.

use crate::data::{add, sum};
use ndarray::Array1;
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
    _ = std::mem::replace(&mut at!(values, 2), 9);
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

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Tally(u32);

impl Tally {
    fn clear(&mut self) {
        self.0 = 0;
    }
}

#[target]
fn clear_first(tallies: &mut [Tally], fixed: &mut [u32; 2]) {
    tallies.first_mut().unwrap().clear();
    fixed.clone_from(&[7; 2]);
}

#[case]
fn a_resizing_name_on_what_is_no_vector() -> (Vec<Tally>, [u32; 2]) {
    let (mut tallies, mut fixed) = (vec![Tally(1); 2], [1; 2]);
    #[target_data(map(tofrom: tallies, fixed))]
    {
        #[parallel_for]
        for i in 0..2 {
            tallies[i].0 += 10;
            fixed[i] += 10;
        }
        clear_first(&mut tallies, &mut fixed);
    }
    (tallies, fixed)
}

#[target]
fn double_every_other(mut rest: &mut [u32]) {
    while !rest.is_empty() {
        let (pair, later) = std::mem::take(&mut rest).split_at_mut(2);
        pair[0] *= 2;
        rest = later;
    }
}

#[scenario]
fn a_slice_is_taken_out_of_its_variable() {
    let mut values = Mapped::to(vec![1; 4]);
    add(values.device_mut(), 10);
    double_every_other(values.device_mut());
    assert_eq!(values[..], [22, 11, 22, 11]);
}

#[derive(DeviceView)]
struct Fields {
    old: Array1<u32>,
    new: Array1<u32>,
}

#[target]
fn totals(fields: &mut Fields) -> [u32; 2] {
    #[parallel_for]
    for i in 0..2 {
        fields.old[i] += 1;
    }
    let old = &fields.old;
    fields.new += old;
    [fields.old.sum(), fields.new.dot(&fields.old)]
}

#[scenario]
fn a_strided_field_is_read_by_its_methods() {
    let mut fields = omp::Resident::to(Fields { old: Array1::ones(2), new: Array1::ones(2) });
    assert_eq!(totals(fields.device_mut()), [4, 12]);
}

#[target]
fn add_if_first_is(grid: &mut (Vec<u32>, u32), texts: &mut [String], wide: &mut [u128]) {
    if at!(grid.0, 0) == grid.1 {
        add(&mut grid.0, 10);
    }
    texts[grid.0.len() - 2] += &grid.1.to_string();
    let mut positions = vec![0, 1];
    wide[positions.pop().unwrap()] += wide[positions.pop().unwrap()];
}

#[scenario]
fn operands_keep_their_order_and_their_temporaries() {
    let (mut grid, mut texts, mut wide) = ((vec![1, 2], 1), [String::new()], [1, 2]);
    #[target_data(map(tofrom: grid.0))]
    {
        add_if_first_is(&mut grid, &mut texts, &mut wide);
    }
    assert_eq!((grid.0, &*texts[0], wide), (vec![11, 12], "1", [3, 2]));
}
