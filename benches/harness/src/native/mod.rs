//! Peers in C, ISPC or CUDA, which are compiled for this very machine when a benchmark starts.
//!
//! A [`Build`] compiles sources and loads them as a [`Library`]. CUDA becomes a [`cubin`].

mod build;
mod library;

pub use build::{Build, cubin};
pub use library::Library;

use std::env;

/// A program that compiles a peer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Compiler {
    /// Its name on `PATH`.
    pub program: &'static str,
    /// Where to get it.
    pub origin: &'static str,
}

impl Compiler {
    /// GNU's C compiler.
    pub const GCC: Self = Self { program: "gcc", origin: "Debian's package gcc" };
    /// LLVM's C compiler.
    pub const CLANG: Self =
        Self { program: "clang-22", origin: "Debian's packages clang-22 and libomp-22-dev" };
    /// Intel's compiler for one iteration in each vector lane.
    pub const ISPC: Self = Self { program: "ispc", origin: "conda-forge's package ispc" };
    /// NVIDIA's compiler for its GPUs.
    pub const NVCC: Self = Self { program: "nvcc", origin: "NVIDIA's CUDA toolkit, and g++" };

    /// Whether it is on `PATH`.
    pub fn is_installed(self) -> bool {
        let path = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&path).any(|folder| folder.join(self.program).is_file())
    }
}

/// Whether `OMP_SIMD` limits our loops to AVX2. The peers then get the same limit.
pub fn is_limited_to_avx2() -> bool {
    env::var("OMP_SIMD").is_ok_and(|limit| limit.trim().eq_ignore_ascii_case("avx2"))
}
