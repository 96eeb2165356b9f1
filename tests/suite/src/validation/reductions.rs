//! Each operator of `reduction`, over teams and over threads.

use super::N;
use omp::prelude::*;
use omp_suite_macros::scenario;

/// The accumulators of one loop. Each operator's test gives it the values that suit that operator.
#[derive(Debug, PartialEq)]
struct Totals {
    add: i64,
    subtract: i64,
    multiply: f32,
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
            let (mut add, mut subtract, mut multiply) = (10i64, 10i64, 3.0f32);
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
                multiply *= value as f32;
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
    multiply: (1, -7, 5) => -105.0;
    and: (1, 2, 3) => true, (1, 2, 0) => false;
    or: (0, 0, 0) => false, (0, 0, 3) => true;
    bitand: (-1, !4, !64) => !69;
    bitor: (0, 4, 64) => 69;
    bitxor: (8, 6, 3) => 4;
    max: (-50, -7, -3) => -3;
    min: (50, 3, 7) => 3;
});

#[scenario]
fn many_operators_in_one_loop() {
    let values = input(1, -7, 6);
    let expected = Totals {
        add: 307,
        subtract: -287,
        multiply: -126.0,
        and: true,
        or: true,
        bitand: 0,
        bitor: -1,
        bitxor: 1 ^ -7 ^ 6,
        max: 6,
        min: -7,
    };
    assert_eq!(over_threads(&values), expected);
    assert_eq!(over_teams(&values), expected);
}

#[scenario]
fn teams_and_their_threads_share_an_accumulator() {
    let mut total = 5;
    #[teams_distribute(reduction(+: total))]
    for team in 0..7u32 {
        #[parallel_for(reduction(+: total))]
        for i in 0..N as u32 {
            total += team * 1000 + i;
        }
    }
    assert_eq!(total, 5 + 21 * 300_000 + 7 * 44_850);
}
