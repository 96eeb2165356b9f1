//! An unmarked loop skips the checks of its subscripts only where that can't be seen.

use crate::data::{add, assert_copies, sum};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::fmt::Debug;
use std::mem;
use std::ops::Range;

#[target]
fn accumulate(totals: &mut [u32], terms: &[u32]) {
    for i in 0..totals.len() {
        totals[i] += terms[i];
    }
}

#[case]
fn each_array_is_absent_current_or_stale() -> impl Debug {
    let (mut present, mut absent) = (vec![1; 4], vec![2; 4]);
    #[target_data(map(tofrom: present))]
    {
        accumulate(&mut absent, &present);
        accumulate(&mut present, &absent);
        add(&mut present, 1);
        accumulate(&mut absent, &present);
        accumulate(&mut present, &absent);
        add(&mut present, 1);
    }
    (present, absent)
}

#[case]
fn an_array_becomes_stale_or_another_one_in_the_loop() -> impl Debug {
    let (mut present, mut absent, mut seen) = (vec![1; 4], vec![2; 4], Vec::new());
    #[target_data(map(tofrom: present))]
    {
        for _ in 0..2 {
            seen.push(present[0]);
            add(&mut present, 1);
        }
        let (mut first, mut second) = (&mut absent[..], &mut present[..]);
        for _ in 0..3 {
            first[1] += 10;
            mem::swap(&mut first, &mut second);
        }
    }
    (present, absent, seen)
}

#[case]
fn an_older_borrow_lasts_until_the_loop_is_left() -> impl Debug {
    let mut values = vec![1; 4];
    #[target_data(map(tofrom: values))]
    {
        add(&mut values, 1);
        let first = &mut values[0];
        for round in 0..4 {
            *first += 1;
            if round == 2 {
                values[1] = 7;
                break;
            }
        }
    }
    values
}

#[case]
fn marked_loops_take_rows_and_constant_ranges() -> impl Debug {
    const FIRST_TWO: Range<usize> = 0..2;
    let mut storage = vec![vec![1u32; 3]; 2];
    bump_rows(&mut storage);
    let row = &mut storage[0];
    #[parallel_for]
    for i in FIRST_TWO {
        row[i] = 9;
    }
    storage
}

#[target]
fn bump_rows(rows: &mut [Vec<u32>]) {
    for row in rows.iter_mut() {
        #[parallel_for]
        for value in row {
            *value += 1;
        }
    }
}

#[scenario]
fn a_loop_moves_only_its_own_elements() {
    let mut values = vec![1; 100];
    #[target_data(map(to: values))]
    {
        for row in 0..2 {
            values[row * 10] = 0;
        }
        assert_copies(8, 0, || assert_eq!(sum(&values), 98));
    }
}
