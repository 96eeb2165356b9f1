//! Sine, cosine and tangent.

use super::SHIFTER;
use super::constants::{PI_PART_1, PI_PART_2, PI_PART_3};
use super::polynomials::{cos_tail, sin_tail, tan_tail, wide_sin_tail};
use omp_macros::declare_target;
use std::f32::consts::{FRAC_1_PI, FRAC_2_PI};

const SIGN_BIT: u32 = 1 << 31;

/// The sine of `x` radians.
#[declare_target]
#[inline(always)]
pub fn sin(x: f32) -> f32 {
    let shifted = x.mul_add(FRAC_1_PI, SHIFTER);
    wide_sin(subtract_turns(x, shifted - SHIFTER, 1.0), shifted)
}

/// The cosine of `x` radians.
#[declare_target]
#[inline(always)]
pub fn cos(x: f32) -> f32 {
    // cos(x) = sin(x + π/2).
    let shifted = x.mul_add(FRAC_1_PI, 0.5) + SHIFTER;
    wide_sin(subtract_turns(x, shifted - SHIFTER - 0.5, 1.0), shifted)
}

/// The sine and the cosine. Their last bits may differ from those of [`sin`] and [`cos`].
#[declare_target]
#[inline(always)]
pub fn sin_cos(x: f32) -> (f32, f32) {
    let (quadrant, r) = nearest_quadrant(x);
    let z = r * r;
    let (sine, cosine) = (r * z.mul_add(sin_tail(z), 1.0), z.mul_add(cos_tail(z), 1.0));
    let (sine, cosine) = if quadrant & 1 == 0 { (sine, cosine) } else { (cosine, -sine) };
    let sign = (quadrant << 30) & SIGN_BIT;
    (f32::from_bits(sine.to_bits() ^ sign), f32::from_bits(cosine.to_bits() ^ sign))
}

/// The tangent of `x` radians.
#[declare_target]
#[inline(always)]
pub fn tan(x: f32) -> f32 {
    let (quadrant, r) = nearest_quadrant(x);
    let z = r * r;
    let tangent = (r * z).mul_add(tan_tail(z), r);
    let cotangent = -1.0 / tangent;
    if quadrant & 1 == 0 { tangent } else { cotangent }
}

/// `(n, r)` with `x = n π/2 + r`. Only the low bits of `n` count.
#[declare_target]
#[inline(always)]
fn nearest_quadrant(x: f32) -> (u32, f32) {
    let shifted = x.mul_add(FRAC_2_PI, SHIFTER);
    (shifted.to_bits(), subtract_turns(x, shifted - SHIFTER, 0.5))
}

/// `x - count unit π`, for a constant `unit` that is a power of two.
#[declare_target]
#[inline(always)]
fn subtract_turns(x: f32, count: f32, unit: f32) -> f32 {
    let r = count.mul_add(-unit * PI_PART_1, x);
    let r = count.mul_add(-unit * PI_PART_2, r);
    count.mul_add(-unit * PI_PART_3, r)
}

/// `sin(r + n π)`, for `|r|` up to about π/2, with `n` in the low bits of `shifted`.
#[declare_target]
#[inline(always)]
fn wide_sin(r: f32, shifted: f32) -> f32 {
    let z = r * r;
    f32::from_bits(r.to_bits() ^ (shifted.to_bits() << 31)) * z.mul_add(wide_sin_tail(z), 1.0)
}
