//! What random kernels have found, each in its smallest form.

mod numbers;
mod panics;
