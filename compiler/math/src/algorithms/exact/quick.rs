//! Quotients and roots from a true fused multiply-add, each with a proof that it is rounded
//! correctly. The proof fails for about one result in 100,000, and for zeros and extremes.
//!
//! Rounding and flushing never reverse an order, so a strict comparison of a residual with its
//! bound is right even if either has been rounded.

use super::encoding::{EPSILON, INFINITY_BITS, IS_DOUBLE};
use super::format::{Float, from_bits};
use omp_macros::declare_target;

/// `a / b` from an estimate of `1 / b`, and whether it is proven.
#[declare_target]
pub fn quick_quotient(a: Float, b: Float, estimate: Float) -> (Float, bool) {
    let mut reciprocal = estimate;
    if IS_DOUBLE {
        let error = (-b).mul_add(estimate, 1.0);
        reciprocal = estimate.mul_add(error.mul_add(error, error), estimate);
    }
    let rough = a * reciprocal;
    let quotient = (-b).mul_add(rough, a).mul_add(reciprocal, rough);
    let residual = (-b).mul_add(quotient, a);
    (quotient, residual.abs() < least_gap(quotient, 0.5) * b.abs())
}

/// `√x` from estimates of it and of its reciprocal, and whether it is proven.
#[declare_target]
pub fn quick_root(x: Float, estimate: Float, reciprocal: Float) -> (Float, bool) {
    let slope = 0.5 * reciprocal;
    let mut root = estimate;
    for _ in 0..if IS_DOUBLE { 3 } else { 1 } {
        root = (-root).mul_add(root, x).mul_add(slope, root);
    }
    // The midpoints' squares are `root² ± root * gap + gap² / 4`, and the last term can't matter,
    // since the others are multiples of `gap²`.
    (root, (-root).mul_add(root, x).abs() < least_gap(root, 1.0) * root)
}

/// The distance from `x` to its nearer neighbour, times a power of two. It is zero if that is not a
/// normal number.
#[declare_target]
fn least_gap(x: Float, factor: Float) -> Float {
    from_bits((x * ((1.0 - 0.5 * EPSILON) * EPSILON * factor)).to_bits() & INFINITY_BITS)
}
