//! The queue that a forked child gets in place of its parent's, whose driver it must not call.

use omp_backend::{Allocation, Bytes, Dispatch, Error, Image, Pointer, Program, Queue, Result};
use omp_ir::Kernel;

/// Refuses every operation that needs the device, and ignores the rest.
pub(crate) struct SeveredQueue;

fn unreachable_device<T>() -> Result<T> {
    Err(Error::Unavailable(
        "this process was forked from the one that opened the device, so it can't reach the data \
         there; bring that to the host before the fork, as with `update_host`"
            .into(),
    ))
}

impl Queue for SeveredQueue {
    fn allocate(&self, _: u64) -> Result<Allocation> {
        unreachable_device()
    }

    unsafe fn free(&self, _: Allocation) {}

    /// Succeeds without copying, since the child can never read the device's copy.
    unsafe fn upload(&self, _: Pointer, _: &Bytes) -> Result<()> {
        Ok(())
    }

    unsafe fn download(&self, _: &mut Bytes, _: Pointer) -> Result<()> {
        unreachable_device()
    }

    unsafe fn fill(&self, _: Pointer, _: u64, _: u8) -> Result<()> {
        unreachable_device()
    }

    unsafe fn copy(&self, _: Pointer, _: Pointer, _: u64) -> Result<()> {
        unreachable_device()
    }

    fn compile(&self, _: &Kernel) -> Result<Image> {
        unreachable_device()
    }

    unsafe fn load(&self, _: &Kernel, _: &Image) -> Result<Program> {
        unreachable_device()
    }

    unsafe fn launch(&self, _: Dispatch<'_>) -> Result<()> {
        unreachable_device()
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}
