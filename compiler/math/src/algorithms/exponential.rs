//! Exponentials, as `2^k e^r` with `|r| <= ln(2) / 2`.

use super::constants::{
    EXP_LIMIT, LN_2_HIGH, LN_2_LOW, LN_2_SPLIT_HIGH, LN_2_SPLIT_LOW, LOG2_E_HIGH,
};
use super::encoding::{BIAS, EPSILON, nearest_integer, power_of_two, scale};
use super::format::{Float, PRECISION};
use super::pair::{self, Pair};
use super::polynomials::{cosh_tail, sinh_tail};
use omp_macros::declare_target;

const EXP2_LIMIT: Float = EXP_LIMIT * LOG2_E_HIGH;
/// Below this, e^x is negligible beside 1.
const EXP_M1_FLOOR: Float = -PRECISION as Float;

/// `e^x`.
#[declare_target]
pub fn exp(x: Float) -> Float {
    if x.is_nan() { x } else { exp_of_pair((x, 0.0)) }
}

/// `2^x`.
#[declare_target]
pub fn exp2(x: Float) -> Float {
    if x.is_nan() {
        return x;
    }
    let x = x.abs().min(EXP2_LIMIT).copysign(x);
    let (whole, k) = nearest_integer(x);
    let fraction = x - whole;
    let (high, low) = pair::product(fraction, LN_2_HIGH);
    reconstruct(k as i32, (high, low + fraction * LN_2_LOW))
}

/// `e^x - 1`, accurate near zero.
#[declare_target]
pub fn exp_m1(x: Float) -> Float {
    if x.is_nan() || x.abs() < 0.25 * EPSILON {
        return x;
    }
    let (k, r) = reduce((x.max(EXP_M1_FLOOR), 0.0));
    let (even, odd) = tails(r);
    // The result is 2^k (e^r - 2^-k), whose leading terms may cancel.
    let constant = pair::sum(1.0, -power_of_two(-k.min(BIAS - 1)));
    scale(pair::round(pair::add(constant, (r.0, even + odd))), k)
}

/// `e^x`, for a pair that is not NaN.
#[declare_target]
pub fn exp_of_pair(x: Pair) -> Float {
    let (k, r) = reduce(x);
    reconstruct(k, r)
}

/// `(k, r)` with `x = k ln 2 + r`, after limiting `x` to where `e^x` is barely out of range.
#[declare_target]
pub fn reduce(x: Pair) -> (i32, Pair) {
    let (high, low) = if x.0.abs() < EXP_LIMIT { x } else { (EXP_LIMIT.copysign(x.0), 0.0) };
    let (whole, k) = nearest_integer(high * LOG2_E_HIGH);
    (k as i32, pair::ordered_sum(high - whole * LN_2_SPLIT_HIGH, low - whole * LN_2_SPLIT_LOW))
}

/// `cosh(r) - 1` and `sinh(r) - r.0`, which add up to `e^r - 1 - r.0`.
#[declare_target]
pub fn tails(r: Pair) -> (Float, Float) {
    let z = r.0 * r.0;
    (0.5 * z + (z * z * cosh_tail(z) + r.0 * r.1), r.0 * z * sinh_tail(z) + r.1)
}

/// `2^k e^r`.
#[declare_target]
fn reconstruct(k: i32, r: Pair) -> Float {
    let (even, odd) = tails(r);
    let (high, low) = pair::ordered_sum(1.0, r.0);
    scale(high + (low + odd + even), k)
}
