//! The CUDA back end of omp-offload.
//!
//! Kernels are printed as PTX text, which the NVIDIA driver compiles for the installed GPU. The
//! driver is loaded when devices are first listed. Nothing needs the CUDA toolkit.
//!
//! It requires a driver for CUDA 11.0 or later, and a GPU of compute capability 5.0 or later.

mod adapter;
mod arch;
mod context;
mod driver;
mod module;
mod ptx;
mod queue;
mod stream;

#[doc(hidden)]
pub use arch::spellings;

use arch::Arch;
use omp_backend::{Adapter, Backend, Image, Result};
use omp_ir::{Capabilities, Kernel};

/// NVIDIA GPUs, through the CUDA driver API. Its architectures are `sm_50` and up.
#[derive(Clone, Copy, Debug)]
pub struct Cuda;

impl Backend for Cuda {
    fn name(&self) -> &'static str {
        "cuda"
    }

    fn adapters(&self) -> Result<Vec<Box<dyn Adapter>>> {
        adapter::find_all()
    }

    fn architecture(&self, arch: &str) -> Option<Result<Capabilities>> {
        arch.starts_with("sm").then(|| Arch::parse(arch).map(Arch::capabilities))
    }

    fn compile(&self, kernel: &Kernel, arch: &str) -> Result<Image> {
        let text = ptx::emit(kernel, Arch::parse(arch)?)?;
        Ok(Image { arch: arch.into(), extension: "ptx", bytes: text.into_bytes() })
    }
}
