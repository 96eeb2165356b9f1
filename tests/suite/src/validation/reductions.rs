//! Each operator of `reduction`, over teams and over threads.

use super::{N, counting};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

/// The accumulators of one loop. Each operator's test gives it the values that suit that operator.
struct Totals {
    add: i64,
    subtract: i64,
    multiply: i32,
    and: bool,
    or: bool,
    bitand: i32,
    bitor: i32,
    bitxor: i32,
    max: i32,
    min: i32,
}

macro_rules! all_operators {
    ($name:ident, $directive:ident) => {
        #[target]
        fn $name(values: &[i32]) -> Totals {
            let (mut add, mut subtract, mut multiply) = (10i64, 10i64, 3i32);
            let (mut and, mut or) = (true, false);
            let (mut bitand, mut bitor, mut bitxor, mut max, mut min) = (!1, 1, 1, -1000, 1000);
            #[$directive(
                                reduction(+: add, subtract), reduction(*: multiply),
                                reduction(&&: and), reduction(||: or),
                                reduction(&: bitand), reduction(|: bitor), reduction(^: bitxor),
                                reduction(max: max), reduction(min: min)
                            )]
            for &value in values.iter() {
                add += i64::from(value);
                subtract -= i64::from(value);
                // Leaves out the usual value, whose powers would overflow.
                multiply *= if value == values[0] { 1 } else { value };
                and = and && value != 0;
                or = or || value != 0;
                bitand &= value;
                bitor |= value;
                bitxor ^= value;
                max = max.max(value);
                min = min.min(value);
            }
            Totals { add, subtract, multiply, and, or, bitand, bitor, bitxor, max, min }
        }
    };
}

all_operators!(over_teams, teams_distribute);
all_operators!(over_threads, parallel_for);

/// `N` of `usual`, but for one value near each end.
fn input(usual: i32, first: i32, last: i32) -> [i32; N] {
    let mut values = [usual; N];
    (values[1], values[N - 1]) = (first, last);
    values
}

/// Declares each operator's test in a module for each construct.
macro_rules! tests {
    ($($module:ident: $reduce:ident),*; $table:tt) => {$(
        mod $module {
            use super::*;
            tests!($reduce $table);
        }
    )*};
    ($reduce:ident { $($operator:ident: $($input:tt => $expected:expr),*;)* }) => {$(
        #[scenario]
        fn $operator() {
            $(assert_eq!($reduce(&input $input).$operator, $expected);)*
        }
    )*};
}

tests!(teams: over_teams, threads: over_threads; {
    add: (2, -7, 100) => 10 + 2 * 298 - 7 + 100;
    subtract: (2, -7, 100) => 10 - 2 * 298 + 7 - 100;
    multiply: (1, -7, 5) => -105;
    and: (1, 2, 3) => true, (1, 2, 0) => false;
    or: (0, 0, 0) => false, (0, 0, 3) => true;
    bitand: (-1, !4, !64) => !69;
    bitor: (0, 4, 64) => 69;
    bitxor: (8, 6, 3) => 4;
    max: (-50, -7, -3) => -3;
    min: (50, 3, 7) => 3;
});

#[case]
fn doubles_have_a_least_and_a_greatest() -> (f64, f64, usize) {
    let values: Vec<_> = (0..N).map(|i| (i * 37 % 101) as f64 / 7.0 - 5.0).collect();
    let (mut least, mut greatest, mut sum) = (values[1], values[1], 0);
    #[parallel_for(reduction(min: least), reduction(max: greatest), reduction(+: sum))]
    for i in 0..N {
        least = least.min(values[i]);
        greatest = greatest.max(values[i]);
        sum += i;
    }
    (least, greatest, sum)
}

#[case]
fn a_scalar_and_an_array_are_summed() -> (usize, [usize; 20]) {
    let (mut total, mut by_row) = (5, [1; 20]);
    #[parallel_for(reduction(+: total, by_row))]
    for row in 0..20 {
        total += row;
        for column in 0..30 {
            by_row[row] += row * column;
        }
    }
    (total, by_row)
}

#[case]
fn each_team_adds_a_whole_array() -> u32 {
    let (values, mut total) = (counting(0), 5);
    #[teams_distribute(reduction(+: total))]
    for _ in 0..7 {
        for i in 0..N {
            total += values[i];
        }
    }
    total
}

#[case]
fn a_team_counts_by_atomics_and_by_a_reduction() -> [[u32; 2]; 5] {
    let mut counts = [[0; 2]; 5];
    #[teams_distribute]
    for count in counts.iter_mut() {
        let (mut by_atomics, mut by_reduction) = (0u32, 0u32);
        #[parallel_for]
        for _ in 0..N {
            #[atomic]
            by_atomics += 1;
        }
        #[parallel_for(reduction(+: by_reduction))]
        for _ in 0..N {
            by_reduction += 1;
        }
        *count = [by_atomics, by_reduction];
    }
    counts
}
