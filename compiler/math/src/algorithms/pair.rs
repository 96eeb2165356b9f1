//! Unevaluated sums `(high, low)`, which carry extra precision.
//!
//! Operands must be of moderate size, so that no partial product leaves the normal range.

use super::format::{Float, PRECISION, Word, from_bits};
use omp_macros::declare_target;

pub type Pair = (Float, Float);

const UPPER_HALF: Word = !0 << (PRECISION - PRECISION / 2);

/// `x` cut to half the precision, so that the product of two such numbers is exact.
#[declare_target]
pub fn upper_half(x: Float) -> Float {
    from_bits(x.to_bits() & UPPER_HALF)
}

/// `x` as its [`upper_half`] and the rest.
#[declare_target]
pub fn halves(x: Float) -> Pair {
    let high = upper_half(x);
    (high, x - high)
}

/// The same value with `low` under half of the last place of `high`, if `|high| >= |low|`.
#[declare_target]
pub fn normalize(a: Pair) -> Pair {
    let high = a.0 + a.1;
    (high, a.1 - (high - a.0))
}

/// `a / b`, for normalized pairs, with one division.
#[declare_target]
pub fn divide(a: Pair, b: Pair) -> Pair {
    let reciprocal = 1.0 / b.0;
    let quotient = upper_half(a.0 * reciprocal);
    let (high, low) = halves(b.0);
    (quotient, (a.0 - quotient * high + a.1 - quotient * (low + b.1)) * reciprocal)
}
