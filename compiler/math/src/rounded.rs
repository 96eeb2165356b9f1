//! Correctly rounded `/`, `sqrt` and `mul_add`, for devices whose instructions are not.
//!
//! In this file alone, `/` and `sqrt` stand for the device's approximate instructions. They need a
//! relative error of at most 2^-21 from about 1 to 4; elsewhere their results are checked. All
//! estimates are made in `f32`, which GPUs do in hardware. In `f64` they call a long routine.

use crate::{double, single};
use omp_macros::declare_target;

/// `a / b`.
#[declare_target]
pub fn divide_f32(a: f32, b: f32) -> f32 {
    let (fixed, dividend, divisor, exponent) = single::exact::division_operands(a, b);
    single::exact::corrected_quotient(fixed, dividend, divisor, exponent, 1.0 / divisor)
}

/// `a / b`.
#[declare_target]
pub fn divide_f64(a: f64, b: f64) -> f64 {
    let (fixed, dividend, divisor, exponent) = double::exact::division_operands(a, b);
    let estimate = (1.0 / divisor as f32) as f64;
    double::exact::corrected_quotient(fixed, dividend, divisor, exponent, estimate)
}

/// The square root of `x`.
#[declare_target]
pub fn sqrt_f32(x: f32) -> f32 {
    let root = single::exact::radicand(x).sqrt();
    single::exact::corrected_root(x, root, 1.0 / root)
}

/// The square root of `x`.
#[declare_target]
pub fn sqrt_f64(x: f64) -> f64 {
    let root = (double::exact::radicand(x) as f32).sqrt();
    double::exact::corrected_root(x, root as f64, (1.0 / root) as f64)
}

/// `a / b`, on a device whose `mul_add` rounds once.
#[declare_target]
pub fn fused_divide_f32(a: f32, b: f32) -> f32 {
    let (quotient, is_proven) = single::exact::quick_quotient(a, b, 1.0 / b);
    if is_proven { quotient } else { divide_f32(a, b) }
}

/// `a / b`, on a device whose `mul_add` rounds once.
#[declare_target]
pub fn fused_divide_f64(a: f64, b: f64) -> f64 {
    let (quotient, is_proven) = double::exact::quick_quotient(a, b, (1.0 / b as f32) as f64);
    if is_proven { quotient } else { divide_f64(a, b) }
}

/// The square root of `x`, on a device whose `mul_add` rounds once.
#[declare_target]
pub fn fused_sqrt_f32(x: f32) -> f32 {
    let estimate = x.sqrt();
    let (root, is_proven) = single::exact::quick_root(x, estimate, 1.0 / estimate);
    if is_proven { root } else { sqrt_f32(x) }
}

/// The square root of `x`, on a device whose `mul_add` rounds once.
#[declare_target]
pub fn fused_sqrt_f64(x: f64) -> f64 {
    let estimate = (x as f32).sqrt();
    let (root, is_proven) = double::exact::quick_root(x, estimate as f64, (1.0 / estimate) as f64);
    if is_proven { root } else { sqrt_f64(x) }
}

/// `a * b + c`, rounded once.
#[declare_target]
pub fn mul_add_f32(a: f32, b: f32, c: f32) -> f32 {
    single::exact::fused_multiply_add(a, b, c)
}

/// `a * b + c`, rounded once.
#[declare_target]
pub fn mul_add_f64(a: f64, b: f64, c: f64) -> f64 {
    double::exact::fused_multiply_add(a, b, c)
}
