//! The checking device: the host's threads, with separate storage for mapped data.
//!
//! It has no kernels. A loop's native body runs on staging copies, as when a device falls back.

use crate::device::{Backend, Device, Offload};
use crate::mutex::Mutex;
use omp_backend::{
    Adapter, Allocation, Bytes, DeviceInfo, DeviceKind, Dispatch, Error, Image, Pointer, Program,
    Queue, Result, Vendor,
};
use omp_host::DefaultDevice;
use omp_ir::{Capabilities, Kernel};
use std::alloc::{self, Layout};
use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::ptr;

const ALIGNMENT: usize = 256;
/// The pool keeps a part of this in its cache. Only the allocator limits what can be mapped.
const NOMINAL_MEMORY: u64 = 1 << 30;

/// Makes the device that takes the host's place as the default.
pub(crate) fn checking_device() -> Device {
    let info = DeviceInfo {
        name: "checking device".into(),
        vendor: Vendor::Other,
        kind: DeviceKind::Software,
        arch: "host".into(),
        memory: NOMINAL_MEMORY,
        max_allocation: isize::MAX as u64,
        compute_units: 1,
        max_teams: 1,
        capabilities: Capabilities::FULL,
    };
    Offload::register(Backend::Host, 0, Box::new(Unopened(info)))
}

impl Device {
    pub(crate) fn is_checking(self) -> bool {
        !self.is_host() && self.backend() == Backend::Host
    }
}

/// While it lives, this thread and the workers of its loop are the checking device's.
pub(crate) struct InLoop(DefaultDevice);

/// Stands in the place of the default device, which a loop's workers inherit.
struct Marker;

impl InLoop {
    pub(crate) fn enter() -> Self {
        Self(DefaultDevice::Offload(&Marker).install())
    }
}

impl Drop for InLoop {
    fn drop(&mut self) {
        self.0.install();
    }
}

#[inline]
pub(crate) fn is_in_loop() -> bool {
    matches!(DefaultDevice::get(), DefaultDevice::Offload(it) if it.is::<Marker>())
}

struct Unopened(DeviceInfo);

impl Adapter for Unopened {
    fn info(&self) -> &DeviceInfo {
        &self.0
    }

    fn open(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(Heap::default()))
    }
}

/// An allocation is its address. Transfers hold the lock, since a queue runs its work in order.
#[derive(Default)]
struct Heap(Mutex<HashMap<Allocation, Layout>>);

fn address(at: Pointer) -> *mut MaybeUninit<u8> {
    ptr::with_exposed_provenance_mut(at.allocation.0.wrapping_add_signed(at.offset) as usize)
}

fn no_kernels() -> Error {
    Error::Unsupported("the checking device runs loops as the host does".into())
}

impl Heap {
    /// # Safety
    /// Both ranges are live, and nothing but this queue uses the one that is written.
    unsafe fn transfer(
        &self,
        to: *mut MaybeUninit<u8>,
        from: *const MaybeUninit<u8>,
        len: usize,
    ) -> Result<()> {
        let _in_order = self.0.lock();
        // SAFETY: the caller vouches for the ranges.
        unsafe { to.copy_from(from, len) };
        Ok(())
    }
}

impl Queue for Heap {
    fn allocate(&self, bytes: u64) -> Result<Allocation> {
        let no_room = || Error::OutOfMemory { bytes };
        let layout = Layout::from_size_align(bytes.max(1) as usize, ALIGNMENT);
        let layout = layout.map_err(|_| no_room())?;
        // SAFETY: the size is not zero.
        let start = ptr::NonNull::new(unsafe { alloc::alloc(layout) }).ok_or_else(no_room)?;
        let allocation = Allocation(start.as_ptr().expose_provenance() as u64);
        self.0.lock().insert(allocation, layout);
        Ok(allocation)
    }

    fn allocations_are_addresses(&self) -> bool {
        true
    }

    unsafe fn free(&self, allocation: Allocation) {
        let layout = self.0.lock().remove(&allocation).expect("the allocation is live");
        // SAFETY: it was allocated with this layout, and is not used again.
        unsafe { alloc::dealloc(address(Pointer { allocation, offset: 0 }).cast(), layout) };
    }

    unsafe fn upload(&self, to: Pointer, from: &Bytes) -> Result<()> {
        // SAFETY: the caller vouches for the device's range.
        unsafe { self.transfer(address(to), from.as_ptr(), from.len()) }
    }

    unsafe fn download(&self, to: &mut Bytes, from: Pointer) -> Result<()> {
        // SAFETY: as in `upload`.
        unsafe { self.transfer(to.as_mut_ptr(), address(from), to.len()) }
    }

    unsafe fn fill(&self, to: Pointer, len: u64, byte: u8) -> Result<()> {
        let _in_order = self.0.lock();
        // SAFETY: as in `upload`.
        unsafe { address(to).write_bytes(byte, len as usize) };
        Ok(())
    }

    unsafe fn copy(&self, to: Pointer, from: Pointer, len: u64) -> Result<()> {
        // SAFETY: as in `upload`.
        unsafe { self.transfer(address(to), address(from), len as usize) }
    }

    fn compile(&self, _: &Kernel) -> Result<Image> {
        Err(no_kernels())
    }

    unsafe fn load(&self, _: &Kernel, _: &Image) -> Result<Program> {
        Err(no_kernels())
    }

    unsafe fn launch(&self, _: Dispatch<'_>) -> Result<()> {
        Err(no_kernels())
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}
