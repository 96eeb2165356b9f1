//! The host's vector code for a loop. `cache` lowers and compiles it, `launch` binds it to one
//! launch's numbers and arrays, `reuse` keeps that for the next, `tally` reads its overflow checks,
//! and `keep` writes it out under `OMP_KEEP`. `preview` describes it to `cargo omp`.

mod cache;
mod keep;
mod launch;
mod preview;
mod reuse;
mod tally;

pub use cache::VectorCache;
pub use launch::VectorLaunch;
pub use preview::preview;
pub use reuse::VectorLease;

/// Why a loop has no vector code.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("OMP_SIMD is off, or the CPU has no AVX2")]
    NoInstructions,
    #[error("{0} has no vector code yet")]
    Construct(&'static str),
    #[error("{0}")]
    Dependence(omp_lower::SerialDependence),
    #[error("{0}")]
    Lowering(crate::error::Error),
    #[error("{0}")]
    Compiling(omp_vector::Error),
    #[error("the system doesn't let new code run: {0}")]
    NotExecutable(std::io::ErrorKind),
}
