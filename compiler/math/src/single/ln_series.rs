//! `ln(1 + f) - f` in `f32`, for `1 + f` from √½ to √2. A polynomial is short enough.

use super::polynomials::{ln_tail, short_ln_tail};
use omp_macros::declare_target;

/// Accurate enough to be scaled or combined further.
#[declare_target]
pub fn ln_excess(f: f32) -> f32 {
    f * f * ln_tail(f)
}

/// Just accurate enough for `ln` itself.
#[declare_target]
pub fn rough_ln_excess(f: f32) -> f32 {
    f * f * short_ln_tail(f)
}
