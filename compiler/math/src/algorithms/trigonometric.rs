//! Sine, cosine and tangent.

use super::angle_reduction::reduce_angle;
use super::encoding::flip_sign;
use super::format::{Float, WIDTH, Word};
use super::pair;
use super::polynomials::{cos_or_sin_tail, cos_tail, sin_tail, tan_tail};
use omp_macros::declare_target;

/// The sine of `x` radians.
#[declare_target]
pub fn sin(x: Float) -> Float {
    let (quadrant, r) = reduce_angle(x.abs());
    flip_sign(cos_or_sin(quadrant & 1 != 0, r.0 + r.1), sine_sign(quadrant) ^ x.to_bits())
}

/// The cosine of `x` radians.
#[declare_target]
pub fn cos(x: Float) -> Float {
    let (quadrant, r) = reduce_angle(x.abs());
    flip_sign(cos_or_sin(quadrant & 1 == 0, r.0 + r.1), sine_sign(quadrant.wrapping_add(1)))
}

/// `(sin(x), cos(x))`, for little more than the cost of one.
#[declare_target]
pub fn sin_cos(x: Float) -> (Float, Float) {
    let (quadrant, (high, low)) = reduce_angle(x.abs());
    let r = high + low;
    let z = r * r;
    let (sine, cosine) = (r + r * z * sin_tail(z), 1.0 + z * cos_tail(z));
    let (sine, cosine) = if quadrant & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
    (
        flip_sign(sine, sine_sign(quadrant) ^ x.to_bits()),
        flip_sign(cosine, sine_sign(quadrant.wrapping_add(1))),
    )
}

/// The tangent of `x` radians.
#[declare_target]
pub fn tan(x: Float) -> Float {
    let (quadrant, r) = reduce_angle(x.abs());
    let (r, low) = pair::normalize(r);
    let z = r * r;
    let tangent = r + (low + z * (low + r * tan_tail(z)));
    let cotangent = -1.0 / tangent;
    flip_sign(if quadrant & 1 == 0 { tangent } else { cotangent }, x.to_bits())
}

#[declare_target]
fn cos_or_sin(is_cos: bool, r: Float) -> Float {
    let (lead, z) = (if is_cos { 1.0 } else { r }, r * r);
    lead + lead * z * cos_or_sin_tail(is_cos, z)
}

/// A word whose top bit is set in the two quadrants where the sine is negated.
#[declare_target]
fn sine_sign(quadrant: Word) -> Word {
    quadrant << (WIDTH - 2)
}
