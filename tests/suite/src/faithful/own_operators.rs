//! Sums whose `+=` is not the plain sum that it seems, and `if`s that compute their comparand twice.

use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::ops::{Add, AddAssign, SubAssign};

fn whole_numbers(len: u32) -> Vec<f32> {
    (1..=len).map(|i| (i.wrapping_mul(0x9E37_79B9) >> 25) as f32).collect()
}

/// Declares a pair of floats with this `+=`.
macro_rules! pairs {
    ($($(#[$doc:meta])* $name:ident |$total:ident, $term:ident| { $($body:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, DeviceCopy)]
        struct $name(f32, f32);

        #[declare_target]
        impl AddAssign for $name {
            fn add_assign(&mut self, $term: Self) {
                let $total = self;
                $($body)*
            }
        }
    )*};
}

pairs! {
    /// It doesn't commute, and zero is an identity only for its start.
    Latest |total, term| { *total = Self(total.0 + term.0, term.1) }
    /// It is not associative.
    Capped |total, term| { total.0 = (total.0 + term.0).clamp(-100.0, 100.0) }
    /// It counts its calls, once it has begun.
    Counted |total, term| {
        total.0 += term.0;
        total.1 += total.1.min(1.0) * term.0.min(1.0) + term.1;
    }
    /// Two empty parts give NaN.
    Mean |total, term| {
        let count = total.1 + term.1;
        *total = Self((total.0 * total.1 + term.0 * term.1) / count, count);
    }
    /// Its `+=` is leafwise, but its other operators mean something else.
    Plain |total, term| { *total = Self(total.0 + term.0, total.1 + term.1) }
}

#[declare_target]
impl SubAssign for Plain {
    fn sub_assign(&mut self, term: Self) {
        self.0 = (self.0 - term.0).max(0.0);
    }
}

#[declare_target]
impl AddAssign<f32> for Plain {
    fn add_assign(&mut self, term: f32) {
        self.1 = term;
    }
}

#[declare_target]
impl AddAssign<&Plain> for Plain {
    fn add_assign(&mut self, term: &Self) {
        self.0 = self.0.max(term.0);
    }
}

#[declare_target]
impl Add for Plain {
    type Output = Self;

    fn add(self, term: Self) -> Self {
        Self(self.0.max(term.0), term.1)
    }
}

/// Declares a case that runs `$update` in a marked loop, and in a team's inner loop.
macro_rules! sums {
    ($($name:ident: $start:expr, |$total:ident, $x:ident| $update:expr;)*) => {$(
        #[case]
        #[allow(clippy::assign_op_pattern, reason = "`+` and `+=` differ")]
        fn $name() -> impl std::fmt::Debug {
            let (values, mut $total, mut rows) = (whole_numbers(6000), $start, [$start; 3]);
            #[parallel_for(reduction(+: $total))]
            for &$x in &values {
                if $x > 100.0 {
                    $update;
                }
            }
            let all = $total;
            #[teams_distribute]
            for row in 0..3 {
                let mut $total = rows[row];
                #[parallel_for(reduction(+: $total))]
                for k in 0..2000 {
                    let $x = values[row * 2000 + k];
                    $update;
                }
                rows[row] = $total;
            }
            (all, rows)
        }
    )*};
}

sums! {
    the_latest_term: Latest(0.0, 0.0), |total, x| total += Latest(x, x);
    a_sum_that_saturates: Capped(0.0, 0.0), |total, x| total += Capped(x - 110.0, 0.0);
    a_count_of_calls: Counted(0.0, 1.0), |total, x| total += Counted(x, 0.0);
    a_running_mean: Mean(1.0, 1.0), |total, x| total += Mean(x, 1.0);
    another_subtraction: Plain(9000.0, 0.0), |total, x| total -= Plain(x, 0.0);
    another_operand: Plain(0.0, 0.0), |total, x| total += x;
    another_sum_by_reference: Plain(0.0, 0.0), |total, x| total += &Plain(x, 0.0);
    another_sum_by_value: Plain(0.0, 0.0), |total, x| total = total + Plain(x, x);
}

/// Its `+=` is leafwise in each way that is recognized.
#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Summary {
    sums: [f64; 3],
    count: std::num::Wrapping<u16>,
    peak: f32,
    top: f32,
    least: i32,
    is_odd: bool,
    tag: u8,
}

#[declare_target]
impl AddAssign for Summary {
    fn add_assign(&mut self, term: Self) {
        for (sum, term) in self.sums.iter_mut().zip(term.sums) {
            *sum += term;
        }
        self.count += term.count;
        self.peak = term.peak.max(self.peak);
        if term.top > self.top {
            self.top = term.top;
        }
        self.least = if self.least <= term.least { self.least } else { term.least };
        self.is_odd = self.is_odd || term.is_odd;
    }
}

#[declare_target]
fn summary(x: f32, tag: u8) -> Summary {
    let (sums, count) = ([x.into(), 1.0, 2.0], std::num::Wrapping(99));
    Summary { sums, count, peak: x, top: x, least: -(x as i32), is_odd: x == 77.0, tag }
}

#[scenario]
fn many_threads_share_a_leafwise_sum() {
    let (mut total, mut threads) = (summary(0.0, 7), 0);
    #[parallel_for(reduction(+: total), reduction(max: threads))]
    for i in 0..5000 {
        total += summary(i as f32, 1);
        threads = threads.max(omp::num_threads());
    }
    let mut serial = summary(0.0, 7);
    (0..5000).for_each(|i| serial += summary(i as f32, 1));
    assert_eq!(format!("{total:?}"), format!("{serial:?}"));
    assert!(threads > 1 || omp::default_device().is_host());
}

#[case]
fn comparands_that_are_computed_again() -> impl std::fmt::Debug {
    let mut values = whole_numbers(6000);
    values[4321] = f32::NAN;
    let (mut near, mut at, mut high, mut last, mut kept) = (9e9f32, 0, 0.0, 0, 9e9);
    #[parallel_for(reduction(min: near, at, kept), reduction(max: high, last))]
    for i in 0..values.len() {
        if (values[i] - 50.5).abs() < near {
            near = (values[i] - 50.5).abs();
            at = i;
        }
        if values[i] > high || values[i] == high && i > last {
            high = values[i];
            last = i;
        }
        kept = if kept < values[i] + i as f32 { kept } else { values[i] + i as f32 };
    }
    (near, at, high, last, kept)
}
