//! The `f32` functions of `fast_math`, for processors that have no instructions for them.
//!
//! They have no branch, so a loop that calls them is vectorized, and they rely on a fused
//! multiply-add. Each is within 4 ULP, and has std's special cases.
//!
//! For the trigonometric functions, that holds up to [`ANGLE_LIMIT`]. Beyond it they lose accuracy,
//! and beyond 10^7 their results mean nothing, and may be of any size.

mod constants;
mod exponential;
mod logarithm;
mod polynomials;
mod trigonometric;

pub use exponential::{exp, exp2};
pub use logarithm::{ln, log2, log10};
pub use trigonometric::{cos, sin, sin_cos, tan};

/// The largest angle, in radians, at which the trigonometric functions keep their accuracy.
pub const ANGLE_LIMIT: f32 = 100_000.0;

/// Adding this rounds a small number to an integer, which is then in the sum's low bits.
const SHIFTER: f32 = 1.5 / f32::EPSILON;
const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
