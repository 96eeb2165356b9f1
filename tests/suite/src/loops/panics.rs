//! A fault gives the serial loop's panic: its words, its line, and the lowest iteration's numbers.

use omp_suite_macros::case;
use std::hint::black_box;

#[case(panics)]
fn a_read_past_the_end() {
    let (mut to, from) = (vec![0; 3000], vec![1; 2000]);
    #[parallel_for]
    for i in 0..3000 {
        let doubled = 2 * from[i + 1];
        to[i] = doubled;
    }
}

#[case(panics)]
fn a_write_past_the_end_going_down() {
    let mut to = vec![0; 700];
    #[parallel_for]
    for i in (0..900).rev() {
        to[i] = 1;
    }
}

#[case(panics)]
fn a_gather_with_several_bad_indices() {
    let places: Vec<_> = (0..3000).map(|i| if i % 700 == 699 { 9000 - i } else { i }).collect();
    let (mut to, from) = (vec![0; 3000], vec![1; 3000]);
    #[parallel_for]
    for i in 0..3000 {
        to[i] = from[places[i]];
    }
}

#[case(panics)]
fn the_lower_iteration_wins_over_the_earlier_line() {
    let (mut to, from) = (vec![0; 3000], vec![1; 2500]);
    #[parallel_for]
    for i in 0..3000 {
        let value = from[i];
        to[i] = value / (i as i32 - 1234);
    }
}

#[case(panics)]
fn a_remainder_by_zero_in_a_reduction() -> u64 {
    let mut sum = 0;
    #[parallel_for(reduction(+: sum))]
    for i in 1..3000 {
        sum += 7 % (i % 1000);
    }
    sum
}

#[case(panics)]
fn a_row_that_is_too_short() {
    let (mut table, columns) = (vec![[0u8; 4]; 50], black_box(6));
    #[parallel_for(collapse(2))]
    for i in 0..50 {
        for j in 0..columns {
            table[i][j] = 1;
        }
    }
}

#[case(panics)]
fn a_section_past_the_end() {
    let mut values = vec![0u16; 95];
    #[parallel_for]
    for i in 0..12 {
        values[i * 10..(i + 1) * 10].fill(1);
    }
}

#[case(panics)]
fn a_failed_assertion_with_its_values() {
    let values: Vec<_> = (0..3000).map(|i| i * 7 % 1000).collect();
    #[parallel_for]
    for (i, &value) in values.iter().enumerate() {
        assert!(value != 999, "element {i} is {value}");
    }
}

#[case]
fn a_guarded_index_is_no_fault() -> Vec<i32> {
    let (mut to, from, parts) = (vec![-1; 40], vec![5; 30], black_box(0));
    #[parallel_for]
    for i in 0..50 {
        if i > 0 && i <= from.len() {
            to[i] = from[i - 1];
        }
        if parts > 1 {
            to[i] = from[20 / parts];
        }
    }
    to
}
