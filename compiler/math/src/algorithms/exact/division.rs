//! Correctly rounded division from an approximate reciprocal.

use super::encoding::{
    BIAS, EPSILON, IMPLICIT_BIT, INFINITY_BITS, IS_DOUBLE, NAN_BITS, SIGN_BIT, decompose,
    decompose_normal, is_ordinary, magnitude, nearest_integer, to_units,
};
use super::format::{Float, PRECISION, SignedWord, Word, from_bits};
use super::rounding::round_to_bits;
use omp_macros::declare_target;

/// An exponent that is sure to overflow, and to underflow when negated.
const OUT_OF_RANGE: i32 = 2 * BIAS;

/// Splits `a / b` into the result bits that are already known, two significands and an exponent.
///
/// Zeros, infinities and NaN become exponents out of range, and need no further branch.
#[declare_target]
pub fn division_operands(a: Float, b: Float) -> (Word, Float, Float, i32) {
    let sign = (a.to_bits() ^ b.to_bits()) & SIGN_BIT;
    let (top, bottom) = (magnitude(a), magnitude(b));
    let (least, greatest) = (top.min(bottom), top.max(bottom));
    if least >= IMPLICIT_BIT && greatest < INFINITY_BITS {
        let (dividend, divisor) = (decompose_normal(a), decompose_normal(b));
        (sign, dividend.0, divisor.0, dividend.1 - divisor.1)
    } else if is_ordinary(a) && is_ordinary(b) {
        let (dividend, divisor) = (decompose(a), decompose(b));
        (sign, dividend.0, divisor.0, dividend.1 - divisor.1)
    } else {
        let is_nan = greatest > INFINITY_BITS || top == bottom;
        let exponent = if top > bottom { OUT_OF_RANGE } else { -OUT_OF_RANGE };
        (if is_nan { NAN_BITS } else { sign }, 1.0, 1.0, exponent)
    }
}

/// The correctly rounded quotient, from the results of [`division_operands`] and an estimate of
/// `1 / divisor`.
#[declare_target]
pub fn corrected_quotient(
    fixed: Word,
    dividend: Float,
    divisor: Float,
    exponent: i32,
    estimate: Float,
) -> Float {
    let mut reciprocal = estimate;
    if IS_DOUBLE {
        let error = 1.0 - divisor * estimate;
        reciprocal += estimate * (error + error * error);
    }
    let doublings = (dividend < divisor) as i32;
    let rough = (dividend * reciprocal).to_bits().wrapping_add((doublings as Word) * IMPLICIT_BIT);

    // The quotient with one extra bit. It is close enough for the residual to fit in a word.
    let guess = to_units(from_bits(rough)) << 1;
    let modulus = to_units(divisor);
    let scaled = to_units(dividend) << (PRECISION + doublings);
    let residual = scaled.wrapping_sub(guess.wrapping_mul(modulus));
    let (_, step) = nearest_integer(residual as SignedWord as Float * (reciprocal * EPSILON));

    // The remaining error is under one unit, and its sign gives the sticky bit.
    let left = residual.wrapping_sub(step.wrapping_mul(modulus)) as SignedWord;
    let sticky = ((left > 0) as Word).wrapping_sub((left < 0) as Word);
    let significand = (guess.wrapping_add(step) << 1).wrapping_add(sticky);
    from_bits(fixed | round_to_bits(significand, exponent - doublings))
}
