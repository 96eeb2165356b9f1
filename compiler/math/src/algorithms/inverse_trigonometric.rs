//! Arcsine, arccosine and arctangent.

use super::constants::{HALF_PI_HIGH, HALF_PI_LOW, HUGE, QUARTER_PI_HIGH, QUARTER_PI_LOW};
use super::encoding::{EPSILON, LEAST_NORMAL, flip_sign, has_sign, is_finite_from};
use super::format::Float;
use super::polynomials::{asin_tail, atan_tail};
use omp_macros::declare_target;

/// If two numbers of like size add up to this or more, their difference is not subnormal.
const LEAST_SUM: Float = 4.0 * LEAST_NORMAL / EPSILON;

/// The arcsine, from -π/2 to π/2.
#[declare_target]
pub fn asin(x: Float) -> Float {
    let a = x.abs();
    let (z, root) = half_angle(a);
    let (quarters, lead, z) = if a > 0.5 { (1.0, -2.0 * root, z) } else { (0.0, a, a * a) };
    let rest = lead * z * asin_tail(z) + quarters * HALF_PI_LOW;
    // Most of π/2 is added last, so that no partial sum has a greater ULP than the result.
    let size = quarters * (HALF_PI_HIGH - 1.25) + lead + rest + quarters * 1.25;
    flip_sign(size, x.to_bits())
}

/// The arccosine, from 0 to π.
#[declare_target]
pub fn acos(x: Float) -> Float {
    let a = x.abs();
    let (z, root) = half_angle(a);
    let (quarters, factor) = if x < 0.0 { (2.0, -2.0) } else { (0.0, 2.0) };
    let (quarters, lead, z) = if a > 0.5 { (quarters, factor * root, z) } else { (1.0, -x, x * x) };
    (quarters * HALF_PI_HIGH + lead) + (lead * z * asin_tail(z) + quarters * HALF_PI_LOW)
}

/// The arctangent, from -π/2 to π/2.
#[declare_target]
pub fn atan(x: Float) -> Float {
    let (octants, slope) = nearest_octant(x.abs(), 1.0);
    flip_sign(arctangent_from(octants, slope), x.to_bits())
}

/// The angle of the point `(x, y)`, from -π to π.
#[declare_target]
pub fn atan2(y: Float, x: Float) -> Float {
    let (mut rise, mut run) = (y.abs(), x.abs());
    let sum = rise + run;
    if !is_finite_from(sum, LEAST_SUM) {
        let factor = if sum < 1.0 { HUGE } else { 0.25 };
        // Two zeros lie on the axis, and two infinities on the diagonal.
        let diagonal = if sum == 0.0 { 0.0 } else { 1.0 };
        (rise, run) = if rise == run { (diagonal, 1.0) } else { (rise * factor, run * factor) };
    }
    let (octants, slope) = nearest_octant(rise, run);
    // On the left, the angle's size is that of `angle - π`.
    let octants = if has_sign(x) { octants - 4.0 } else { octants };
    arctangent_from(octants, slope).copysign(y)
}

/// `sin²(t/2)` and `sin(t/2)`, for `a = cos(t)`. The second is NaN if `a > 1`.
#[declare_target]
fn half_angle(a: Float) -> (Float, Float) {
    let z = 0.5 - 0.5 * a;
    (z, z.sqrt())
}

/// `(n, t)` with `atan(rise / run) = n π/4 + atan(t)` and `|t| <= 1/2`, in the first quadrant.
#[declare_target]
fn nearest_octant(rise: Float, run: Float) -> (Float, Float) {
    // Between the slopes 1/2 and 2, the difference is exact.
    let diagonal = (1.0, rise - run, rise + run);
    let lower = if run > 2.0 * rise { (0.0, rise, run) } else { diagonal };
    let (octants, numerator, denominator) =
        if rise > 2.0 * run { (2.0, -run, rise) } else { lower };
    (octants, numerator / denominator)
}

/// `octants π/4 + atan(t)`, for `|t| <= 1/2` and a whole number of octants up to ±4.
#[declare_target]
fn arctangent_from(octants: Float, t: Float) -> Float {
    let z = t * t;
    octants * QUARTER_PI_HIGH + (t + (t * z * atan_tail(z) + octants * QUARTER_PI_LOW))
}
