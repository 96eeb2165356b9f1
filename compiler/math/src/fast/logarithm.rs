//! Logarithms, as `k log(2) + log(1 + f)` with `1 + f` from √½ to √2.

use super::FRACTION_BITS;
use super::polynomials::{ln_ratio, log2_ratio, log10_ratio};
use omp_macros::declare_target;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG10_2};

/// The natural logarithm.
#[declare_target]
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    let (k, f) = reduce(x);
    k.mul_add(LN_2, f * ln_ratio(f))
}

/// The logarithm to base 2.
#[declare_target]
#[inline(always)]
pub fn log2(x: f32) -> f32 {
    let (k, f) = reduce(x);
    f.mul_add(log2_ratio(f), k)
}

/// The logarithm to base 10.
#[declare_target]
#[inline(always)]
pub fn log10(x: f32) -> f32 {
    let (k, f) = reduce(x);
    k.mul_add(LOG10_2, f * log10_ratio(f))
}

/// `(k, f)` with `x = 2^k (1 + f)`. Where `ln(x)` is infinite or NaN, `k` is that value.
#[declare_target]
#[inline(always)]
fn reduce(x: f32) -> (f32, f32) {
    const LEAST: u32 = FRAC_1_SQRT_2.to_bits();
    const SCALE: f32 = 1.0 / f32::EPSILON;
    const SCALED_LEAST: u32 = (FRAC_1_SQRT_2 * SCALE).to_bits();
    let (normal, least) =
        if x < f32::MIN_POSITIVE { (x * SCALE, SCALED_LEAST) } else { (x, LEAST) };
    let offset = normal.to_bits().wrapping_sub(least);
    let f = f32::from_bits((offset & ((1 << FRACTION_BITS) - 1)) + LEAST) - 1.0;

    let k = (offset as i32 >> FRACTION_BITS) as f32;
    let positive = if x < f32::INFINITY { k } else { x };
    let not_positive = if x == 0.0 { f32::NEG_INFINITY } else { f32::NAN };
    (if x > 0.0 { positive } else { not_positive }, f)
}
