//! Logarithms, as `k ln 2 + ln(1 + f)` with `1 + f` from √½ to √2.

use super::constants::{
    LN_2, LN_2_HIGH, LN_2_LOW, LOG2_E, LOG2_E_LESS_ONE, LOG10_2_HIGH, LOG10_2_LOW, LOG10_E,
    LOG10_E_LESS_HALF, SQRT_HALF,
};
use super::encoding::{
    BIAS, IMPLICIT_BIT, INFINITY, LEAST_NORMAL, NAN, ONE_BITS, is_finite_from, magnitude,
};
use super::format::{Float, from_bits, signed_exponent};
use super::ln_series::{ln_excess, rough_ln_excess};
use super::pair::{self, Pair};
use omp_macros::declare_target;

/// The natural logarithm.
#[declare_target]
pub fn ln(x: Float) -> Float {
    let (k, f) = reduce(x);
    k * LN_2 + (f + rough_ln_excess(f))
}

/// The logarithm to base 2.
#[declare_target]
pub fn log2(x: Float) -> Float {
    // The largest part of the product with `f` is exact, here and in `log10`.
    let (k, f) = reduce(x);
    k + (f + (f * LOG2_E_LESS_ONE + ln_excess(f) * LOG2_E))
}

/// The logarithm to base 10.
#[declare_target]
pub fn log10(x: Float) -> Float {
    let (k, f) = reduce(x);
    let rest = f * LOG10_E_LESS_HALF + k * LOG10_2_LOW + ln_excess(f) * LOG10_E;
    k * LOG10_2_HIGH + (0.5 * f + rest)
}

/// The logarithm to any base, with the special cases of `ln(x) / ln(base)`.
#[declare_target]
pub fn log(x: Float, base: Float) -> Float {
    let (quotient, correction) = pair::divide(ln_as_pair(x), ln_as_pair(base));
    // The correction is NaN in the special cases, and could change the sign of a zero.
    if correction.abs() > 0.0 { quotient + correction } else { quotient }
}

/// `ln(1 + x)`, accurate near zero.
#[declare_target]
pub fn ln_1p(x: Float) -> Float {
    let sum = 1.0 + x;
    let result = ln_of_pair((sum, x - (sum - 1.0)), 0.0);
    if x == 0.0 { x } else { result }
}

/// `ln(x 2^doublings)`. The low part is ignored where the result is not finite.
#[declare_target]
pub fn ln_of_pair(x: Pair, doublings: Float) -> Float {
    let (exponent, f) = reduce(x.0);
    let k = exponent + doublings;
    // `max` drops the NaN that a high part of zero or infinity gives.
    let correction = (x.1 / x.0).max(-1.0);
    k * LN_2_HIGH + (f + (ln_excess(f) + (correction + k * LN_2_LOW)))
}

/// `ln(x)`, with a few extra bits.
#[declare_target]
fn ln_as_pair(x: Float) -> Pair {
    let (k, f) = reduce(x);
    let (whole, rest) = (k * LN_2_HIGH, ln_excess(f) + k * LN_2_LOW);
    let high = whole + (f + rest);
    (high, whole - high + f + rest)
}

/// `(k, f)` with `x = 2^k (1 + f)` exactly.
///
/// Where `ln(x)` is infinite or NaN, `k` is that value and `f` is finite. So the sums above need no
/// special cases.
#[declare_target]
pub fn reduce(x: Float) -> (Float, Float) {
    let normal = reduce_normal(x);
    if is_finite_from(x, LEAST_NORMAL) {
        return normal;
    }
    // This scales a subnormal up with no arithmetic on it, which a device might flush.
    let (k, f) = reduce_normal(from_bits(x.to_bits() | ONE_BITS) - 1.0);
    let special = if x > 0.0 { x } else { NAN };
    let k = if x.to_bits() < IMPLICIT_BIT { k - (BIAS - 1) as Float } else { special };
    (if magnitude(x) == 0 { -INFINITY } else { k }, f)
}

#[declare_target]
fn reduce_normal(x: Float) -> (Float, Float) {
    let offset = x.to_bits().wrapping_sub(SQRT_HALF.to_bits());
    let significand = from_bits((offset & (IMPLICIT_BIT - 1)) + SQRT_HALF.to_bits());
    (signed_exponent(offset), significand - 1.0)
}
