//! Small programs of kinds that offload compilers have got wrong.

use omp::prelude::*;
use omp_suite_macros::{case, scenario};

#[scenario]
fn a_loop_with_no_body_and_no_data() {
    let before = omp::default_device().stats().launches;
    #[parallel_for]
    for _ in 0..10 {}
    assert_eq!(omp::default_device().stats().launches, before + 1);
}

#[case]
fn the_first_value_of_a_collapsed_reduction_counts_once() -> u64 {
    let mut total = 1000;
    #[parallel_for(collapse(2), reduction(+: total))]
    for _ in 0..70u32 {
        for _ in 0..51u32 {
            total += 1;
        }
    }
    total
}

#[case]
fn a_step_known_at_run_time_goes_down() -> [i64; 3] {
    [(20i64, 7), (0, 1), (300, 1000)].map(|(top, step)| {
        let mut total = 0;
        #[parallel_for(reduction(+: total))]
        for i in (-top..=top).rev().step_by(step) {
            total += i;
        }
        total
    })
}

#[case]
fn a_remainder_has_the_sign_of_the_dividend() -> [[i32; 3]; 2] {
    [768, -768].map(|divisor| {
        let mut values = [-1, -769, 770];
        #[parallel_for]
        for i in 0..values.len() {
            values[i] %= divisor;
        }
        values
    })
}

#[case]
fn jacobi_iterates_until_it_converges() -> (Option<u32>, Vec<f64>) {
    #[target]
    fn solve(grid: &mut Vec<f64>, n: usize) -> Option<u32> {
        let mut next = grid.clone();
        #[target_data(map(tofrom: grid), map(to: next))]
        for step in 1..100 {
            let mut change = 0.0f64;
            #[parallel_for(collapse(2), reduction(max: change))]
            for i in 1..n - 1 {
                for j in 1..n - 1 {
                    let at = i * n + j;
                    next[at] = 0.25 * (grid[at - n] + grid[at + n] + grid[at - 1] + grid[at + 1]);
                    change = change.max((next[at] - grid[at]).abs());
                }
            }
            std::mem::swap(grid, &mut next);
            if change < 1e-2 {
                return Some(step);
            }
        }
        None
    }
    let mut grid = vec![0.0; 81];
    grid[..9].fill(1.0);
    (solve(&mut grid, 9), grid)
}
