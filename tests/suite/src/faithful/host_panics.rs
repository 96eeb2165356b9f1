//! An operator of a host statement panics on its own line.

use crate::data::sum;
use omp_suite_macros::case;
use std::hint::black_box;

#[case(panics)]
fn a_quotient_of_elements() -> u32 {
    let values = black_box([1, 0]);
    #[target_data(map(to: values))]
    {
        values[0] + sum(&values) / values[1]
    }
}

#[case(panics)]
fn a_quotient_of_calls() -> u32 {
    let values = vec![0; 2];
    #[target_data(map(to: values))]
    {
        sum(&values) % sum(&values)
    }
}

#[case(panics)]
fn a_compound_assignment() {
    let mut values = black_box([0u32; 2]);
    #[target_data(map(tofrom: values))]
    {
        values[0] /= sum(&values);
    }
}

#[case(panics)]
fn a_quotient_after_a_question_mark() -> Option<u32> {
    let values = [0u32; 2];
    #[target_data(map(to: values))]
    {
        Some(black_box(Some(1))? / sum(&values))
    }
}

#[case(panics)]
fn a_quotient_in_a_long_loop() {
    let mut values = Vec::from_iter((0..5000u32).rev());
    #[target_data(map(tofrom: values))]
    {
        values[0] = sum(&values);
        for i in 1..values.len() {
            values[i - 1] /= values[i];
        }
    }
}

#[case(panics)]
fn a_subscript_in_a_long_loop() -> u32 {
    let values = vec![1; 5000];
    #[target_data(map(to: values))]
    {
        let mut total = sum(&values);
        for i in 0..=values.len() {
            total += values[i];
        }
        total
    }
}
