//! The wgpu back end of omp-offload, which reaches Metal and DX12, and Vulkan elsewhere.
//!
//! Kernels become WGSL with naga's extensions. Each of a kernel's buffers is bound as a whole
//! allocation. A feature that an adapter lacks is emulated, or the kernel is refused before it
//! runs.

mod adapter;
mod device;
mod mask;
mod pipeline;
mod platform;
mod probe;
mod queue;
mod recorder;
mod target;
#[cfg(test)]
mod tests;
mod transfers;
mod wgsl;

use omp_backend::{Adapter, Backend, Error, Image, Result};
use omp_ir::{Capabilities, Kernel};
use target::Target;

/// The architecture of every device: wgpu translates WGSL for each platform.
const ARCH: &str = "wgsl";
/// Compiles as for a Mac, to see on any machine what code a Mac gets and which kernels it refuses.
const METAL_ARCH: &str = "wgsl-metal";

/// Reaches devices through the platform's own graphics interface.
#[derive(Clone, Copy, Debug)]
pub struct Wgpu;

impl Backend for Wgpu {
    fn name(&self) -> &'static str {
        "wgpu"
    }

    fn adapters(&self) -> Result<Vec<Box<dyn Adapter>>> {
        let adapters = adapter::enumerate(&mask::Mask::from_environment())?;
        Ok(adapters.into_iter().map(|adapter| Box::new(adapter) as _).collect())
    }

    fn architecture(&self, arch: &str) -> Option<Result<Capabilities>> {
        arch.starts_with(ARCH).then(|| named_target(arch).map(|target| target.capabilities))
    }

    fn compile(&self, kernel: &Kernel, arch: &str) -> Result<Image> {
        wgsl::compile(kernel, &named_target(arch)?)
    }
}

fn named_target(arch: &str) -> Result<Target> {
    match arch {
        ARCH => Ok(Target::PORTABLE),
        METAL_ARCH => Ok(Target::METAL),
        _ => Err(Error::Unsupported(format!(
            "`{arch}` is not a wgpu architecture: write `{ARCH}` or `{METAL_ARCH}`"
        ))),
    }
}
