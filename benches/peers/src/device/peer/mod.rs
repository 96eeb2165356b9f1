//! Hand-written kernels, run by direct calls to the driver. They share no code with omp-offload.
//!
//! A driver's failure is a panic.

mod cuda;
mod vulkan;
mod vulkan_device;

use crate::Error;
use omp::{Backend, Device};

/// The threads in a group, in every kernel.
pub const THREADS: usize = 256;

/// The files that the build compiled, by name, or why there are none.
type Embedded = Result<&'static [(&'static str, &'static [u8])], &'static str>;

/// What every kernel takes: the addresses of the result, four inputs and scratch, and then `n`.
pub type Parameters = [u64; 7];

/// A kernel that has been loaded, and the number of groups that run it.
pub type Dispatch = (u64, u32);

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    ToDevice,
    ToHost,
}

/// An open device, with one buffer of pinned host memory.
pub trait Peer {
    fn name(&self) -> &'static str;
    fn compute_units(&self) -> usize;
    fn load(&mut self, kernel: &str) -> u64;

    /// Gives the address of new device memory.
    fn allocate(&mut self, bytes: usize) -> u64;
    /// Frees all that `allocate` gave.
    fn free_all(&mut self);
    /// The start of the pinned buffer, which grows if it must.
    fn pinned(&mut self, bytes: usize) -> &mut [u8];

    /// Copies between the start of the pinned buffer and an allocation, and waits.
    ///
    /// # Safety
    /// Both have at least `bytes`.
    unsafe fn copy(&mut self, direction: Direction, allocation: u64, bytes: usize);

    /// Runs the kernels in turn, brings `bytes` of the result to the pinned buffer, and waits.
    ///
    /// # Safety
    /// The kernels stay within their allocations, and `bytes` is as for `copy`.
    unsafe fn run(&mut self, dispatches: &[Dispatch], parameters: &Parameters, bytes: usize);
}

/// The peer on the same hardware as `device`, through the same driver.
pub fn open(device: Device) -> Result<Box<dyn Peer>, Error> {
    let opened: Result<Box<dyn Peer>, _> = match device.backend() {
        Backend::Vulkan => {
            vulkan::Glsl::open(device.name(), device.is_software()).map(|peer| Box::new(peer) as _)
        }
        Backend::Cuda => cuda::Cuda::open(device.name()).map(|peer| Box::new(peer) as _),
        _ => Err("there are kernels for vulkan and cuda only"),
    };
    opened.map_err(|cause| Error::Peer { peer: "hand-written".into(), cause: cause.into() })
}
