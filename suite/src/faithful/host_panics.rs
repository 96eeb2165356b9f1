//! An operator of a host statement panics on its own line.

use omp_suite_macros::case;
use std::hint::black_box;

fn first(values: &[u32]) -> u32 {
    values[0]
}

#[case(panics)]
fn a_quotient_of_elements() -> u32 {
    let values = black_box([1, 0]);
    #[target_data(map(to: values))]
    {
        values[0] / values[1]
    }
}

#[case(panics)]
fn a_quotient_of_calls() -> u32 {
    let values = vec![0; 2];
    #[target_data(map(to: values))]
    {
        first(&values) % first(&values)
    }
}

#[case(panics)]
fn a_compound_assignment() {
    let mut values = black_box([0u32; 2]);
    #[target_data(map(tofrom: values))]
    {
        values[0] /= values[1];
    }
}

#[case(panics)]
fn a_quotient_after_a_question_mark() -> Option<u32> {
    let values = [0u32; 2];
    #[target_data(map(to: values))]
    {
        Some(black_box(Some(1))? / black_box(0))
    }
}

#[case(panics)]
fn a_quotient_in_a_long_loop() {
    let mut values = Vec::from_iter((0..5000u32).rev());
    #[target_data(map(tofrom: values))]
    {
        for i in 1..values.len() {
            values[i - 1] /= values[i];
        }
    }
}
