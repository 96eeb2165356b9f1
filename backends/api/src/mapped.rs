//! The record of a queue's mapped allocations, for drivers that give them two addresses.

use crate::{Allocation, Bytes, Pointer, Result, lock};
use std::ptr::NonNull;
use std::sync::Mutex;

/// The blocks that [`Queue::allocate_mapped`](crate::Queue::allocate_mapped) has given out. They
/// are few.
#[derive(Default)]
pub struct MappedBlocks(Mutex<Vec<(Allocation, HostAddress)>>);

#[derive(Clone, Copy)]
struct HostAddress(NonNull<u8>);

// SAFETY: pinned memory belongs to no thread.
unsafe impl Send for HostAddress {}

impl MappedBlocks {
    /// Notes that the host reaches `allocation` at `host`.
    pub fn insert(&self, allocation: Allocation, host: NonNull<u8>) {
        lock(&self.0).push((allocation, HostAddress(host)));
    }

    /// Forgets `allocation`, and gives its host address if it was mapped.
    pub fn remove(&self, allocation: Allocation) -> Option<NonNull<u8>> {
        let mut blocks = lock(&self.0);
        let position = blocks.iter().position(|block| block.0 == allocation)?;
        Some(blocks.swap_remove(position).1.0)
    }

    /// If `from` is mapped, calls `wait`, and then copies from there.
    ///
    /// # Safety
    /// The `to.len()` bytes at `from` lie in a live allocation, which the device has stopped
    /// writing once `wait` succeeds.
    pub unsafe fn read(
        &self,
        to: &mut Bytes,
        from: Pointer,
        wait: impl FnOnce() -> Result<()>,
    ) -> Option<Result<()>> {
        let (_, host) = *lock(&self.0).iter().find(|block| block.0 == from.allocation)?;
        // SAFETY: our caller guarantees that the range is live, and at rest after the wait.
        Some(wait().map(|()| unsafe {
            let source = host.0.offset(from.offset as isize).as_ptr();
            to.as_mut_ptr().copy_from_nonoverlapping(source.cast(), to.len());
        }))
    }
}
