//! Panics that were missing, or on the wrong line.

use omp_suite_macros::case;
use std::hint::black_box;

#[case(panics)]
fn a_gather_is_checked_although_its_subscript_is_in_bounds() -> Vec<u32> {
    let (table, picks, mut picked) = (vec![7; 4], black_box([0, 4, 1]), vec![0; 3]);
    #[parallel_for]
    for i in 0..3 {
        picked[i] = table[picks[i]];
    }
    picked
}

#[case(panics)]
fn an_operation_between_two_elements_has_its_own_line() -> [u32; 3] {
    let (numbers, divisors, mut quotients) = ([7; 3], black_box([1, 0, 1]), [0; 3]);
    #[parallel_for]
    for i in 0..3 {
        quotients[i] = numbers[i] / divisors[i];
    }
    quotients
}

#[case(panics)]
fn a_subscript_inside_a_written_element_has_its_own_line() -> [[u32; 2]; 3] {
    let (column, mut rows) = (black_box(2), [[0; 2]; 3]);
    #[parallel_for]
    for i in 0..3 {
        rows[i][column] = 1;
    }
    rows
}

#[case(panics)]
fn an_assigned_scalar_has_its_own_line() -> u32 {
    let (zero, mut number) = (black_box(0), 7);
    #[serial]
    {
        number += 1;
        number /= zero;
    }
    number
}

#[case(panics)]
fn a_running_total_has_its_own_line() -> [u32; 3] {
    let (divisors, mut total, mut quotients) = (black_box([1, 0, 1]), 0, [0; 3]);
    #[parallel_for(scan(+: total))]
    for i in 0..3 {
        total += 5;
        quotients[i] = total / divisors[i];
    }
    quotients
}

#[case(panics)]
fn a_running_total_in_a_team_has_its_own_line() -> [[u32; 3]; 2] {
    let (divisors, mut quotients) = (black_box([1, 0, 1]), [[0; 3]; 2]);
    #[teams_distribute]
    for row in 0..2 {
        let mut total = 0;
        #[parallel_for(scan(+: total))]
        for i in 0..3 {
            total += 5;
            quotients[row][i] = total / divisors[i];
        }
    }
    quotients
}
