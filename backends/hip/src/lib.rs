//! The HIP back end of omp-offload, for AMD GPUs.
//!
//! A kernel is printed as LLVM IR, built into a code object by `libamd_comgr` or else by `clang`,
//! and run through `libamdhip64` 5, 6 or 7. All three are found while the program runs: in
//! `ROCM_PATH` or `HIP_PATH`, else on the system's search paths or in `/opt/rocm*`. No device
//! library is used, so every chip that the installed compiler knows works.

mod compiler;
mod emit;
#[cfg(test)]
mod headers;
mod library;
mod processor;
mod runtime;
mod target_id;

#[doc(hidden)]
pub use target_id::TargetId;

use compiler::{CodeObject, Compiler};
use omp_backend::{Adapter, Backend, Error, Image, Result};
use omp_ir::{Capabilities, Kernel};

/// The back end named `hip`.
///
/// Its architectures are AMD's target IDs, such as `gfx1100` and `gfx942:xnack+`, and their
/// aliases.
///
/// ```
/// use omp_backend::Backend;
/// use omp_hip::Hip;
///
/// assert!(Hip.architecture("hawaii").unwrap()?.f64);
/// assert!(Hip.architecture("gfx1100:xnack+").unwrap().is_err());
/// assert!(Hip.architecture("sm_90").is_none());
/// # Ok::<(), omp_backend::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Hip;

/// The code object version for ahead-of-time builds, because every supported HIP runtime loads it.
const PORTABLE: CodeObject = CodeObject::V4;

impl Backend for Hip {
    fn name(&self) -> &'static str {
        "hip"
    }

    fn adapters(&self) -> Result<Vec<Box<dyn Adapter>>> {
        runtime::adapters()
    }

    fn architecture(&self, arch: &str) -> Option<Result<Capabilities>> {
        TargetId::is_meant(arch).then(|| {
            let target = parse(arch)?;
            if !target.is_listed() {
                Compiler::find(&target, PORTABLE)?;
            }
            Ok(target.capabilities())
        })
    }

    fn compile(&self, kernel: &Kernel, arch: &str) -> Result<Image> {
        Compiler::find(&parse(arch)?, PORTABLE)?.compile(kernel)
    }
}

fn parse(arch: &str) -> Result<TargetId> {
    TargetId::parse(arch)
        .map_err(|error| Error::Unsupported(format!("{arch:?} is not an AMD target ID: {error}")))
}
