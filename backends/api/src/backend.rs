//! The traits through which the runtime finds devices, and compiles kernels ahead of time.

use crate::{Queue, Result};
use omp_ir::{Capabilities, Kernel};

/// A driver API through which devices are reached, such as Vulkan.
///
/// No method panics or prints, whatever state the machine's drivers are in.
pub trait Backend: Sync {
    /// The back end's name in `OMP_DEFAULT_DEVICE`, such as `vulkan`.
    fn name(&self) -> &'static str;

    /// The usable devices, in the driver's order, without creating a context on any.
    ///
    /// The list is never empty: having none is an [`Unavailable`](crate::Error::Unavailable) that
    /// says why.
    fn adapters(&self) -> Result<Vec<Box<dyn Adapter>>>;

    /// The capabilities of the lower-case architecture `arch`, or `None` if the name belongs to
    /// another back end. A name that has this back end's form but is not valid is an error.
    fn architecture(&self, arch: &str) -> Option<Result<Capabilities>>;

    /// Compiles `kernel`, which was lowered for `arch`, with no device or driver.
    fn compile(&self, kernel: &Kernel, arch: &str) -> Result<Image>;
}

/// A device that has not been opened.
pub trait Adapter: Send + Sync {
    /// The device's name, limits and capabilities.
    fn info(&self) -> &DeviceInfo;

    /// Identifies the physical GPU. The runtime asks only the back ends whose drivers ignore
    /// `CUDA_VISIBLE_DEVICES` and its like, in order to apply those variables itself.
    fn location(&self) -> Location {
        Location::default()
    }

    /// Creates the device's context and queue.
    fn open(&self) -> Result<Box<dyn Queue>>;
}

/// The identity of a physical GPU in its machine, as far as the driver reports it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// The PCI domain, bus, device and function.
    pub pci_address: Option<[u32; 4]>,
    /// The GPU's UUID, with the first byte most significant.
    pub uuid: Option<u128>,
}

/// The description of a device.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// The driver's name for the device.
    pub name: String,
    /// The device's maker.
    pub vendor: Vendor,
    /// Whether the device is a discrete GPU, an integrated one, or software.
    pub kind: DeviceKind,
    /// The architecture as `OMP_OFFLOAD_ARCH` spells it: `spirv`, `sm_90`, `gfx942:xnack+`.
    pub arch: String,
    /// The size of the device's memory in bytes.
    pub memory: u64,
    /// The bytes of the largest single allocation.
    pub max_allocation: u64,
    /// The number of multiprocessors or compute units, estimated if the driver doesn't say.
    pub compute_units: u32,
    /// The most teams in one launch, at any team size.
    pub max_teams: u32,
    /// The IR features that the device supports. Lowering replaces the rest.
    pub capabilities: Capabilities,
}

/// The maker of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Vendor {
    Nvidia,
    Amd,
    Intel,
    Apple,
    Other,
}

/// The class of a device. The variants are ordered from most to least preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A driver that runs on the CPU.
    Software,
}

/// A kernel's code for one architecture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// The architecture that the code was compiled for.
    pub arch: String,
    /// The usual extension of such files: `spv`, `ptx` or `co`.
    pub extension: &'static str,
    /// The code. It exports the kernel under the kernel's name.
    pub bytes: Vec<u8>,
}
