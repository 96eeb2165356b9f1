//! The back ends, and the list of those in this build.

use std::fmt;

pub(crate) type Registration = (Backend, &'static dyn omp_backend::Backend);

/// Among devices that rank alike, those of an earlier back end come first.
#[cfg(not(test))]
pub(crate) static BACKENDS: &[Registration] = &[
    #[cfg(feature = "cuda")]
    (Backend::Cuda, &omp_cuda::Cuda),
    #[cfg(feature = "hip")]
    (Backend::Hip, &omp_hip::Hip),
    #[cfg(feature = "vulkan")]
    (Backend::Vulkan, &omp_vulkan::Vulkan),
    #[cfg(feature = "wgpu")]
    (Backend::Wgpu, &omp_wgpu::Wgpu),
];

/// The driver API behind a [`Device`](crate::Device). It displays as in `OMP_DEFAULT_DEVICE`.
///
/// ```
/// # use omp_runtime as omp;
/// assert_eq!(omp::Device::host().backend(), omp::Backend::Host);
/// assert_eq!(omp::Backend::Cuda.to_string(), "cuda");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Threads on the CPU.
    Host,
    /// A Vulkan driver.
    Vulkan,
    /// NVIDIA's driver.
    Cuda,
    /// AMD's HIP runtime.
    Hip,
    /// Metal, DX12 or Vulkan, through `wgpu`.
    Wgpu,
}

impl Backend {
    pub(crate) const OFFLOAD: [Self; 4] = [Self::Cuda, Self::Hip, Self::Vulkan, Self::Wgpu];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Vulkan => "vulkan",
            Self::Cuda => "cuda",
            Self::Hip => "hip",
            Self::Wgpu => "wgpu",
        }
    }

    /// Whether it is a vendor's own interface to its GPUs.
    pub(super) fn is_native(self) -> bool {
        matches!(self, Self::Cuda | Self::Hip)
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
