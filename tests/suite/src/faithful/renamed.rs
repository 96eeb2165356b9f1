//! Where a directive puts something else in a variable's place, it does so in every use, and in
//! Rust's order.

use omp::prelude::*;
use omp_suite_macros::case;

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
fn a_subscript_replaces_the_box_that_it_indexes() -> Vec<Box<([[u64; 2]; 2],)>> {
    fn renew(boxed: &mut Box<([[u64; 2]; 2],)>) -> usize {
        drop(std::mem::replace(boxed, Box::new(([[1; 2]; 2],))));
        0
    }
    let boxes = &mut vec![Box::new(([[0; 2]; 2],)); 2][..];
    #[parallel_for]
    for i in 0..2 {
        boxes[i].0[1][renew(&mut boxes[i])] = 7;
    }
    boxes.to_vec()
}
