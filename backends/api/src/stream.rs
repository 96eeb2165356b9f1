//! The driver operations that [`Staging`](crate::Staging) is built on.

use crate::Result;
use std::ptr::NonNull;

/// A driver's in-order stream of work, as far as [`Staging`](crate::Staging) needs it.
///
/// # Safety
/// Each method does what it says here, and work takes effect in the order in which it was started.
pub unsafe trait Stream {
    /// The driver's handle of an event, which marks a position in the stream.
    type Event: Copy;

    /// The size of each of the four pinned buffers, which is enough to hide the cost of a driver
    /// call.
    const BUFFER_BYTES: usize = 8 << 20;

    /// Allocates `bytes` of pinned host memory.
    fn allocate_pinned(&self, bytes: usize) -> Result<NonNull<u8>>;

    /// Frees pinned memory.
    ///
    /// # Safety
    /// `memory` is from `allocate_pinned`, and neither the host nor the stream uses it again.
    unsafe fn free_pinned(&self, memory: NonNull<u8>);

    /// Creates an event.
    fn create_event(&self) -> Result<Self::Event>;

    /// Destroys an event.
    ///
    /// # Safety
    /// `event` is from `create_event`, and has not been destroyed.
    unsafe fn destroy_event(&self, event: Self::Event);

    /// Moves `event` to the end of the work started so far.
    ///
    /// # Safety
    /// `event` is from this stream's `create_event`, and has not been destroyed.
    unsafe fn record(&self, event: Self::Event) -> Result<()>;

    /// Waits for the work before `event`, and reports its failure.
    ///
    /// # Safety
    /// `event` is from this stream's `create_event`, and has not been destroyed.
    unsafe fn wait_for(&self, event: Self::Event) -> Result<()>;

    /// Starts a copy to the device address `to`.
    ///
    /// # Safety
    /// Both ranges are live. `from` is pinned, and stays as it is until the copy is done.
    unsafe fn start_upload(&self, to: u64, from: *const u8, len: usize) -> Result<()>;

    /// Starts a copy from the device address `from`.
    ///
    /// # Safety
    /// Both ranges are live. `to` is pinned, and the host leaves it alone until the copy is done.
    unsafe fn start_download(&self, to: *mut u8, from: u64, len: usize) -> Result<()>;
}
