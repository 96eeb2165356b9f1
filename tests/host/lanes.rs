//! Loops that are rewritten to be vectorized.

use crate::on_host;
use omp::prelude::*;

/// For each length: a sum that skips some terms, a maximum, a count that goes down, and a sum over
/// all teams.
#[target]
fn inner_reductions(out: &mut [(f32, f64, u32)]) -> f64 {
    let mut all = 0.5;
    #[teams_distribute(reduction(+: all))]
    for len in 0..out.len() {
        let (mut sum, mut most, mut left) = (7.0, -1.0f64, 100);
        #[parallel_for(reduction(+: sum, left, all), reduction(max: most))]
        for j in 1..=len as i32 {
            most = most.max(f64::from(j % 50));
            all += 1.0;
            left -= 1;
            if j % 3 == 0 {
                continue;
            }
            sum += j as f32;
        }
        out[len] = (sum, most, left);
    }
    all
}

#[test]
fn a_teams_reductions_count_each_term_once() {
    let mut out = [(0.0, 0.0, 0); 100];
    assert_eq!(on_host(|| inner_reductions(&mut out)), 4950.5);
    for (len, result) in (0u32..).zip(out) {
        let sum: u32 = (1..=len).filter(|j| j % 3 != 0).sum();
        let most = if len == 0 { -1.0 } else { len.min(49).into() };
        assert_eq!(result, (7.0 + sum as f32, most, 100 - len));
    }
}

#[target(fast_math)]
fn round_trips<T: omp::Float>(single: &mut [f32], double: &mut [f64], generic: &mut [T]) {
    #[parallel_for]
    for i in 0..single.len() {
        single[i] = (single[i].ln().exp() * 2.0).log2().exp2();
        double[i] = double[i].ln().exp();
        generic[i] = generic[i].log10();
    }
}

#[test]
fn fast_math_takes_every_kind_of_float() {
    let (mut single, mut double, mut generic) = ([5.0], [5.0], [1000.0f32]);
    on_host(|| round_trips(&mut single, &mut double, &mut generic));
    assert!((single[0] - 10.0).abs() < 1e-5 && (generic[0] - 3.0).abs() < 1e-6);
    assert!((double[0] - 5.0).abs() < 1e-14, "an `f64` is not approximated");
}
