//! Hyperbolic functions and their inverses.

use super::constants::TINY;
use super::encoding::{INFINITY, NAN, power_of_two, scale};
use super::exponential::{reduce, tails};
use super::format::{Float, PRECISION};
use super::logarithm::ln_of_pair;
use super::pair::{self, Pair};
use omp_macros::declare_target;

/// The hyperbolic sine.
#[declare_target]
pub fn sinh(x: Float) -> Float {
    if x.is_nan() || x.abs() < TINY {
        return x;
    }
    let (exponent, sine, _) = scaled_sinh_cosh(x.abs());
    scale(sine.0, exponent).copysign(x)
}

/// The hyperbolic cosine.
#[declare_target]
pub fn cosh(x: Float) -> Float {
    if x.is_nan() {
        return x;
    }
    let (exponent, _, cosine) = scaled_sinh_cosh(x.abs());
    scale(cosine.0, exponent)
}

/// The hyperbolic tangent.
#[declare_target]
pub fn tanh(x: Float) -> Float {
    if x.is_nan() || x.abs() < TINY {
        return x;
    }
    let (_, sine, cosine) = scaled_sinh_cosh(x.abs());
    pair::round(pair::divide(sine, cosine)).copysign(x)
}

/// The inverse hyperbolic sine.
#[declare_target]
pub fn asinh(x: Float) -> Float {
    if !x.is_finite() || x.abs() < TINY { x } else { area(x.abs(), 1.0).copysign(x) }
}

/// The inverse hyperbolic cosine.
#[declare_target]
pub fn acosh(x: Float) -> Float {
    if x < 1.0 {
        NAN
    } else if x.is_finite() {
        area(x, -1.0)
    } else {
        x
    }
}

/// The inverse hyperbolic tangent.
#[declare_target]
pub fn atanh(x: Float) -> Float {
    let a = x.abs();
    if x.is_nan() || a < TINY {
        return x;
    }
    if a >= 1.0 {
        return if a == 1.0 { INFINITY.copysign(x) } else { NAN };
    }
    let ratio = pair::divide(pair::ordered_sum(1.0, a), pair::ordered_sum(1.0, -a));
    (0.5 * ln_of_pair(ratio, 0)).copysign(x)
}

/// `(e, sinh(x) / 2^e, cosh(x) / 2^e)`, for `x >= 0`.
///
/// `e^r` and `e^-r` share their even and odd parts, so neither needs a division.
#[declare_target]
fn scaled_sinh_cosh(x: Float) -> (i32, Pair, Pair) {
    let (k, r) = reduce((x, 0.0));
    let (even, odd) = tails(r);
    let weight = power_of_two(-2 * k.min(PRECISION));
    let rising = pair::ordered_sum(1.0, r.0);
    let falling = pair::ordered_sum(1.0, -r.0);
    let sine = pair::add(rising, pair::times(falling, -weight));
    let cosine = pair::add(rising, pair::times(falling, weight));
    let (less, more) = (1.0 - weight, 1.0 + weight);
    (
        k - 1,
        pair::ordered_sum(sine.0, sine.1 + more * odd + less * even),
        pair::ordered_sum(cosine.0, cosine.1 + less * odd + more * even),
    )
}

/// `ln(x + √(x² + offset))`, for a finite `x > 0` and an offset of ±1.
#[declare_target]
fn area(x: Float, offset: Float) -> Float {
    let (argument, doublings) = if x * TINY > 2.0 {
        ((x, 0.0), 1)
    } else {
        let square = pair::product(x, x);
        let (high, low) = pair::sum(square.0, offset);
        let root = pair::square_root(pair::ordered_sum(high, low + square.1));
        let (high, low) = pair::sum(x, root.0);
        ((high, low + root.1), 0)
    };
    ln_of_pair(argument, doublings)
}
