//! The operands and subscripts of an atomic statement run when, and as often as, Rust runs them.

use crate::case::assert_panics;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

/// Appends a digit to `trace`, and gives `value`.
#[declare_target]
fn traced<T>(trace: &mut u64, digit: u64, value: T) -> T {
    *trace = *trace * 10 + digit;
    value
}

#[case]
#[allow(clippy::assign_op_pattern)]
fn every_form_keeps_rusts_order() -> ([u32; 2], [u64; 7]) {
    let (mut x, mut traces) = ([5u32, 0], [[0; 7]]);
    #[parallel_for]
    for traces in traces.iter_mut() {
        let [a, b, c, d, e, f, g] = traces;
        #[atomic]
        x[traced(a, 1, 0)] += traced(a, 2, 1);
        #[atomic]
        x[traced(b, 1, 0)] = x[traced(b, 1, 0)] * traced(b, 2, 3);
        #[atomic]
        let _old = {
            let old = x[traced(c, 1, 0)];
            x[traced(c, 1, 0)] -= traced(c, 2, 1);
            old
        };
        #[atomic]
        let _new = {
            x[traced(d, 1, 0)] = x[traced(d, 1, 0)].max(traced(d, 2, 20));
            x[traced(d, 1, 0)]
        };
        #[atomic]
        if x[traced(e, 1, 1)] == traced(e, 2, 0) {
            x[traced(e, 1, 1)] = traced(e, 3, 7);
        }
        #[atomic]
        if traced(f, 2, 0) == x[traced(f, 1, 1)] {
            x[traced(f, 1, 1)] = traced(f, 3, 8);
        }
        #[atomic]
        x[traced(g, 1, 0)] = traced(g, 2, 4);
    }
    (x, traces[0])
}

#[case]
fn only_the_winner_of_a_swap_evaluates_its_value() -> (Vec<u64>, [u32; 5]) {
    let (mut traces, mut owners) = (vec![0; 5000], [0u32; 5]);
    #[parallel_for]
    for (i, trace) in traces.iter_mut().enumerate() {
        #[atomic]
        if owners[i % 5] == 0 {
            owners[i % 5] = traced(trace, 1, i as u32 + 1);
        }
    }
    (traces, owners)
}

#[case]
fn a_swap_that_fails_does_not_panic() -> Vec<u32> {
    let mut slots: Vec<u32> = (0..500).map(|i| i % 2).collect();
    #[parallel_for]
    for i in 0..500usize {
        #[atomic]
        if slots[i] == 0 {
            slots[i] = 10 / (1 - i as u32 % 2);
        }
    }
    slots
}

#[scenario]
#[allow(clippy::assign_op_pattern)]
fn spellings_of_different_elements_are_refused() {
    assert_panics(&["omp: ", "different elements"], || {
        let mut x = [0u32; 20];
        #[parallel_for]
        for _ in 0..1 {
            let mut trace = 0;
            let mut next = || {
                traced(&mut trace, 1, 0u32);
                trace as usize
            };
            #[atomic]
            x[next()] = x[next()] + 1;
        }
    });
}

#[case]
fn a_reference_may_be_both_operand_and_subscript() -> [u32; 3] {
    let (mut sums, values) = ([0u32; 3], [4u32, 7, 2, 9]);
    #[parallel_for]
    for value in &values {
        #[atomic]
        sums[(value % 3) as usize] += value;
        #[atomic]
        sums[value.count_ones() as usize - 1] += value;
    }
    sums
}

#[case]
fn a_borrowed_operand_comes_after_its_subscript() -> ([u32; 2], [u64; 1]) {
    let (mut x, mut traces) = ([5u32, 0], [0]);
    #[parallel_for]
    for trace in traces.iter_mut() {
        #[atomic]
        x[traced(trace, 1, 1)] += &traced(trace, 2, 3);
    }
    (x, traces)
}

#[case]
fn a_settled_flag_skips_its_operand() -> ([bool; 4], [u64; 1]) {
    let (mut flags, mut traces) = ([true, false, true, false], [0]);
    #[parallel_for]
    for trace in traces.iter_mut() {
        #[atomic]
        flags[0] = flags[0] || 1 / *trace > 0;
        #[atomic]
        flags[1] = flags[1] && 1 / *trace > 0;
        #[atomic]
        flags[2] = flags[2] && *trace > 0;
        #[atomic]
        flags[3] = flags[3] || *trace == 0;
    }
    (flags, traces)
}

#[scenario]
#[allow(clippy::assign_op_pattern)]
fn an_element_that_is_read_first_fails_before_the_operand() {
    #[target]
    fn update(x: &mut [u32], forms: &[u32]) {
        #[parallel_for]
        for &form in forms {
            let k = form as usize;
            if form == 1 {
                #[atomic]
                x[k] = x[k] + 1 / (form - 1);
            } else if form == 2 {
                #[atomic]
                x[k + 1] += &(1 / (form - 2));
            } else {
                #[atomic]
                if x[k] == 1 / (form - 3) {
                    x[k] = 1;
                }
            }
        }
    }
    for form in 1..=3 {
        assert_panics(&["out of bounds"], || update(&mut [0], &[form]));
    }
}
