//! `+` over a program's own types.

use super::noise;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::ops::{AddAssign, SubAssign};

#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
struct Pair<T> {
    x: T,
    y: T,
}

#[declare_target]
impl<T: omp::Num> AddAssign for Pair<T> {
    fn add_assign(&mut self, other: Self) {
        self.x += other.x;
        self.y += other.y;
    }
}

#[declare_target]
impl<T: omp::Num> SubAssign for Pair<T> {
    fn sub_assign(&mut self, other: Self) {
        self.x -= other.x;
        self.y -= other.y;
    }
}

/// Its `+=` is no sum of each field.
#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
struct Load {
    total: f32,
    peak: f32,
}

#[declare_target]
impl AddAssign<Load> for Load {
    fn add_assign(&mut self, other: Self) {
        self.total += other.total;
        self.peak = self.peak.max(other.peak);
    }
}

#[declare_target]
impl AddAssign<&Load> for Load {
    fn add_assign(&mut self, other: &Self) {
        *self += *other;
    }
}

/// Zero is not its identity.
#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Floor(f32);

#[declare_target]
impl Default for Floor {
    fn default() -> Self {
        Self(f32::INFINITY)
    }
}

#[declare_target]
impl AddAssign for Floor {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.min(other.0);
    }
}

/// It can't be summed, which is no reason to refuse its `+=`.
#[derive(DeviceView)]
struct Borrowed<'a>(&'a f32);

#[declare_target]
impl AddAssign for Borrowed<'_> {
    fn add_assign(&mut self, other: Self) {
        self.0 = other.0;
    }
}

fn whole_numbers(len: usize) -> Vec<f32> {
    noise(len).iter().map(|v| (v % 100 + 1) as f32).collect()
}

#[case]
fn parts_are_joined_by_the_operator() -> (Pair<f32>, Load) {
    let (values, mut pair, mut load) =
        (whole_numbers(5000), Pair { x: 1.0, y: 2.0 }, Load::default());
    #[parallel_for(reduction(+: pair, load))]
    for &x in &values {
        pair += Pair { x, y: 1.0 };
        load += Load { total: x, peak: x };
    }
    #[parallel_for(reduction(+: pair, load))]
    for &x in &values {
        pair -= Pair { x: 1.0, y: x };
        load += &Load { total: x, peak: x };
    }
    (pair, load)
}

#[scenario]
fn many_threads_share_the_sum() {
    let (mut load, mut threads) = (Load::default(), 0);
    #[parallel_for(reduction(+: load), reduction(max: threads))]
    for i in 0..5000 {
        load += Load { total: 1.0, peak: i as f32 };
        threads = threads.max(omp::num_threads());
    }
    assert_eq!((load.total, load.peak), (5000.0, 4999.0));
    assert!(threads > 1 || omp::default_device().is_host());
}

#[case]
fn integers_in_fields() -> Pair<i32> {
    let mut pair = Pair { x: i32::MIN, y: 0 };
    #[parallel_for(reduction(+: pair))]
    for i in 0..1000 {
        pair += Pair { x: 1 << 22, y: i };
    }
    pair
}

#[case]
fn a_default_that_is_not_zero() -> (Floor, Vec<Floor>) {
    let (values, mut all, mut rows) = (whole_numbers(900), Floor::default(), vec![Floor(0.0); 3]);
    #[parallel_for(reduction(+: all))]
    for &x in &values {
        all += Floor(x);
    }
    #[teams_distribute]
    for row in 0..3 {
        let mut floor = Floor::default();
        #[parallel_for(reduction(+: floor))]
        for k in 0..300 {
            floor += Floor(values[row * 300 + k]);
        }
        rows[row] = floor;
    }
    (all, rows)
}

#[case]
fn a_start_that_zero_would_change() -> (Load, Vec<Load>) {
    let low = Load { total: 0.0, peak: f32::NEG_INFINITY };
    let (values, mut all, mut rows) = (whole_numbers(900), low, vec![low; 3]);
    #[parallel_for(reduction(+: all))]
    for &x in &values {
        all += Load { total: x, peak: -x };
    }
    #[teams_distribute]
    for row in 0..3 {
        let mut load = rows[row];
        #[parallel_for(reduction(+: load))]
        for k in 0..300 {
            load += Load { total: 1.0, peak: -values[row * 300 + k] };
        }
        rows[row] = load;
    }
    (all, rows)
}

#[case]
fn in_a_scan() -> (Load, f64) {
    let (values, mut load, mut seen) = (whole_numbers(40_000), Load::default(), vec![0.0; 40_000]);
    #[parallel_for(scan(+: load))]
    for i in 0..values.len() {
        load += Load { total: values[i], peak: values[i] };
        seen[i] = f64::from(load.total + load.peak);
    }
    (load, seen.iter().sum())
}

#[case]
fn in_a_team_and_across_teams() -> (Vec<Load>, Load, Load) {
    let (values, mut rows) = (whole_numbers(5 * 300), vec![Load::default(); 5]);
    let (mut by_rows, mut by_threads) = (Load::default(), Load { total: 3.0, peak: 0.0 });
    #[teams_distribute(reduction(+: by_rows, by_threads))]
    for row in 0..5 {
        let mut load = Load { total: 1.0, peak: 0.0 };
        #[parallel_for(reduction(+: load, by_threads))]
        for k in 0..300 {
            let x = values[row * 300 + k];
            load += Load { total: x, peak: x };
            by_threads += Load { total: 1.0, peak: x };
        }
        rows[row] = load;
        by_rows += load;
    }
    (rows, by_rows, by_threads)
}
