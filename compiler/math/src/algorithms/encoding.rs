//! Bit-level access to floats: sign, exponent and significand, and scaling by powers of two.

use super::format::{Float, PRECISION, WIDTH, Word, from_bits};
use omp_macros::declare_target;

pub const FRACTION_BITS: i32 = PRECISION - 1;
pub const EXPONENT_BITS: i32 = WIDTH - PRECISION;
pub const BIAS: i32 = (1 << (EXPONENT_BITS - 1)) - 1;
/// Whether this is `f64`, whose Newton iterations need more steps than those of `f32`.
pub const IS_DOUBLE: bool = WIDTH == 64;

pub const SIGN_BIT: Word = 1 << (WIDTH - 1);
/// The leading bit of a significand, and also the bits of the least normal number.
pub const IMPLICIT_BIT: Word = 1 << FRACTION_BITS;
pub const ONE_BITS: Word = (BIAS as Word) << FRACTION_BITS;
pub const INFINITY_BITS: Word = SIGN_BIT - IMPLICIT_BIT;
pub const NAN_BITS: Word = INFINITY_BITS | (IMPLICIT_BIT >> 1);

pub const INFINITY: Float = Float::INFINITY;
pub const NAN: Float = Float::NAN;
pub const EPSILON: Float = Float::EPSILON;
pub const LEAST_NORMAL: Float = Float::MIN_POSITIVE;
/// Adding this rounds a small number to an integer: it is the middle of the binade whose ULP is 1.
pub const SHIFTER: Float = 1.5 / EPSILON;

/// The bits of `|x|`, which are ordered as the magnitudes are, with NaN last.
#[declare_target]
pub fn magnitude(x: Float) -> Word {
    x.to_bits() & !SIGN_BIT
}

/// Whether `x` is neither zero, infinite nor NaN.
#[declare_target]
pub fn is_ordinary(x: Float) -> bool {
    magnitude(x).wrapping_sub(1) < INFINITY_BITS - 1
}

/// Whether `x` is finite and at least `least`.
#[declare_target]
pub fn is_finite_from(x: Float, least: Float) -> bool {
    (x >= least) & (x < INFINITY)
}

/// Whether the sign bit is set, as it is in -0.
#[declare_target]
pub fn has_sign(x: Float) -> bool {
    x.to_bits() >= SIGN_BIT
}

/// `x`, negated if the top bit of `bits` is set.
#[declare_target]
pub fn flip_sign(x: Float, bits: Word) -> Float {
    from_bits(x.to_bits() ^ (bits & SIGN_BIT))
}

/// `(m, e)` with `|x| = m 2^e` and `1 <= m < 2`, for a normal `x`.
#[declare_target]
pub fn decompose_normal(x: Float) -> (Float, i32) {
    let significand = from_bits((x.to_bits() & (IMPLICIT_BIT - 1)) | ONE_BITS);
    (significand, (magnitude(x) >> FRACTION_BITS) as i32 - BIAS)
}

/// [`decompose_normal`] for any `x`. Zero and infinity count as powers of two just out of range.
#[declare_target]
pub fn decompose(x: Float) -> (Float, i32) {
    let shift = (magnitude(x).leading_zeros() as i32 - EXPONENT_BITS).max(0);
    let (significand, exponent) = decompose_normal(from_bits(magnitude(x) << shift));
    (significand, exponent - shift)
}

/// `m` in units of the last place, for `1 <= m <= 2`. Just outside that range it stays close.
#[declare_target]
pub fn to_units(m: Float) -> Word {
    m.to_bits().wrapping_sub(ONE_BITS - IMPLICIT_BIT)
}

/// `2^exponent`, which must be normal.
#[declare_target]
pub fn power_of_two(exponent: i32) -> Float {
    from_bits(((exponent + BIAS) as Word) << FRACTION_BITS)
}

/// `x 2^exponent`, for up to twice the normal range of exponents.
#[declare_target]
pub fn scale(x: Float, exponent: i32) -> Float {
    let half = exponent >> 1;
    x * power_of_two(half) * power_of_two(exponent - half)
}

/// The integer nearest to `x`, as a float and in two's complement, for `|x| < 2^(PRECISION - 2)`.
///
/// Adding `SHIFTER` rounds the fraction away, which costs less than a saturating `as`.
#[declare_target]
pub fn nearest_integer(x: Float) -> (Float, Word) {
    let shifted = x + SHIFTER;
    (shifted - SHIFTER, shifted.to_bits().wrapping_sub(SHIFTER.to_bits()))
}

/// The integer `k` nearest to `x`, and the bits of `2^k`, which wrap if that is not normal.
///
/// For a huge, infinite or NaN `x`, `k` is about `x`.
#[declare_target]
pub fn nearest_power(x: Float) -> (Float, Word) {
    const BIASED_SHIFTER: Float = SHIFTER + BIAS as Float;
    let shifted = x + BIASED_SHIFTER;
    (shifted - BIASED_SHIFTER, shifted.to_bits() << FRACTION_BITS)
}

/// The high and low words of `a * b`.
#[declare_target]
pub fn wide_product(a: Word, b: Word) -> (Word, Word) {
    let (low, high) = a.carrying_mul(b, 0);
    (high, low)
}
