//! The computations that both the host and the devices are timed on.
//!
//! Each kernel's file has its inputs and its three Rust contenders. Serial Rust and rayon share the
//! code for a piece of the work.

pub mod black_scholes;
pub mod empty;
mod expected;
pub mod histogram;
mod input;
pub mod mandelbrot;
pub mod matmul;
pub mod nbody;
pub mod scan;
pub mod spmv;
pub mod stencil;
pub mod streams;
pub mod transpose;

pub use expected::Expected;
pub use input::Input;
pub use omp_harness::random;

/// The number that a kernel is built from, and how the table shows it.
pub type Size = (usize, &'static str);

/// The inputs of a computation, and the ways to do it. Each overwrites all of `out`.
///
/// # Safety
/// The C function, given `n` and `inputs`, stays within the inputs and `outputs` elements.
pub unsafe trait Kernel: Sized {
    type Output: Copy + Into<f64> + From<u8>;

    /// The host's: one that is small, one that fits in the caches, and one that doesn't.
    const SIZES: &[Size];
    /// How far results may differ, as a part of the largest.
    const TOLERANCE: f64 = 0.0;

    fn name() -> String;
    fn new(n: usize) -> Self;
    fn outputs(&self) -> usize;
    fn inputs(&self) -> Vec<&dyn Input>;

    fn ours(&self, out: &mut [Self::Output]);
    /// The text of `ours` without its directives.
    fn unmarked(&self, out: &mut [Self::Output]);
    fn serial(&self, out: &mut [Self::Output]);
    fn rayon(&self, out: &mut [Self::Output]);

    /// The name of its C function and of its hand-written device kernels.
    fn symbol() -> String {
        Self::name().to_lowercase().replace([' ', '-'], "_")
    }
}
