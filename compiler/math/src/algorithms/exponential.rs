//! Exponentials, as `2^k e^r` with `|r| <= ln(2) / 2`.

use super::constants::{HUGE, LN_2_HIGH, LN_2_LOW, LOG2_E};
use super::encoding::{BIAS, INFINITY, ONE_BITS, nearest_power};
use super::format::{Float, PRECISION, Word, from_bits};
use super::polynomials::{exp_tail, exp2_tail};
use omp_macros::declare_target;

/// `2^k` is normal if `|k|` is below this.
const NORMAL_LIMIT: Float = BIAS as Float;
/// A result is zero or infinite if `|k|` is not below this.
const RANGE_LIMIT: Float = (BIAS + PRECISION + 2) as Float;
const HUGE_SHIFT: Word = HUGE.to_bits() - ONE_BITS;

/// `e^x`.
#[declare_target]
pub fn exp(x: Float) -> Float {
    let (k, power, r) = reduce(x);
    times_power(reduced_exp(r), k, power)
}

/// `2^x`.
#[declare_target]
pub fn exp2(x: Float) -> Float {
    let (k, power) = nearest_power(x);
    let r = x - k;
    times_power(1.0 + r * exp2_tail(r), k, power)
}

/// `e^x - 1`, accurate near zero.
#[declare_target]
pub fn exp_m1(x: Float) -> Float {
    let (k, power) = nearest_power(x * LOG2_E);
    let high = x - k * LN_2_HIGH;
    let rest = exp_excess(high, k * -LN_2_LOW);
    // The leading terms may cancel, so they are added first.
    let scale = from_bits(power);
    let mut result = (scale - 1.0 + scale * high) + scale * rest;
    if !is_normal_power(k) {
        result = times_extreme_power(1.0 + (high + rest), k, power) - 1.0;
    }
    if x == 0.0 { x } else { result }
}

/// `k`, the bits of `2^k`, and `r`, with `x = k ln 2 + r`.
#[declare_target]
pub fn reduce(x: Float) -> (Float, Word, Float) {
    let (k, power) = nearest_power(x * LOG2_E);
    (k, power, x - k * LN_2_HIGH - k * LN_2_LOW)
}

/// `e^r`.
#[declare_target]
pub fn reduced_exp(r: Float) -> Float {
    1.0 + (r + r * r * exp_tail(r))
}

/// `e^r - 1 - high`, for `r = high + low`. The rounding of that sum barely affects it.
#[declare_target]
pub fn exp_excess(high: Float, low: Float) -> Float {
    let r = high + low;
    low + r * r * exp_tail(r)
}

/// Whether `2^k` is a normal number.
#[declare_target]
pub fn is_normal_power(k: Float) -> bool {
    k.abs() < NORMAL_LIMIT
}

/// `m 2^k`, for an `m` near 1 and any result of [`nearest_power`].
#[declare_target]
pub fn times_power(m: Float, k: Float, power: Word) -> Float {
    let result = m * from_bits(power);
    if is_normal_power(k) { result } else { times_extreme_power(m, k, power) }
}

/// [`times_power`] by two factors. Far out of range it ignores `m`, which may then be anything.
#[declare_target]
pub fn times_extreme_power(m: Float, k: Float, power: Word) -> Float {
    const DOWN: (Word, Float) = (HUGE_SHIFT, 1.0 / HUGE);
    const UP: (Word, Float) = (HUGE_SHIFT.wrapping_neg(), HUGE);
    let (shift, factor) = if k < 0.0 { DOWN } else { UP };
    let near = m * from_bits(power.wrapping_add(shift)) * factor;
    let far = if k < 0.0 { 0.0 } else { k + INFINITY };
    if k.abs() < RANGE_LIMIT { near } else { far }
}
