//! Elementary functions of `f64`, each within 2 ULP.

#[path = "../algorithms/mod.rs"]
mod algorithms;
mod constants;
mod format;
mod ln_series;
mod polynomials;

pub use algorithms::*;
