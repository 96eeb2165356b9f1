//! Totals whose terms keep their order have the same bits, and the same panics, whether the closure
//! runs them, the vector code, or both in turn.

use crate::alike::{digest, floats, is_alike, numbers, succeeds};
use omp::prelude::*;
use std::fmt::Debug;

#[track_caller]
fn overflows<T: Debug>(run: impl Fn(usize) -> T) {
    let is_checked = cfg!(debug_assertions);
    is_alike(run).inspect(|it| assert_eq!(it.contains("with overflow"), is_checked, "{it}"));
}

#[target]
fn sums(a: &[i32], rows: usize) -> (usize, i64, u8, u32, bool) {
    let (mut count, mut wide, mut narrow, mut float, mut all) = (0, -7, 100, 0.5f32, true);
    #[parallel_for(collapse(2), reduction(+: count, wide, narrow, float), reduction(&&: all))]
    for row in 0..rows {
        for i in 0..a.len() {
            if a[i] > 0 {
                count += 1;
                float += a[i] as f32;
            }
            for k in 0..=row {
                wide += i64::from(a[i]) << (20 + k);
            }
            narrow += (i % 2) as u8;
            narrow -= (i % 2) as u8;
            all = all && a[i] != 0;
        }
    }
    (count, wide, narrow, float.to_bits(), all)
}

#[test]
fn checked_sums_beside_others() {
    succeeds(|length| sums(&numbers(length, |it| it as i32 - (1 << 23)), 3));
}

#[target]
fn wander<T: omp::Int + omp::DeviceCopy>(mut total: T, up: &[T], down: &[T]) -> T {
    #[parallel_for(reduction(+: total))]
    for i in 0..up.len() {
        total += up[i];
        total -= down[i];
    }
    total
}

/// Goes up by one in all iterations but the last few, and then down again.
fn peak<T: omp::Int + omp::DeviceCopy>(start: T, length: usize) -> T {
    let steps = |rises| (0..2 * length).map(move |it| (it < length) == rises);
    let terms =
        |rises| Vec::from_iter(steps(rises).map(|it| if it { T::one() } else { T::zero() }));
    wander(start, &terms(true), &terms(false))
}

#[test]
fn a_sum_may_touch_its_limit() {
    succeeds(|n| (peak(u64::MAX - n as u64, n), peak(i32::MAX - n as i32, n)));
}

#[test]
fn a_sum_may_not_pass_its_limit_on_the_way() {
    overflows(|n| peak(i64::MAX - n as i64 + 1, n));
}

#[test]
fn a_sum_blames_the_update_that_falls_too_low() {
    overflows(|n| wander(n as u32 - 1, &vec![1; n], &vec![2; n]));
}

#[target]
fn product<T: omp::Int + omp::DeviceCopy>(mut total: T, factors: &[T]) -> T {
    #[parallel_for(reduction(*: total))]
    for i in 0..factors.len() {
        total *= factors[i];
    }
    total
}

/// `factors`, spread out among ones.
fn sparse<T: omp::Int>(factors: &[T], length: usize) -> Vec<T> {
    factors.iter().flat_map(|&it| [vec![T::one(); length / 9], vec![it]].concat()).collect()
}

#[test]
fn a_product_may_touch_its_limit() {
    succeeds(|n| {
        let greatest = product(1u64, &sparse(&[3, 5, 17, 257, 641, 65537, 6700417], n));
        let least = product(2i8, &sparse(&[-1, -4, -16], n));
        (greatest, least, product(7i32, &sparse(&[-9, 0, i32::MAX, i32::MIN], n)))
    });
}

#[test]
fn a_zero_does_not_hide_an_earlier_overflow() {
    overflows(|n| product(2i8, &sparse(&[4, -16, -1, 0], n)));
}

#[test]
fn a_product_may_not_pass_its_limit() {
    overflows(|n| product(1u64, &sparse(&[1 << 32, 1 << 32], n)));
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Trail {
    /// It rounds, and so shows any regrouping.
    mean: f32,
    count: u16,
    is_odd: bool,
}

#[declare_target]
impl Reduce for Trail {
    const IDENTITY: Self = Self { mean: 0.0, count: 0, is_odd: false };

    fn combine(self, later: Self) -> Self {
        let mean = self.mean * 0.99 + later.mean;
        Self { mean, count: self.count + later.count, is_odd: self.is_odd ^ later.is_odd }
    }
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Best {
    value: f32,
    index: usize,
}

#[declare_target]
impl Reduce for Best {
    const IDENTITY: Self = Self { value: f32::INFINITY, index: 0 };

    fn combine(self, later: Self) -> Self {
        if later.value < self.value { later } else { self }
    }
}

#[target]
fn combined(a: &[f32], count: u16) -> (Trail, Best, u32) {
    let (mut trail, mut best, mut most) = (Trail::IDENTITY, Best::IDENTITY, 0u32);
    #[parallel_for(reduction(combine: trail, best), reduction(max: most))]
    for i in 0..a.len() {
        if a[i] > 0.0 {
            trail = trail.combine(Trail { mean: a[i], count, is_odd: true });
        }
        trail = trail.combine(Trail { mean: 0.1, count: 0, is_odd: i % 3 == 0 });
        best = best.combine(Best { value: a[i].floor(), index: i });
        most = most.max(a[i] as u32);
    }
    (trail, best, most)
}

#[test]
fn the_users_operators() {
    succeeds(|length| combined(&floats(length), 1));
}

#[test]
fn a_users_operator_that_panics() {
    overflows(|length| combined(&floats(length), 30_000));
}

#[target]
fn histograms(a: &[f32], step: u32) -> ([u32; 5], [u32; 3], [u8; 7]) {
    let (mut counts, mut weights, mut peaks) = ([1; 5], [0.25f32; 3], [0u8; 7]);
    #[parallel_for(reduction(+: counts, weights), reduction(max: peaks))]
    for i in 0..a.len() {
        let bin = a[i].abs() as usize;
        for k in 0..bin % 3 {
            counts[(bin + k) % 5] += step;
        }
        weights[bin % 3] -= a[i];
        peaks[i % 7] = peaks[i % 7].max(bin as u8);
    }
    (counts, weights.map(f32::to_bits), peaks)
}

#[test]
fn reduced_arrays() {
    succeeds(|length| histograms(&floats(length), 1));
}

#[target]
fn weighted(keys: &[u8], weights: &[f32]) -> u32 {
    let mut bins = [0.0f32; 256];
    #[parallel_for(reduction(+: bins))]
    for i in 0..keys.len() {
        bins[keys[i] as usize] += weights[i];
    }
    digest(bins.map(f32::to_bits))
}

#[test]
fn keys_and_terms_that_come_straight_from_arrays() {
    succeeds(|length| weighted(&numbers(length, |it| it as u8), &floats(length)));
}

#[target]
fn heavy_bin(length: usize) -> [u32; 2] {
    let mut bins = [0u32; 2];
    #[parallel_for(reduction(+: bins))]
    for i in 0..length {
        bins[i % 2] += if i < 4 { 1 << 31 } else { 0 };
    }
    bins
}

#[test]
fn a_reduced_array_that_overflows() {
    overflows(heavy_bin);
}

#[target]
fn scans(a: &[f32], mut count: u32) -> (u32, u32, u64, Trail) {
    let (mut sum, mut wide, mut most, mut trail) = (0.5f32, 0u64, 0u8, Trail::IDENTITY);
    let mut out = vec![[0; 5]; a.len()];
    #[parallel_for(scan(+: count, sum, wide), scan(max: most), scan(combine: trail))]
    for i in 0..a.len() {
        let before = count;
        if a[i] > 0.0 {
            count += 1;
            sum += a[i];
        }
        sum -= 0.3;
        wide += (i as u64) << 24;
        most = most.max((i / 300) as u8);
        trail = trail.combine(Trail { mean: a[i], count: 0, is_odd: true });
        out[i] = [before, sum.to_bits(), (wide >> 20) as u32, most.into(), trail.mean.to_bits()];
    }
    (digest(out.into_iter().flatten()), count, wide, trail)
}

#[test]
fn scanned_totals() {
    succeeds(|length| scans(&floats(length), 3));
}

#[test]
fn a_scan_that_overflows() {
    overflows(|length| scans(&floats(length), u32::MAX - 100));
}

#[target]
fn team_totals(a: &[f32], width: usize, gap: usize) -> (u32, u32, usize, u32, Trail) {
    let (mut all, mut rows, mut most, mut trail) = (0.25f32, 0, 0u32, Trail::IDENTITY);
    let mut out = vec![[0; 4]; a.len() / width];
    #[teams_distribute(reduction(+: all, rows), reduction(max: most), reduction(combine: trail))]
    for row in 0..a.len() / width {
        let (mut spread, mut dependent, mut listed, mut count) = (0.5f32, 0.5f32, 0.5f32, 0u32);
        #[parallel_for(reduction(+: spread), reduction(max: most))]
        for k in 0..width {
            spread += a[row * width + k];
            most = most.max(a[row * width + k] as u32);
        }
        let mut chain = [0.0; 75];
        #[parallel_for(reduction(+: dependent))]
        for k in gap..width {
            chain[k] = 0.5 * chain[k - gap] + a[row * width + k];
            dependent += chain[k];
        }
        #[parallel_for(reduction(+: listed, count))]
        for value in &a[row * width..][..width] {
            listed += value;
            count += u32::from(*value > 0.0);
        }
        out[row] = [spread.to_bits(), dependent.to_bits(), listed.to_bits(), count];
        all += spread;
        rows += 1;
        trail = trail.combine(Trail { mean: listed, count: 0, is_odd: true });
    }
    (digest(out.into_iter().flatten()), all.to_bits(), rows, most, trail)
}

#[test]
fn teams_and_their_inner_loops() {
    succeeds(|length| team_totals(&floats(length * 3), length.min(75), 1));
}
