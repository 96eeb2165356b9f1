//! Sine, cosine and tangent.

use super::angle_reduction::reduce_angle;
use super::constants::TINY;
use super::encoding::{NAN, has_sign};
use super::format::Float;
use super::pair::{self, Pair};
use super::polynomials::{cos_tail, sin_tail};
use omp_macros::declare_target;

/// The sine of `x` radians.
#[declare_target]
pub fn sin(x: Float) -> Float {
    sin_cos(x).0
}

/// The cosine of `x` radians.
#[declare_target]
pub fn cos(x: Float) -> Float {
    sin_cos(x).1
}

/// `(sin(x), cos(x))`, for the cost of one.
#[declare_target]
pub fn sin_cos(x: Float) -> (Float, Float) {
    if !x.is_finite() {
        return (NAN, NAN);
    }
    let (quadrant, r) = reduce_angle(x.abs());
    let (sine, cosine) = (pair::round(reduced_sin(r)), pair::round(reduced_cos(r)));
    let (sine, cosine) = if quadrant & 1 == 0 { (sine, cosine) } else { (cosine, -sine) };
    let is_opposite = quadrant & 2 != 0;
    (
        if is_opposite != has_sign(x) { -sine } else { sine },
        if is_opposite { -cosine } else { cosine },
    )
}

/// The tangent of `x` radians.
#[declare_target]
pub fn tan(x: Float) -> Float {
    if !x.is_finite() {
        return NAN;
    }
    if x.abs() < TINY {
        return x;
    }
    let (quadrant, r) = reduce_angle(x.abs());
    let (sine, cosine) = (pair::normalize(reduced_sin(r)), pair::normalize(reduced_cos(r)));
    let is_odd = quadrant & 1 != 0;
    let (numerator, denominator) = if is_odd { (cosine, sine) } else { (sine, cosine) };
    let ratio = pair::round(pair::divide(numerator, denominator));
    if is_odd != has_sign(x) { -ratio } else { ratio }
}

#[declare_target]
fn reduced_sin(r: Pair) -> Pair {
    let z = r.0 * r.0;
    (r.0, r.0 * z * sin_tail(z) + r.1 * (1.0 - 0.5 * z))
}

#[declare_target]
fn reduced_cos(r: Pair) -> Pair {
    // Half of r², as an exact part and a small one.
    let upper = pair::upper_half(r.0);
    let rest = 0.5 * (r.0 - upper) * (r.0 + upper) + r.0 * r.1;
    let (high, low) = pair::ordered_sum(1.0, -0.5 * upper * upper);
    let z = r.0 * r.0;
    (high, z * z * cos_tail(z) + (low - rest))
}
