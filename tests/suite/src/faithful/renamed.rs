//! Where a directive puts something else in a variable's place, it does so in every use, and in
//! Rust's order.

use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::panic::catch_unwind;

#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
struct Span {
    start: u32,
    is_early: bool,
}

#[case]
fn an_inner_scan_in_a_shorthand_field_and_a_macro() -> Vec<Span> {
    let mut spans = vec![Span::default(); 8];
    #[teams_distribute]
    for block in 0..2 {
        let mut start = 0u32;
        #[parallel_for(scan(+: start))]
        for t in 0..4 {
            spans[block * 4 + t] = Span { start, is_early: matches!(start, 0..=2) };
            start += t as u32 + 1;
        }
    }
    spans
}

#[case(panics)]
fn a_scans_first_pass_makes_no_unchecked_store() {
    let (mut results, positions, mut total) = (vec![0; 3], [0, 1 << 24, 0], 1usize);
    #[parallel_for(scan(+: total))]
    for i in 0..3 {
        let mut local = [0; 40];
        local[i] = 1;
        let term = local[i * 7 % 40];
        let part = &mut local[..total];
        part[positions[i]] = 5;
        total += term;
        results[i] = local[i];
    }
}

#[case]
fn a_move_closure_copies_what_a_pattern_has_copied() -> [u32; 1] {
    let (span, mut results) = (&Span { start: 5, is_early: false }, [0]);
    let &Span { mut start, .. } = span;
    #[serial]
    {
        let before = move || start;
        start += 1;
        results[0] = before() * start;
    }
    results
}

#[case]
fn fill_reads_its_value_after_the_array() -> [usize; 3] {
    fn next(count: &mut usize) -> usize {
        *count += 1;
        *count
    }
    let (mut values, mut count) = ([9; 3], 0);
    #[kernels]
    {
        values[next(&mut count)..].fill(count);
    }
    values
}

#[derive(Debug)]
struct Generation(u32);

impl Clone for Generation {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}

#[case(parallel)]
fn fill_moves_its_value_into_the_last_element() -> Vec<Generation> {
    let mut values = vec![Generation(7); 3];
    #[kernels]
    {
        values.fill(Generation(0));
    }
    values
}

#[case(parallel)]
fn a_subscript_replaces_the_box_that_it_indexes() -> Vec<[[u64; 2]; 2]> {
    fn renew(boxed: &mut Box<([[u64; 2]; 2],)>) -> usize {
        drop(std::mem::replace(boxed, Box::new(([[1; 2]; 2],))));
        0
    }
    let boxes = &mut vec![Box::new(([[0; 2]; 2],)); 2][..];
    #[parallel_for]
    for i in 0..2 {
        boxes[i].0[1][renew(&mut boxes[i])] = 7;
    }
    boxes.iter().map(|it| it.0).collect()
}

#[derive(Clone, Copy)]
struct Counter(u32);

impl Iterator for Counter {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 += 1;
        Some(self.0)
    }
}

#[case(parallel)]
fn an_adaptor_advances_a_borrowed_iterator() -> (u32, [u32; 2]) {
    let (counter, mut drawn) = (&mut Counter(0), [0; 2]);
    #[serial]
    {
        counter.next();
        for (k, number) in counter.take(2).enumerate() {
            drawn[k] = number;
        }
    }
    (counter.0, drawn)
}

#[case]
fn a_binding_of_if_let_ends_with_its_block() -> (u32, u32) {
    let (mut n, mut copied) = (1u32, 0);
    if let Some(n) = &Some(5) {
        copied += n;
    }
    #[serial]
    {
        let get = move || n;
        n += 1;
        copied += get();
    }
    (n, copied)
}

#[case]
fn a_move_closure_takes_a_borrowed_slice() -> [u32; 2] {
    let mut values = [0; 2];
    let slice: &mut [u32] = &mut values;
    #[serial]
    {
        let mut put = move |k: usize, value: u32| slice[k] = value;
        put(1, 7);
    }
    values
}

macro_rules! polynomial {
    ($factor:expr) => {
        #[parallel]
        fn polynomial(values: &mut [u32]) {
            macro_rules! at {
                ($x:expr) => {
                    $factor * $x + $x * $factor
                };
            }
            #[parallel_for]
            for i in 0..values.len() {
                values[i] = at!(i as u32);
            }
        }
    };
}

polynomial!(1 + 2);

#[scenario(parallel)]
fn a_fragment_in_a_nested_macro_keeps_its_precedence() {
    let mut values = [0; 3];
    polynomial(&mut values);
    assert_eq!(values, [0, 6, 12]);
}

#[case]
fn a_skipped_search_of_an_endless_range() -> bool {
    let (squares, mut are_squares) = ([0u64, 2, 2, 2], true);
    #[parallel_for(reduction(&&: are_squares))]
    for &x in &squares {
        are_squares = are_squares && x != 0 && (0u64..).any(|k| k.wrapping_mul(k) == x);
    }
    are_squares
}

#[parallel]
fn mixed_total(counts: &[usize], table: &[u32], found: &mut [u32]) -> usize {
    let mut total = 0;
    #[parallel_for(scan(+: total))]
    for i in 0..counts.len() {
        let count = counts[i];
        found[i] = table[count];
        let mut mixed = 0usize;
        for k in 0..count {
            mixed = mixed.wrapping_mul(31) ^ k;
        }
        total += mixed % 7;
    }
    total
}

#[target]
fn decrement(values: &mut [u8]) {
    #[parallel_for]
    for value in values {
        *value = value.checked_sub(1).unwrap();
    }
}

#[scenario(uses_host)]
fn a_panic_comes_in_time_and_with_the_payload_of_std() {
    let mut counts = vec![1; 200_000];
    counts[5] = usize::MAX;
    assert!(catch_unwind(|| mixed_total(&counts, &[1, 2], &mut vec![0; counts.len()])).is_err());
    let payload = catch_unwind(|| decrement(&mut [0])).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"called `Option::unwrap()` on a `None` value"));
}
