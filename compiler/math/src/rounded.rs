//! Correctly rounded `/`, `sqrt` and `mul_add`, for devices whose instructions are not.
//!
//! In this file alone, `/` and `sqrt` stand for the device's approximate instructions. They are
//! applied only to numbers from about 1 to 4, and need a relative error of at most 2^-21.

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
    double::exact::corrected_quotient(fixed, dividend, divisor, exponent, 1.0 / divisor)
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
    let root = double::exact::radicand(x).sqrt();
    double::exact::corrected_root(x, root, 1.0 / root)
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
