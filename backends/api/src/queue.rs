//! An open device.

use crate::{Image, Result};
use omp_ir::Kernel;
use std::mem::MaybeUninit;

/// The bytes of host data. A struct's padding is uninitialized, so they are not `u8`.
pub type Bytes = [MaybeUninit<u8>];

/// A block of device memory, under a number that its queue chose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Allocation(pub u64);

/// A loaded kernel, under a number that its queue chose. It lives as long as the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Program(pub u64);

/// A place in device memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    /// The block.
    pub allocation: Allocation,
    /// Bytes from its start. As a kernel's buffer it may lie outside the block, even before it,
    /// when only part of an array is on the device.
    pub offset: i64,
}

impl Pointer {
    /// The place `bytes` further on.
    #[must_use]
    pub fn offset_by(self, bytes: i64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }

    /// Its device address, on a queue whose [allocations are those](Queue::allocations_are_addresses).
    pub fn address(self) -> u64 {
        self.allocation.0.wrapping_add_signed(self.offset)
    }
}

/// One run of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch<'a> {
    /// The kernel.
    pub program: Program,
    /// From 1 to the device's `max_teams`.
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

    /// Whether an [`Allocation`] is its address on the device, and any address in live memory may
    /// stand as one. Only then can other code share the device's memory.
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
    /// As for `upload`.
    unsafe fn download(&self, to: &mut Bytes, from: Pointer) -> Result<()>;

    /// Sets `len` bytes to `byte`.
    ///
    /// # Safety
    /// As for `upload`.
    unsafe fn fill(&self, to: Pointer, len: u64, byte: u8) -> Result<()>;

    /// Copies within the device.
    ///
    /// # Safety
    /// As for `upload`, and the ranges don't overlap.
    unsafe fn copy(&self, to: Pointer, from: Pointer, len: u64) -> Result<()>;

    /// Compiles a valid kernel that was lowered for this device's capabilities.
    fn compile(&self, kernel: &Kernel) -> Result<Image>;

    /// Fits to this device an image that [`Backend::compile`](crate::Backend::compile) made of
    /// `kernel`. It gives `None` if that would not do what the device's own code does.
    fn adopt(&self, _kernel: &Kernel, _image: Image) -> Option<Image> {
        None
    }

    /// Loads the image of `kernel`. One for an architecture that this device can't run is refused,
    /// with both names.
    ///
    /// # Safety
    /// `image` is what this back end compiled from `kernel`.
    unsafe fn load(&self, kernel: &Kernel, image: &Image) -> Result<Program>;

    /// Starts a kernel.
    ///
    /// # Safety
    /// The program is this queue's, the counts of buffers and arguments are the kernel's, and with
    /// them the kernel meets all that the IR needs, staying inside live allocations.
    unsafe fn launch(&self, launch: Dispatch<'_>) -> Result<()>;

    /// Has all earlier operations get under way. Only a queue that holds work back needs to act.
    fn flush(&self) -> Result<()> {
        Ok(())
    }

    /// Waits for all earlier operations.
    fn wait(&self) -> Result<()>;
}
