//! Mapping that follows use.

use super::{add, assert_copies, sum};
use crate::case::panic_of;
use omp_suite_macros::scenario;

#[scenario]
fn inputs_go_up_and_overwritten_outputs_come_back() {
    let (input, mut output) = (vec![1u32; 100], vec![0u64; 100]);
    assert_copies(400, 800, || {
        #[parallel_for]
        for i in 0..100 {
            output[i] = input[i].into();
        }
    });
    assert_copies(400, 800, || {
        #[parallel_for]
        for (to, from) in output.iter_mut().zip(&input) {
            *to = u64::from(*from) + 1;
        }
    });
    assert_eq!(output, [2; 100]);
}

#[scenario]
fn a_fault_leaves_the_device_usable() {
    let mut values = vec![0u8; 10];
    let mut fill = |n: usize| {
        #[parallel_for]
        for i in 0..n {
            values[i] = 3;
        }
    };
    assert_eq!(panic_of(|| fill(5000)), "index out of bounds: the len is 10 but the index is 10");
    fill(10);
    assert_eq!(values, [3; 10]);
}

#[scenario]
fn updates_go_both_ways_and_reductions_copy_no_array_back() {
    let mut values = vec![1; 100];
    assert_copies(400, 400, || add(&mut values, 1));
    assert_copies(40, 40, || add(&mut values[20..30], 1));
    assert_copies(400, 0, || assert_eq!(sum(&values), 210));
    assert_copies(0, 0, || add(&mut [], 1));
}

#[scenario]
fn only_the_touched_range_moves() {
    let (input, mut output) = (vec![1u32; 1000], vec![7u32; 1000]);
    assert_copies(4 * 102, 4 * 100, || {
        #[parallel_for]
        for i in 200..300 {
            output[i + 50] = input[i - 1] + input[i + 1];
        }
    });
    assert!((0..1000).all(|i| output[i] == if (250..350).contains(&i) { 2 } else { 7 }));
}

#[scenario]
fn elements_that_are_not_written_keep_their_values() {
    let (mut some, mut strided, mut fields) = ([7u8; 9], [7u8; 9], [(7u8, 7u8); 5]);
    assert_copies(5 + 9 + 10, 5 + 9 + 10, || {
        #[parallel_for]
        for i in 0..5 {
            if i % 2 == 1 {
                some[i] = 0;
            }
            strided[2 * i] = 0;
            fields[i].1 = 0;
        }
    });
    assert_eq!((some, strided), ([7, 0, 7, 0, 7, 7, 7, 7, 7], [0, 7, 0, 7, 0, 7, 0, 7, 0]));
    assert_eq!(fields, [(7, 0); 5]);
}

#[scenario]
fn an_inner_loop_can_overwrite_and_shared_inputs_go_up_once() {
    let (input, mut table) = (vec![2u32; 12], vec![0u32; 80]);
    let (rows, columns) = (&input[..8], &input[2..]);
    assert_copies(48, 320, || {
        #[parallel_for]
        for i in 0..8 {
            for j in 0..10 {
                table[i * 10 + j] = rows[i] * columns[j];
            }
        }
    });
    assert_eq!(table, [4; 80]);
}

#[derive(Clone, Copy, omp::DeviceCopy)]
struct Reading(u32);

#[omp::declare_target]
impl Reading {
    fn value(&self) -> u32 {
        self.0
    }
}

#[scenario]
fn an_array_whose_methods_only_read_is_not_copied_back() {
    let (mut input, mut output) = (vec![Reading(0); 100], vec![0u32; 100]);
    input.fill(Reading(3));
    assert_copies(400, 400, || {
        #[parallel_for]
        for i in 0..100 {
            output[i] = input[i].value();
        }
    });
    assert_eq!(output, [3; 100]);
}
