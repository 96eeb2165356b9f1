//! Elementary functions of `f64`, each within 2 ULP.

#[path = "../algorithms/mod.rs"]
mod algorithms;
mod constants;
mod format;
mod polynomials;

pub use algorithms::*;
