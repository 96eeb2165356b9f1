//! `ln(1 + f) - f` in `f64`, for `1 + f` from √½ to √2. One division saves a dozen terms.

use super::polynomials::atanh_tail;
use omp_macros::declare_target;

/// Accurate enough to be scaled or combined further.
#[declare_target]
pub fn ln_excess(f: f64) -> f64 {
    // ln(1 + f) = 2 atanh(s), and 2 s = f - s f.
    let s = f / (2.0 + f);
    let z = s * s;
    s * (z * atanh_tail(z) - f)
}

/// The same, since one term less would be too rough for `ln`.
#[declare_target]
pub fn rough_ln_excess(f: f64) -> f64 {
    ln_excess(f)
}
