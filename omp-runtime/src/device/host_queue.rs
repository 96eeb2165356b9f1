//! A queue that keeps its device memory on the host's heap and runs no kernels.
//!
//! It backs the checking device, and the mock GPU of the unit tests.

use omp_backend::{
    Allocation, Bytes, Dispatch, Error, Image, Mutex, Pointer, Program, Queue, Result,
};
use omp_ir::Kernel;
use std::alloc::{self, Layout};
use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::ptr;

const ALIGNMENT: usize = 256;

/// The layout of each live allocation, which is named by its host address. Transfers hold the lock
/// too, since a queue runs its operations one after another.
#[derive(Default)]
pub(crate) struct HostQueue(Mutex<HashMap<Allocation, Layout>>);

fn address(at: Pointer) -> *mut MaybeUninit<u8> {
    ptr::with_exposed_provenance_mut(at.address() as usize)
}

fn no_kernels() -> Error {
    Error::Unsupported("the checking device runs loops as the host does".into())
}

impl HostQueue {
    /// # Safety
    /// Both ranges are live, and nothing but this queue uses the one that is written.
    unsafe fn transfer(
        &self,
        to: *mut MaybeUninit<u8>,
        from: *const MaybeUninit<u8>,
        len: usize,
    ) -> Result<()> {
        let _in_order = self.0.lock();
        // SAFETY: our caller guarantees live ranges, and the lock keeps other transfers out.
        unsafe { to.copy_from(from, len) };
        Ok(())
    }
}

impl Queue for HostQueue {
    fn allocate(&self, bytes: u64) -> Result<Allocation> {
        let no_room = || Error::OutOfMemory { bytes };
        let layout = Layout::from_size_align(bytes.max(1) as usize, ALIGNMENT);
        let layout = layout.map_err(|_| no_room())?;
        // SAFETY: the layout's size is at least one byte.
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
        // SAFETY: `allocate` recorded this layout, and our caller doesn't use the block again.
        unsafe { alloc::dealloc(address(Pointer { allocation, offset: 0 }).cast(), layout) };
    }

    unsafe fn upload(&self, to: Pointer, from: &Bytes) -> Result<()> {
        // SAFETY: our caller guarantees that `to` is live device memory, and `from` is borrowed.
        unsafe { self.transfer(address(to), from.as_ptr(), from.len()) }
    }

    unsafe fn download(&self, to: &mut Bytes, from: Pointer) -> Result<()> {
        // SAFETY: our caller guarantees that `from` is live, and `to` is borrowed exclusively.
        unsafe { self.transfer(to.as_mut_ptr(), address(from), to.len()) }
    }

    unsafe fn fill(&self, to: Pointer, len: u64, byte: u8) -> Result<()> {
        let _in_order = self.0.lock();
        // SAFETY: our caller guarantees a live range, and the lock keeps other transfers out.
        unsafe { address(to).write_bytes(byte, len as usize) };
        Ok(())
    }

    unsafe fn copy(&self, to: Pointer, from: Pointer, len: u64) -> Result<()> {
        // SAFETY: our caller guarantees that both ranges are live device memory.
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
