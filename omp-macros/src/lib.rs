//! The attributes and derives of omp-offload. Programs use them through the `omp` crate.

#![forbid(unsafe_code)]
#![allow(dead_code)]

mod diagnostics;
mod kernel;
mod marker;
mod profile;
mod std_macro;
