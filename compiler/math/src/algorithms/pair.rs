//! Arithmetic on unevaluated sums `(high, low)`, which carry about twice the precision.
//!
//! Operands must be of moderate size, so that no partial product leaves the normal range.

use super::encoding::{BIAS, IMPLICIT_BIT, IS_DOUBLE};
use super::format::{Float, PRECISION, Word, from_bits};
use omp_macros::declare_target;

pub type Pair = (Float, Float);

const UPPER_HALF: Word = !0 << (PRECISION - PRECISION / 2);
/// A float's bits approximate its logarithm, so this minus half of `x`'s bits gives the bits of a
/// number within 4% of `1 / √x`.
const INVERSE_SQRT_SEED: Word = (3 * BIAS as Word) * (IMPLICIT_BIT / 2) - IMPLICIT_BIT / 15;

/// `x` cut to half the precision, so that the product of two such numbers is exact.
#[declare_target]
pub fn upper_half(x: Float) -> Float {
    from_bits(x.to_bits() & UPPER_HALF)
}

/// `a + b` exactly, if `|a| >= |b|` or `a` is a multiple of the last place of `b`.
#[declare_target]
pub fn ordered_sum(a: Float, b: Float) -> Pair {
    let high = a + b;
    (high, b - (high - a))
}

/// `a + b` exactly.
#[declare_target]
pub fn sum(a: Float, b: Float) -> Pair {
    let high = a + b;
    let from_b = high - a;
    (high, (a - (high - from_b)) + (b - from_b))
}

/// `a * b` to twice the precision.
#[declare_target]
pub fn product(a: Float, b: Float) -> Pair {
    let (a_high, b_high) = (upper_half(a), upper_half(b));
    let (a_low, b_low) = (a - a_high, b - b_high);
    let high = a * b;
    (high, a_high * b_high - high + a_high * b_low + a_low * b_high + a_low * b_low)
}

/// The same value with `low` under half of the last place of `high`.
#[declare_target]
pub fn normalize(a: Pair) -> Pair {
    ordered_sum(a.0, a.1)
}

/// The nearest float.
#[declare_target]
pub fn round(a: Pair) -> Float {
    a.0 + a.1
}

/// `a * factor`, for a factor that is zero or plus or minus a power of two.
#[declare_target]
pub fn times(a: Pair, factor: Float) -> Pair {
    (a.0 * factor, a.1 * factor)
}

/// `a + b`, if the high parts suit [`ordered_sum`]. The result is not normalized.
#[declare_target]
pub fn add(a: Pair, b: Pair) -> Pair {
    let (high, low) = ordered_sum(a.0, b.0);
    (high, low + (a.1 + b.1))
}

/// `a * b`, for normalized pairs.
#[declare_target]
pub fn multiply(a: Pair, b: Pair) -> Pair {
    let (high, low) = product(a.0, b.0);
    (high, low + (a.0 * b.1 + a.1 * b.0))
}

/// `a / b`, for normalized pairs, with one division.
#[declare_target]
pub fn divide(a: Pair, b: Pair) -> Pair {
    let reciprocal = 1.0 / b.0;
    let quotient = a.0 * reciprocal;
    let (high, low) = product(quotient, b.0);
    (quotient, (a.0 - high - low + (a.1 - quotient * b.1)) * reciprocal)
}

/// `√a`, for a normalized pair that is not negative.
///
/// Newton's method gives both the root and its reciprocal, at less cost than a `sqrt` and a
/// division.
#[declare_target]
pub fn square_root(a: Pair) -> Pair {
    let half = 0.5 * a.0;
    let seed = from_bits(INVERSE_SQRT_SEED - (a.0.to_bits() >> 1));
    let mut inverse = refine_inverse_sqrt(half, seed);
    inverse = refine_inverse_sqrt(half, inverse);
    inverse = refine_inverse_sqrt(half, inverse);
    if IS_DOUBLE {
        inverse = refine_inverse_sqrt(half, inverse);
    }
    let root = a.0 * inverse;
    let (high, low) = product(root, root);
    (root, (a.0 - high - low + a.1) * (0.5 * inverse))
}

#[declare_target]
fn refine_inverse_sqrt(half: Float, inverse: Float) -> Float {
    inverse * (1.5 - half * inverse * inverse)
}
