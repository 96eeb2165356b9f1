//! The exact remainder of a division.

use super::encoding::{
    EPSILON, FRACTION_BITS, NAN, decompose, magnitude, nearest_integer, power_of_two, scale,
    to_units,
};
use super::format::{Float, PRECISION, SignedWord, Word};
use omp_macros::declare_target;

/// The quotient bits per step of long division: the most that a float estimates to within 1/4.
const DIGIT_BITS: i32 = PRECISION - 3;

/// `x % y`: exact, with the sign of `x`. Its loop runs at most 14 (`f32`) or 42 (`f64`) times.
#[declare_target]
pub fn remainder(x: Float, y: Float) -> Float {
    if !x.is_finite() || y.is_nan() || magnitude(y) == 0 {
        return NAN;
    }
    if magnitude(x) < magnitude(y) {
        return x;
    }
    let (dividend, x_exponent) = decompose(x);
    let (divisor, y_exponent) = decompose(y);
    let modulus = to_units(divisor);
    let reciprocal = EPSILON / divisor;

    // Long division. `rest` stays within ± the modulus, so wrapping arithmetic gives it exactly.
    let mut rest = to_units(dividend).wrapping_sub(modulus) as SignedWord;
    let mut gap = x_exponent - y_exponent;
    while gap > 0 {
        let step = gap.min(DIGIT_BITS);
        let (_, digit) = nearest_integer(rest as Float * reciprocal * power_of_two(step));
        rest = ((rest as Word) << step).wrapping_sub(digit.wrapping_mul(modulus)) as SignedWord;
        gap -= step;
    }
    if rest < 0 {
        rest += modulus as SignedWord;
    }
    scale(rest as Float, y_exponent - FRACTION_BITS).copysign(x)
}
