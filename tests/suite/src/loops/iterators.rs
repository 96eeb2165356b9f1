//! Loops over slices.

use omp::prelude::*;
use omp_suite_macros::case;
use std::fmt::Debug;

fn numbers(count: u32) -> Vec<u32> {
    (0..count).map(|number| number * number % 101).collect()
}

#[case]
fn references_are_iterated() -> impl Debug {
    #[target]
    fn double_and_add(values: &mut [u32], others: &[u32]) -> u32 {
        let mut sum = 0;
        #[parallel_for]
        for value in &mut *values {
            *value *= 2;
        }
        #[parallel_for(reduction(+: sum))]
        for other in others {
            sum += other;
        }
        sum
    }
    let mut values = numbers(70);
    (double_and_add(&mut values, &numbers(9)), double_and_add(&mut [], &[]), values)
}

#[case]
fn zip_stops_at_the_shortest() -> impl Debug {
    [(50, 60, 70), (70, 60, 50), (9, 0, 9)].map(|(a, b, c)| {
        let (mut a, b, mut c) = (numbers(a), numbers(b), numbers(c));
        #[parallel_for]
        for (i, ((a, &b), c)) in a.iter_mut().zip(&b).zip(c.iter_mut()).enumerate() {
            *a += b + i as u32;
            *c = *a ^ b;
        }
        (a, c)
    })
}

#[case]
fn adaptors_on_either_side_of_a_zip() -> Vec<u32> {
    let (mut to, from) = (vec![7; 90], numbers(100));
    #[parallel_for]
    for ((i, to), (from, label)) in to[3..]
        .iter_mut()
        .enumerate()
        .skip(2)
        .step_by(3)
        .zip(from.iter().copied().rev().zip(10u32..35))
    {
        *to = from * 1000 + label * 10 + i as u32;
    }
    #[parallel_for]
    for (i, to) in to.iter_mut().rev().enumerate().take(20).rev() {
        *to += i as u32;
    }
    to
}

#[case]
fn the_last_chunk_may_be_short() -> impl Debug {
    [1, 7, 10, 64].map(|size| {
        let (mut to, from) = (vec![9; 50], numbers(47));
        #[parallel_for]
        for (row, (to, from)) in to.chunks_mut(size).zip(from.chunks(size)).enumerate() {
            for (to, from) in to.iter_mut().zip(from.iter().rev()) {
                *to = from + row as u32;
            }
            to[0] += (to.len() * 1000 + from.len() * 100_000) as u32;
        }
        to
    })
}

#[case]
fn exact_chunks_leave_the_remainder() -> impl Debug {
    [1, 7, 64].map(|size| {
        let (mut to, from) = (vec![9; 50], numbers(160));
        #[parallel_for]
        for (to, from) in to.chunks_exact_mut(size).zip(from.chunks_exact(3)) {
            to.fill(from[0] + from[1] * from[2]);
        }
        to
    })
}

#[case]
fn windows_overlap() -> impl Debug {
    [1, 3, 30, 31].map(|size| {
        let (mut sums, from) = (vec![9; 30], numbers(30));
        #[parallel_for]
        for (sum, window) in sums.iter_mut().zip(from.windows(size)) {
            *sum = window.iter().sum();
        }
        sums
    })
}

#[case]
fn patterns_take_items_apart() -> impl Debug {
    let mut pairs: Vec<_> = (0..20u8).map(|i| (i, [f32::from(i), 0.5])).collect();
    let skipped: Vec<_> = (0..20).map(|i| (i % 3 == 0, i)).collect();
    #[parallel_for]
    for ((count, [x, y]), &(skips, _)) in pairs.iter_mut().zip(skipped.iter()) {
        if skips {
            continue;
        }
        *count += 1;
        *y *= *x;
    }
    pairs
}

#[case]
fn a_slice_collapsed_with_a_range() -> Vec<u32> {
    let (rows, mut table) = (numbers(12), vec![0; 12 * 9]);
    #[parallel_for(collapse(2))]
    for (i, row) in rows.iter().enumerate() {
        for j in 0..9 {
            table[i * 9 + j] = row * j as u32;
        }
    }
    table
}
