//! The device math library of omp-offload.
//!
//! - [`single`] and [`double`] have the elementary functions for `f32` and `f64`, under std's
//!   names. Each is within 2 ULP over its whole domain and has the special cases of C99.
//! - [`rounded`] has correctly rounded `/`, `sqrt` and `mul_add`, for devices that lack them.
//! - [`fast`] has the shorter `f32` functions of `fast_math`, for CPUs.
//! - [`describe`] and [`describe_fast`] give them in the form that is inlined into kernels.
//!
//! ```
//! assert_eq!(omp_math::double::log10(1e22), 22.0);
//! assert_eq!(omp_math::single::hypot(3.0, 4.0), 5.0);
//! assert_eq!(omp_math::rounded::divide_f32(1.0, 3.0), 1.0 / 3.0);
//! ```
//!
//! # How it is written
//!
//! Every function is inlined into kernels, so the code is plain: free functions over scalars and
//! tuples, with no `f64` in `single`, and no loop but the one in `remainder`. Outside `fast`, there
//! is no fused multiply-add, and no normal result depends on a subnormal intermediate, which a
//! device may flush.
//!
//! Lanes of a vector run both sides of a branch, so ordinary arguments take one straight path, with
//! as few operations as 2 ULP allow. Rare ones (NaN, infinities, subnormals, huge angles) either
//! come out right on that path, or share one test whose branch patches an intermediate value. A
//! function that has two stages, such as `powf`, may have a test in each.
//!
//! A function whose name starts with `rarely_` is left out of the host's fastest vector code. A group
//! of iterations that needs it starts over in a slower version.
//!
//! Each algorithm is written once, in `algorithms/`. That folder is compiled as a module of both
//! `single` and `double`, which supply the number format, the constants and the polynomials. The
//! last two come from `coefficients.py`.
//!
//! `cargo run --release -p omp-math --example accuracy` measures the errors.

#![forbid(unsafe_code)]
#![allow(clippy::duplicate_mod, reason = "`algorithms` is compiled once for each precision")]

extern crate self as omp;

pub mod double;
pub mod fast;
mod lookup;
pub mod rounded;
pub mod single;

pub use lookup::{describe, describe_fast};

/// The path that `#[declare_target]` expands to, so that this crate can use the macro.
mod __private {
    pub use omp_front as front;
}
