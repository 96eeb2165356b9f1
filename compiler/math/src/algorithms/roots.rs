//! The cube root and the hypotenuse.

use super::constants::{CBRT_2, CBRT_HALF, TINY};
use super::encoding::{
    BIAS, FRACTION_BITS, INFINITY, LEAST_NORMAL, flip_sign, is_finite_from, nearest_power,
};
use super::format::{Float, PRECISION, Word, from_bits};
use super::logarithm::reduce;
use super::polynomials::{inverse_cbrt_tail, rough_cbrt};
use omp_macros::declare_target;

const THIRD: Float = 1.0 / 3.0;
/// The bits to keep of a number, so that its cube is exact.
const UPPER_THIRD: Word = !0 << (PRECISION - PRECISION / 3);
/// In a sum of two squares this large, a subnormal one is negligible.
const LEAST_SUM: Float = LEAST_NORMAL / (TINY * TINY);
/// A power of two that brings a number whose square is out of range to a moderate size.
const RESCALE: Float = Float::from_bits(((BIAS + 3 * BIAS / 4) as Word) << FRACTION_BITS);

/// The cube root.
#[declare_target]
pub fn cbrt(x: Float) -> Float {
    let (k, f) = reduce(x.abs());
    let (thirds, power) = nearest_power(k * THIRD);
    let left = k - 3.0 * thirds;
    let unless_below = if left > 0.0 { (2.0, CBRT_2) } else { (1.0, 1.0) };
    let (factor, its_root) = if left < 0.0 { (0.5, CBRT_HALF) } else { unless_below };
    let cube = (1.0 + f) * factor;

    let rough = from_bits((rough_cbrt(f) * its_root).to_bits() & UPPER_THIRD);
    let shortfall = (cube - rough * rough * rough) / cube;
    let root = rough + rough * shortfall * inverse_cbrt_tail(shortfall);
    let result = flip_sign(root * from_bits(power), x.to_bits());
    if k.abs() < INFINITY { result } else { x }
}

/// `√(x² + y²)`, with no overflow or underflow on the way.
#[declare_target]
pub fn hypot(x: Float, y: Float) -> Float {
    const UP: (Float, Float) = (RESCALE, 1.0 / RESCALE);
    const DOWN: (Float, Float) = (1.0 / RESCALE, RESCALE);
    let (mut sum, mut unit) = (x * x + y * y, 1.0);
    if !is_finite_from(sum, LEAST_SUM) {
        let (factor, inverse) = if sum < 1.0 { UP } else { DOWN };
        let (a, b) = (x * factor, y * factor);
        let (scaled, is_infinite) = (a * a + b * b, x.abs().max(y.abs()) == INFINITY);
        (sum, unit) = (if is_infinite { INFINITY } else { scaled }, inverse);
    }
    sum.sqrt() * unit
}
