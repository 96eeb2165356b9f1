//! The math algorithms, written once and compiled for the precision of the parent module.

mod angle_reduction;
mod encoding;
pub(crate) mod exact;
mod exponential;
mod hyperbolic;
mod inverse_trigonometric;
mod logarithm;
mod modulo;
mod pair;
mod power;
mod roots;
mod trigonometric;

use super::{constants, format, ln_series, polynomials};

pub use exponential::{exp, exp_m1, exp2};
pub use hyperbolic::{acosh, asinh, atanh, cosh, sinh, tanh};
pub use inverse_trigonometric::{acos, asin, atan, atan2};
pub use logarithm::{ln, ln_1p, log, log2, log10};
pub use modulo::remainder;
pub use power::{powf, powi};
pub use roots::{cbrt, hypot};
pub use trigonometric::{cos, sin, sin_cos, tan};
