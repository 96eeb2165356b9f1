//! Arcsine, arccosine and arctangent.

use super::constants::{HALF_PI_HIGH, HALF_PI_LOW, HUGE, SQRT_2, TINY};
use super::encoding::{NAN, decompose, has_sign, magnitude, power_of_two, scale};
use super::format::{Float, PRECISION};
use super::pair::{self, Pair};
use super::polynomials::{asin_tail, atan_tail};
use omp_macros::declare_target;

const TAN_EIGHTH_PI: Float = SQRT_2 - 1.0;

/// The arcsine, from -π/2 to π/2.
#[declare_target]
pub fn asin(x: Float) -> Float {
    if x.is_nan() || x.abs() > 1.0 {
        return NAN;
    }
    let (quarters, angle) = arcsine(x.abs());
    add_quarter_turns(quarters, angle).copysign(x)
}

/// The arccosine, from 0 to π.
#[declare_target]
pub fn acos(x: Float) -> Float {
    if x.is_nan() || x.abs() > 1.0 {
        return NAN;
    }
    let (quarters, angle) = arcsine(x.abs());
    let sign = if has_sign(x) { 1.0 } else { -1.0 };
    add_quarter_turns(1.0 + sign * quarters, pair::times(angle, sign))
}

/// The arctangent, from -π/2 to π/2.
#[declare_target]
pub fn atan(x: Float) -> Float {
    let a = x.abs();
    if x.is_nan() || a < TINY {
        return x;
    }
    let (rise, run) = if a > 1.0 { (1.0, a.min(HUGE)) } else { (a, 1.0) };
    let (quarters, sign) = if a > 1.0 { (1.0, -1.0) } else { (0.0, 1.0) };
    add_quarter_turns(quarters, pair::times(octant_angle(rise, run), sign)).copysign(x)
}

/// The angle of the point `(x, y)`, from -π to π.
#[declare_target]
pub fn atan2(y: Float, x: Float) -> Float {
    if x.is_nan() || y.is_nan() {
        return NAN;
    }
    let is_steep = magnitude(y) > magnitude(x);
    let (small, large) = if is_steep { (x, y) } else { (y, x) };
    let (rise, rise_exponent) = decompose(small);
    let (run, run_exponent) = decompose(large);
    let is_on_axis = magnitude(small) == 0 || (large.is_infinite() && small.is_finite());

    // A very small angle is proportional to the slope, so it is scaled up here and down at the end.
    let gap = rise_exponent - run_exponent;
    let kept = gap.max(-2 * PRECISION);
    let angle = octant_angle(if is_on_axis { 0.0 } else { rise * power_of_two(kept) }, run);

    let sign = if is_steep == has_sign(x) { 1.0 } else { -1.0 };
    let (quarters, dropped) = if is_steep {
        (1.0, 0)
    } else if has_sign(x) {
        (2.0, 0)
    } else {
        (0.0, gap - kept)
    };
    scale(add_quarter_turns(quarters, pair::times(angle, sign)), dropped).copysign(y)
}

/// `quarters π/2 + angle`, for 0, 1 or 2 quarters.
#[declare_target]
fn add_quarter_turns(quarters: Float, angle: Pair) -> Float {
    pair::round(pair::add(pair::times((HALF_PI_HIGH, HALF_PI_LOW), quarters), angle))
}

/// `asin(x)` as quarter turns and an angle, for `0 <= x <= 1`.
#[declare_target]
fn arcsine(x: Float) -> (Float, Pair) {
    // Above 1/2, asin(x) = π/2 - 2 asin(√((1 - x) / 2)).
    let (quarters, factor, z, r) = if x > 0.5 {
        let z = 0.5 - 0.5 * x;
        (1.0, -2.0, z, pair::normalize(pair::square_root((z, 0.0))))
    } else {
        (0.0, 1.0, x * x, (x, 0.0))
    };
    (quarters, pair::times((r.0, r.0 * z * asin_tail(z) + r.1), factor))
}

/// `atan(rise / run)`, for `0 <= rise <= run`.
#[declare_target]
fn octant_angle(rise: Float, run: Float) -> Pair {
    // Above π/8, measure from the diagonal.
    let turn = if rise > TAN_EIGHTH_PI * run { 1.0 } else { 0.0 };
    let numerator = pair::ordered_sum(-turn * run, rise);
    let denominator = pair::ordered_sum(run, turn * rise);
    let r = pair::divide(numerator, denominator);
    let z = r.0 * r.0;
    let angle = (r.0, r.0 * z * atan_tail(z) + r.1 * (1.0 - z));
    pair::add(pair::times((HALF_PI_HIGH, HALF_PI_LOW), 0.5 * turn), angle)
}
