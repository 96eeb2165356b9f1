//! Exponentials, as `e^r 2^k 2^k` with `|r| <= ln 2`.
//!
//! The two factors reach subnormal and infinite results. Making them equal doubles the range of
//! `r`, which costs less than splitting an exponent would.

use super::constants::{LN_4_HIGH, LN_4_LOW};
use super::polynomials::{exp_tail, exp2_tail};
use super::{FRACTION_BITS, SHIFTER};
use omp_macros::declare_target;
use std::f32::consts::LOG2_E;

/// Leaves the exponent field of `2^k` in the low bits of a sum.
const BIASED_SHIFTER: f32 = SHIFTER + (f32::MAX_EXP - 1) as f32;

/// `e^x`.
#[declare_target]
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let x = at_least(x, -105.0);
    let shifted = x.min(90.0).mul_add(0.5 * LOG2_E, BIASED_SHIFTER);
    let k = shifted - BIASED_SHIFTER;
    let r = k.mul_add(-LN_4_LOW, k.mul_add(-LN_4_HIGH, x));
    scale(r.mul_add(exp_tail(r), 1.0), shifted)
}

/// `2^x`.
#[declare_target]
#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    let x = at_least(x, -152.0);
    let shifted = x.min(130.0).mul_add(0.5, BIASED_SHIFTER);
    let r = (shifted - BIASED_SHIFTER).mul_add(-2.0, x);
    scale(r.mul_add(exp2_tail(r), 1.0), shifted)
}

/// Unlike `max`, this keeps a NaN. Only `k` needs an upper limit, since a huge `r` overflows too.
#[declare_target]
#[inline(always)]
fn at_least(x: f32, least: f32) -> f32 {
    if x < least { least } else { x }
}

#[declare_target]
#[inline(always)]
fn scale(m: f32, shifted: f32) -> f32 {
    let power = f32::from_bits(shifted.to_bits() << FRACTION_BITS);
    m * power * power
}
