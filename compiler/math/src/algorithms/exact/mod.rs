//! The building blocks of correctly rounded division, square root and fused multiply-add.
//!
//! Nothing here divides floats or takes a root. Estimates come in as arguments, and exact
//! residuals decide the last bit, so a result doesn't depend on the device's approximations.

mod division;
mod fused;
mod quick;
mod rounding;
mod square_root;
#[cfg(test)]
mod tests;

use super::{encoding, format};

pub use division::{corrected_quotient, division_operands};
pub use fused::fused_multiply_add;
pub use quick::{quick_quotient, quick_root};
pub use square_root::{corrected_root, radicand};
