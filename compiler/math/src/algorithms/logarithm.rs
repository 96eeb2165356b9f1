//! Logarithms, as `k ln 2 + ln(1 + f)` with `1 + f` from √½ to √2.

use super::constants::{
    LN_2_SPLIT_HIGH, LN_2_SPLIT_LOW, LOG2_E_HIGH, LOG2_E_LOW, LOG10_E_HIGH, LOG10_E_LOW, SQRT_2,
    THIRD_HIGH, THIRD_LOW,
};
use super::encoding::{
    BIAS, EPSILON, INFINITY, NAN, decompose, has_sign, is_ordinary, magnitude, power_of_two,
};
use super::format::Float;
use super::pair::{self, Pair};
use super::polynomials::{atanh_tail, ln_tail};
use omp_macros::declare_target;

/// The natural logarithm.
#[declare_target]
pub fn ln(x: Float) -> Float {
    ln_as_pair(x).0
}

/// The logarithm to base 2.
#[declare_target]
pub fn log2(x: Float) -> Float {
    scaled_ln(x, (LOG2_E_HIGH, LOG2_E_LOW))
}

/// The logarithm to base 10.
#[declare_target]
pub fn log10(x: Float) -> Float {
    scaled_ln(x, (LOG10_E_HIGH, LOG10_E_LOW))
}

/// The logarithm to any base, with the special cases of `ln(x) / ln(base)`.
#[declare_target]
pub fn log(x: Float, base: Float) -> Float {
    let quotient = pair::divide(ln_as_pair(x), ln_as_pair(base));
    if is_ordinary(quotient.0) { pair::round(quotient) } else { quotient.0 }
}

/// `ln(1 + x)`, accurate near zero.
#[declare_target]
pub fn ln_1p(x: Float) -> Float {
    if x.abs() < 0.25 * EPSILON {
        return x;
    }
    let sum = pair::ordered_sum(x.max(1.0), x.min(1.0));
    if x > -1.0 && x < INFINITY { ln_of_pair(sum, 0) } else { special_ln(1.0 + x) }
}

/// `ln(x 2^doublings)`, for a positive normal `x`.
#[declare_target]
pub fn ln_of_pair(x: Pair, doublings: i32) -> Float {
    let (k, f) = reduce(x.0);
    let (f, excess) = pair::ordered_sum(f, x.1 * power_of_two(-k.min(BIAS - 1)));
    let (high, low) = reconstruct(k + doublings, f);
    high + (low + excess * (1.0 - f))
}

/// `ln |x|` for an ordinary `x`, with as many extra bits as an exponent has.
#[declare_target]
pub fn extended_ln(x: Float) -> Pair {
    // ln(1 + f) = 2 atanh(s), whose series falls so fast that only two terms need pairs.
    let (k, f) = reduce(x);
    let s = pair::normalize(pair::divide((f, 0.0), pair::ordered_sum(2.0, f)));
    let square = pair::multiply(s, s);
    let z = pair::round(square);
    let factor = pair::ordered_sum(THIRD_HIGH, z * atanh_tail(z) + THIRD_LOW);
    let atanh = pair::add(s, pair::multiply(pair::multiply(s, square), factor));
    pair::normalize(pair::add(multiple_of_ln_2(k), pair::times(atanh, 2.0)))
}

#[declare_target]
fn scaled_ln(x: Float, factor: Pair) -> Float {
    let natural = ln_as_pair(x);
    if natural.0.is_finite() { pair::round(pair::multiply(natural, factor)) } else { natural.0 }
}

/// `ln(x)` for any `x`, with a few extra bits.
#[declare_target]
fn ln_as_pair(x: Float) -> Pair {
    if !is_ordinary(x) || has_sign(x) {
        return (special_ln(x), 0.0);
    }
    let (k, f) = reduce(x);
    pair::normalize(reconstruct(k, f))
}

/// `ln(x)` where it is not finite.
#[declare_target]
fn special_ln(x: Float) -> Float {
    if magnitude(x) == 0 {
        -INFINITY
    } else if has_sign(x) {
        NAN
    } else {
        x
    }
}

/// `(k, f)` with `|x| = 2^k (1 + f)` exactly.
#[declare_target]
fn reduce(x: Float) -> (i32, Float) {
    let (m, exponent) = decompose(x);
    if m < SQRT_2 { (exponent, m - 1.0) } else { (exponent + 1, 0.5 * m - 1.0) }
}

/// `k ln 2 + ln(1 + f)`, by a polynomial that is long but needs no division.
#[declare_target]
fn reconstruct(k: i32, f: Float) -> Pair {
    let upper = pair::upper_half(f);
    let (high, low) = pair::ordered_sum(f, -0.5 * upper * upper);
    let tail = f * f * f * ln_tail(f) + (low - 0.5 * (f - upper) * (f + upper));
    pair::add(multiple_of_ln_2(k), (high, tail))
}

#[declare_target]
fn multiple_of_ln_2(k: i32) -> Pair {
    (k as Float * LN_2_SPLIT_HIGH, k as Float * LN_2_SPLIT_LOW)
}
