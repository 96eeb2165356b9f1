//! The correctly rounded square root from an approximate one.

use super::encoding::{
    BIAS, EPSILON, FRACTION_BITS, IS_DOUBLE, NAN, decompose, has_sign, is_ordinary, magnitude,
    nearest_integer, to_units,
};
use super::format::{Float, SignedWord, Word, from_bits};
use omp_macros::declare_target;

/// `|x|` scaled by a power of four into the range from 1 to 4.
#[declare_target]
pub fn radicand(x: Float) -> Float {
    let (m, exponent) = decompose(x);
    if exponent & 1 == 0 { m } else { m + m }
}

/// `√x`, from an estimate of the root of [`radicand`] and an estimate of its reciprocal.
#[declare_target]
pub fn corrected_root(x: Float, estimate: Float, reciprocal: Float) -> Float {
    let slope = 0.5 * reciprocal;
    let mut root = estimate;
    if IS_DOUBLE {
        let square = radicand(x);
        root += (square - root * root) * slope;
        root += (square - root * root) * slope;
    }
    let (m, exponent) = decompose(x);
    let square = to_units(m) << (FRACTION_BITS + (exponent & 1));
    let guess = to_units(root);
    let (_, step) = nearest_integer(residual(square, guess) as Float * (slope * EPSILON));

    // The remaining error is under one unit. The midpoints around n are the roots of n² ± n + 1/4.
    let near = guess.wrapping_add(step);
    let left = residual(square, near);
    let nearest =
        near + (left > near as SignedWord) as Word - (-left >= near as SignedWord) as Word;

    if is_ordinary(x) && !has_sign(x) {
        from_bits(((((exponent >> 1) + BIAS - 1) as Word) << FRACTION_BITS) + nearest)
    } else if has_sign(x) && magnitude(x) != 0 {
        NAN
    } else {
        x
    }
}

/// `square - root²`, which fits in a word although neither term does.
#[declare_target]
fn residual(square: Word, root: Word) -> SignedWord {
    square.wrapping_sub(root.wrapping_mul(root)) as SignedWord
}
