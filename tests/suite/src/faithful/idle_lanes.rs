//! A load that no iteration makes touches nothing, even where all lanes would share its address.

use omp_suite_macros::case;
use std::hint::black_box;

/// Far enough from any array for nothing to be mapped there.
const FAR: usize = 1 << 44;

#[case]
fn past_either_end_of_a_loop() -> [u32; 4] {
    let (digits, mut out) = ((1..9).collect::<Vec<u32>>(), [0; 4]);
    let (stride, trips) = (black_box(FAR), black_box(1));
    #[parallel_for]
    for base in 0..4 {
        out[base] = digits.iter().rev().fold(0, |sum, &digit| sum * base as u32 + digit);
        for k in 0..trips {
            out[base] += digits[k * stride];
        }
    }
    out
}

#[case]
fn in_a_branch_that_is_not_taken() -> [u32; 4] {
    let (values, index, mut out) = (vec![5u32; 8], black_box(FAR), [0; 4]);
    #[parallel_for]
    for i in 0..4 {
        let local = [i as u32; 100];
        out[i] = values.get(index).map_or(1, |&it| it) + local.get(index).map_or(1, |&it| it);
    }
    out
}

#[case(panics)]
fn after_a_failed_bounds_check() -> [u32; 4] {
    let (values, picks, mut out) = (vec![5u32; 8], vec![1, FAR], [0; 4]);
    #[parallel_for]
    for i in 0..4 {
        for &pick in &picks {
            out[i] += values[pick];
        }
    }
    out
}

#[case]
fn on_a_single_thread() -> u32 {
    let (digits, index, mut sum) = (vec![3u32; 8], black_box(FAR), 0);
    #[serial]
    {
        sum += digits.iter().rev().fold(0, |sum, &digit| sum * 2 + digit);
        sum += digits.get(index).map_or(1, |&digit| digit);
    }
    sum
}
