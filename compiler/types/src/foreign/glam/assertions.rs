//! Finds whether glam was built with its assertions, which no constant of its tells.
//!
//! A call that fails one would print a panic, or abort. So the probe passes its assertion, which
//! squares a tiny component, and then asks the processor whether a result was inexact.

use glam::Vec2;
use std::ffi::c_int;
use std::hint::black_box;

// SAFETY: these are the signatures of C's `fenv.h`. Both only touch this thread's status flags, on
// which Rust code doesn't rely, and ignore the bits that mean no flag.
unsafe extern "C" {
    safe fn feclearexcept(flags: c_int) -> c_int;
    safe fn fetestexcept(flags: c_int) -> c_int;
}

fn is_inexact(compute: fn(Vec2) -> Vec2) -> bool {
    let (compute, almost_x) = black_box((compute, Vec2::new(1.0, 1e-30)));
    feclearexcept(!0);
    black_box(compute(almost_x));
    fetestexcept(!0) != 0
}

/// Whether glam checks its functions' arguments. Without status flags, it is taken to.
pub fn has_assertions() -> bool {
    is_inexact(|normal| black_box(Vec2::ZERO).project_onto_normalized(normal))
        || !is_inexact(|normal| normal * normal)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `scripts/test` also runs this with glam's feature `glam-assert`.
    #[test]
    fn the_probe_agrees_with_a_failing_call() {
        let fails = std::panic::catch_unwind(|| Vec2::ZERO.normalize()).is_err();
        assert_eq!(has_assertions(), fails);
    }
}
