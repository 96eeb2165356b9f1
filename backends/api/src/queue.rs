//! The interface of an open device: memory, transfers and kernel launches.

use crate::{Image, Result};
use omp_ir::Kernel;
use std::mem::MaybeUninit;

/// The bytes of host data. A struct's padding is uninitialized, so they are not `u8`.
pub type Bytes = [MaybeUninit<u8>];

/// Copies its second argument to its first, which is as long.
pub type HostCopy = fn(&mut Bytes, &Bytes);

/// The handle of a block of device memory. The queue chooses the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Allocation(pub u64);

/// The handle of a loaded kernel. The queue chooses the number, and never unloads the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Program(pub u64);

/// A position in device memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    /// The allocation that the offset is relative to.
    pub allocation: Allocation,
    /// Bytes from the allocation's start. A kernel's buffer points at element 0 of an array, so it
    /// may lie outside the allocation, even before it, if only part of the array is mapped.
    pub offset: i64,
}

impl Pointer {
    /// This pointer, advanced by `bytes`.
    #[must_use]
    pub fn offset_by(self, bytes: i64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }

    /// The device address, which is meaningful only if [`Queue::allocations_are_addresses`].
    pub fn address(self) -> u64 {
        self.allocation.0.wrapping_add_signed(self.offset)
    }
}

/// The parameters of one kernel launch.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch<'a> {
    /// The kernel.
    pub program: Program,
    /// The number of teams, from 1 to the device's `max_teams`.
    pub teams: u32,
    /// The base of each of the kernel's buffers.
    pub buffers: &'a [Pointer],
    /// The kernel's argument words.
    pub arguments: &'a [u64],
}

/// An open device, shared by all host threads.
///
/// Operations take effect in the order of their calls, and each sees all that the earlier ones
/// wrote. Only `download` and `wait` need to block, and they report the failure of earlier work.
/// Work may not start before one of the two, or `flush`, is called. Ranges may have any alignment
/// and any length but zero.
pub trait Queue: Send + Sync {
    /// Allocates memory with unspecified contents, aligned to 256 bytes. `bytes` is a multiple of
    /// 256. This may be slow, since the runtime pools what it gets.
    fn allocate(&self, bytes: u64) -> Result<Allocation>;

    /// Like [`allocate`](Self::allocate), for memory that `download` reads without the device's
    /// help, if there is such. Kernels reach it slowly, and may use no atomics on it.
    fn allocate_mapped(&self, bytes: u64) -> Result<Allocation> {
        self.allocate(bytes)
    }

    /// Offers a faster way than one thread's for the host's part of a transfer.
    fn set_host_copy(&mut self, _copy: HostCopy) {}

    /// Whether an [`Allocation`]'s number is its device address, and any address in live memory is
    /// accepted as an `Allocation`. Sharing device memory with other libraries needs this.
    fn allocations_are_addresses(&self) -> bool {
        false
    }

    /// Frees memory once earlier operations are done with it.
    ///
    /// # Safety
    /// `allocation` is live, is this queue's, and is not used again.
    unsafe fn free(&self, allocation: Allocation);

    /// Copies from the host. `from` is not read after the call returns.
    ///
    /// # Safety
    /// The device range lies in a live allocation of this queue.
    unsafe fn upload(&self, to: Pointer, from: &Bytes) -> Result<()>;

    /// Copies to the host, and waits for it. After a failure, each byte of `to` is either as it
    /// was or the device's.
    ///
    /// # Safety
    /// The `to.len()` bytes at `from` lie in a live allocation of this queue.
    unsafe fn download(&self, to: &mut Bytes, from: Pointer) -> Result<()>;

    /// Sets `len` bytes to `byte`.
    ///
    /// # Safety
    /// The `len` bytes at `to` lie in a live allocation of this queue.
    unsafe fn fill(&self, to: Pointer, len: u64, byte: u8) -> Result<()>;

    /// Copies within the device.
    ///
    /// # Safety
    /// Both ranges lie in live allocations of this queue, and don't overlap.
    unsafe fn copy(&self, to: Pointer, from: Pointer, len: u64) -> Result<()>;

    /// Compiles a valid kernel that was lowered for this device's capabilities.
    fn compile(&self, kernel: &Kernel) -> Result<Image>;

    /// Adapts to this device an image that [`Backend::compile`](crate::Backend::compile) built
    /// ahead of time from `kernel`. Returns `None` if the image would behave differently from the
    /// result of [`Queue::compile`].
    fn adopt(&self, _kernel: &Kernel, _image: Image) -> Option<Image> {
        None
    }

    /// Loads the image of `kernel`. If the device can't run the image's architecture, the error
    /// names both architectures.
    ///
    /// # Safety
    /// `image` is what this back end compiled from `kernel`.
    unsafe fn load(&self, kernel: &Kernel, image: &Image) -> Result<Program>;

    /// Starts a kernel.
    ///
    /// # Safety
    /// This queue loaded the program, and the numbers of buffers and arguments match the kernel.
    /// With these values the kernel meets all the IR's preconditions, and stays inside live
    /// allocations.
    unsafe fn launch(&self, launch: Dispatch<'_>) -> Result<()>;

    /// Submits all earlier operations without waiting. Only a queue that batches work needs this.
    fn flush(&self) -> Result<()> {
        Ok(())
    }

    /// Waits for all earlier operations.
    fn wait(&self) -> Result<()>;
}
