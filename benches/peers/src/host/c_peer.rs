//! The C contenders.

use crate::Error;
use omp_harness::native::{Build, Compiler, Library};
use std::ffi::c_void;

/// Each file, with the floating-point freedom that our kernels have.
const SOURCES: [(&str, &str); 4] = [
    (include_str!("c/streams.c"), "-ffp-contract=off"),
    (include_str!("c/dense.c"), "-ffp-contract=off"),
    (include_str!("c/irregular.c"), "-ffp-contract=off"),
    (include_str!("c/black_scholes.c"), "-ffast-math"),
];

/// Takes the outputs, the size and the inputs.
pub type Function = unsafe extern "C" fn(*mut c_void, usize, *const *const c_void);

/// The kernels from one compiler, with its OpenMP runtime.
pub struct CPeer(Library);

impl CPeer {
    pub fn compile_all() -> Result<Vec<Self>, Error> {
        [Compiler::GCC, Compiler::CLANG].into_iter().map(Self::compile).collect()
    }

    fn compile(compiler: Compiler) -> Result<Self, Error> {
        let mut build = Build::new(compiler.program, compiler)?;
        for (source, floats) in SOURCES {
            build.add_c(source, &[floats])?;
        }
        build.load().map(Self)
    }

    pub fn name(&self) -> &str {
        &self.0.peer
    }

    pub fn function(&self, name: &str) -> Result<Function, Error> {
        // SAFETY: every kernel of the sources has this type.
        unsafe { self.0.function(name) }
    }
}
