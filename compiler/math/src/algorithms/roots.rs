//! The cube root and the hypotenuse.

use super::constants::{INVERSE_CBRT_2, INVERSE_CBRT_4, THIRD_HIGH};
use super::encoding::{
    BIAS, INFINITY, IS_DOUBLE, decompose, is_ordinary, magnitude, power_of_two, scale,
};
use super::format::{Float, PRECISION};
use super::pair;
use super::polynomials::inverse_cbrt;
use omp_macros::declare_target;

/// The cube root.
#[declare_target]
pub fn cbrt(x: Float) -> Float {
    if !is_ordinary(x) {
        return x;
    }
    let (m, exponent) = decompose(x);
    let biased = (exponent + 3 * BIAS) as u32;
    let (cube, factor) = match biased % 3 {
        0 => (m, 1.0),
        1 => (2.0 * m, INVERSE_CBRT_2),
        _ => (4.0 * m, INVERSE_CBRT_4),
    };
    // Newton's method needs no division for the inverse root.
    let mut inverse = inverse_cbrt(m - 1.0) * factor;
    if IS_DOUBLE {
        inverse += THIRD_HIGH * inverse * (1.0 - cube * inverse * inverse * inverse);
    }
    let slope = inverse * inverse;
    let root = cube * slope;
    let square = pair::product(root, root);
    let (high, low) = pair::product(square.0, root);
    let residual = cube - high - (low + square.1 * root);
    let root = root + residual * (THIRD_HIGH * slope);
    (root * power_of_two((biased / 3) as i32 - BIAS)).copysign(x)
}

/// `√(x² + y²)`, with no overflow or underflow on the way.
#[declare_target]
pub fn hypot(x: Float, y: Float) -> Float {
    if x.is_infinite() || y.is_infinite() {
        return INFINITY;
    }
    let (small, large) = if magnitude(x) < magnitude(y) { (x, y) } else { (y, x) };
    if large.is_nan() || magnitude(small) == 0 {
        return large.abs();
    }
    let (long, exponent) = decompose(large);
    let (short, short_exponent) = decompose(small);
    let short = short * power_of_two((short_exponent - exponent).max(-PRECISION));
    let square = pair::add(pair::product(long, long), pair::product(short, short));
    scale(pair::round(pair::square_root(square)), exponent)
}
