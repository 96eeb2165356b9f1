//! Hyperbolic functions and their inverses.

use super::constants::{LN_2, LOG2_E, TINY};
use super::encoding::{LEAST_NORMAL, NAN, flip_sign, nearest_power};
use super::exponential::{reduce, reduced_exp, times_power};
use super::format::{Float, PRECISION, from_bits};
use super::logarithm::ln_of_pair;
use super::pair::{self, Pair};
use super::polynomials::{sinh_tail, tanh_tail};
use omp_macros::declare_target;

/// Beyond this, `tanh` rounds to 1.
const TANH_LIMIT: Float = PRECISION as Float / 2.0;
/// Beyond this, `√(x² ± 1)` is as good as `x`.
const ROOT_LIMIT: Float = 2.0 / TINY;

/// The hyperbolic sine.
#[declare_target]
pub fn sinh(x: Float) -> Float {
    let (a, z) = (x.abs(), x * x);
    let half = half_exp(a);
    let (small, large) = (a + a * z * sinh_tail(z), half - 0.25 / half);
    flip_sign(if a < 1.0 { small } else { large }, x.to_bits())
}

/// The hyperbolic cosine.
#[declare_target]
pub fn cosh(x: Float) -> Float {
    let half = half_exp(x.abs());
    half + 0.25 / half
}

/// The hyperbolic tangent.
#[declare_target]
pub fn tanh(x: Float) -> Float {
    let (a, z) = (x.abs(), x * x);
    let small = a + a * z * tanh_tail(z);
    // One part of ln 2 is enough, since the exponential matters less as `k` grows.
    let twice = 2.0 * a.min(TANH_LIMIT);
    let (k, power) = nearest_power(twice * LOG2_E);
    let large = 1.0 - 2.0 / (reduced_exp(twice - k * LN_2) * from_bits(power) + 1.0);
    flip_sign(if a > 0.625 { large } else { small }, x.to_bits())
}

/// The inverse hyperbolic sine.
#[declare_target]
pub fn asinh(x: Float) -> Float {
    let (a, z) = (x.abs(), x * x);
    flip_sign(area(a, one_plus(a, z / (1.0 + (1.0 + z).sqrt()))), x.to_bits())
}

/// The inverse hyperbolic cosine.
#[declare_target]
pub fn acosh(x: Float) -> Float {
    // Near 1 the result is about √(x² - 1), so that root needs extra bits.
    let t = x - 1.0;
    let root = (2.0 * t + t * t).sqrt();
    let high = pair::upper_half(root);
    let low = (2.0 * t - high * high + t * t) / (root + high).max(LEAST_NORMAL);
    let sum = x + root;
    let result = area(x, (sum, x - sum + high + low));
    if x < 1.0 { NAN } else { result }
}

/// The inverse hyperbolic tangent.
#[declare_target]
pub fn atanh(x: Float) -> Float {
    let a = x.abs();
    let twice = 2.0 * a;
    let size = 0.5 * ln_of_pair(one_plus(twice, twice * a / (1.0 - a)), 0.0);
    flip_sign(if a > 1.0 { NAN } else { size }, x.to_bits())
}

/// `e^x / 2`, which overflows later than `e^x`.
#[declare_target]
fn half_exp(x: Float) -> Float {
    let (k, power, r) = reduce(x);
    times_power(0.5 * reduced_exp(r), k, power)
}

/// `1 + a + b`, for numbers that are not negative.
#[declare_target]
fn one_plus(a: Float, b: Float) -> Pair {
    let sum = 1.0 + (a + b);
    (sum, 1.0 - sum + a + b)
}

/// `ln(sum)`, for `sum = x + √(x² ± 1)`, which may have overflowed on the way.
#[declare_target]
fn area(x: Float, sum: Pair) -> Float {
    let (argument, doublings) = if x > ROOT_LIMIT { ((x, 0.0), 1.0) } else { (sum, 0.0) };
    ln_of_pair(argument, doublings)
}
