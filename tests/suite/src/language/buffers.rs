//! References into mapped arrays, and panics among many iterations.

use omp::prelude::*;
use omp_suite_macros::case;

#[declare_target]
fn longer<'a>(a: &'a [i16], b: &'a [i16]) -> &'a [i16] {
    if a.len() >= b.len() { a } else { b }
}

#[case]
fn a_reference_to_one_of_several_arrays() -> Vec<i16> {
    let (first, second): (Vec<i16>, Box<[i16]>) = ((-9..0).collect(), (20..26).collect());
    let mut out = vec![0; 9];
    #[parallel_for]
    for i in 0..out.len() {
        let own = [i as i16; 2];
        out[i] = longer(&own, longer(&first[i..], &second[..i / 2])).iter().sum();
    }
    out
}

#[case]
fn rows_of_nested_arrays() -> Vec<[(u8, f64); 70]> {
    let mut rows: Vec<_> = (0..5).map(|i| std::array::from_fn(|j| (i, j as f64))).collect();
    #[parallel_for]
    for row in rows.iter_mut() {
        let mut copy: [(u8, f64); 70] = *row;
        copy.reverse();
        copy[row[0].0 as usize].0 = 200;
        *row = copy;
    }
    rows
}

#[case]
fn an_insertion_sort_of_each_chunk() -> Vec<i8> {
    let mut values: Vec<i8> = (0..103).map(|i| (i * 89 % 251) as i8).collect();
    #[parallel_for]
    for chunk in values.chunks_mut(10) {
        for end in 1..chunk.len() {
            let mut at = end;
            while at > 0 && chunk[at - 1] > chunk[at] {
                chunk.swap(at - 1, at);
                at -= 1;
            }
        }
    }
    values
}

#[case(panics)]
fn the_lowest_of_many_assertions() {
    let values: Vec<f64> = (0..20_000).map(|i| f64::from(i) / 3.0).collect();
    #[parallel_for]
    for i in 0..values.len() {
        assert!(i < 7_000 || i % 11 != 5, "{} at {i}, and {}", values[i], u64::MAX - i as u64);
    }
}

#[case(panics)]
fn a_fault_in_a_callee_during_a_reduction() -> i64 {
    #[declare_target]
    fn share(whole: i64, parts: i64) -> i64 {
        whole / parts
    }
    let mut total = 0;
    #[parallel_for(reduction(+: total))]
    for parts in -700..700 {
        total += share(1000, parts);
    }
    total
}
