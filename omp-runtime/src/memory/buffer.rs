//! Owned device memory, with checked transfers.

use super::Pool;
use crate::error::Result;
use omp_backend::{Allocation, Bytes, Pointer};
use std::ops::Range;

/// Device memory that goes back to its pool when dropped. The queue runs its work in order, so
/// that is safe while work on the memory is still under way.
///
/// Offsets count bytes from the buffer's start. Transfers add nothing to a device's stats.
pub(crate) struct DeviceBuffer {
    pub(super) pool: &'static Pool,
    pub(super) allocation: Allocation,
    /// The buffer's byte range within the allocation.
    pub(super) range: Range<usize>,
    /// Whether the memory came from the pool, and not from another library.
    pub(super) is_pooled: bool,
}

impl DeviceBuffer {
    /// Wraps device memory that another library owns. Dropping the buffer doesn't free it.
    ///
    /// # Safety
    /// The pool's queue has `allocations_are_addresses`, and the `len` bytes at `address` stay
    /// allocated while the buffer is used.
    pub(crate) unsafe fn foreign(pool: &'static Pool, address: usize, len: usize) -> Self {
        Self { pool, allocation: Allocation(address as u64), range: 0..len, is_pooled: false }
    }

    /// The buffer's start, which is aligned to 256 bytes unless the buffer is foreign.
    pub(crate) fn pointer(&self) -> Pointer {
        Pointer { allocation: self.allocation, offset: self.range.start as i64 }
    }

    /// Its bytes, which may be more than were asked for.
    pub(crate) fn len(&self) -> usize {
        self.range.len()
    }

    pub(crate) fn upload(&self, offset: usize, from: &Bytes) -> Result<()> {
        let Some(to) = self.locate(offset, from.len()) else { return Ok(()) };
        // SAFETY: `locate` checked that the range lies in this buffer, which is live.
        Ok(unsafe { self.pool.queue().upload(to, from) }?)
    }

    pub(crate) fn download(&self, offset: usize, to: &mut Bytes) -> Result<()> {
        let Some(from) = self.locate(offset, to.len()) else { return Ok(()) };
        // SAFETY: `locate` checked that the source lies in this buffer, whose memory is live.
        Ok(unsafe { self.pool.queue().download(to, from) }?)
    }

    /// Reads the first `count` words.
    pub(crate) fn download_words(&self, count: usize) -> Result<Vec<u64>> {
        let mut words = vec![0_u64; count];
        let len = size_of_val(&*words);
        // SAFETY: the slice covers exactly `words`, which is borrowed mutably, and any bytes that
        // the device stores make a valid `u64`.
        let bytes = unsafe { std::slice::from_raw_parts_mut(words.as_mut_ptr().cast(), len) };
        self.download(0, bytes).map(|()| words)
    }

    pub(crate) fn fill(&self, offset: usize, len: usize, byte: u8) -> Result<()> {
        let Some(to) = self.locate(offset, len) else { return Ok(()) };
        // SAFETY: `locate` checked that the `len` bytes lie in this buffer, whose memory is live.
        Ok(unsafe { self.pool.queue().fill(to, len as u64, byte) }?)
    }

    /// Copies `bytes` of another buffer of the same device to `offset`.
    pub(crate) fn copy_from(
        &self,
        offset: usize,
        source: &Self,
        bytes: Range<usize>,
    ) -> Result<()> {
        assert!(std::ptr::eq(self.pool, source.pool) && !std::ptr::eq(self, source));
        let places = self.locate(offset, bytes.len()).zip(source.locate(bytes.start, bytes.len()));
        let Some((to, from)) = places else { return Ok(()) };
        // SAFETY: each range lies in a live buffer of this queue, and two buffers never overlap.
        Ok(unsafe { self.pool.queue().copy(to, from, bytes.len() as u64) }?)
    }

    /// The start of a range of this buffer, or `None` for an empty one, which a queue refuses.
    fn locate(&self, offset: usize, len: usize) -> Option<Pointer> {
        assert!(offset <= self.range.len() && len <= self.range.len() - offset);
        (len > 0).then(|| self.pointer().offset_by(offset as i64))
    }
}

impl Drop for DeviceBuffer {
    fn drop(&mut self) {
        if self.is_pooled {
            self.pool.release(self.allocation, self.range.clone());
        }
    }
}
