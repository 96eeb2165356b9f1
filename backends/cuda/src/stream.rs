//! The stream that orders all of a queue's work.

use crate::context::Context;
use crate::driver::call;
use cudarc::driver::sys::{CUevent, CUevent_flags, CUstream, CUstream_flags};
use omp_backend::{Error, Result, Stream};
use std::ptr::{self, NonNull};

pub struct CudaStream {
    pub handle: CUstream,
    pub context: Context,
}

// SAFETY: the driver lets any threads use a stream at once.
unsafe impl Send for CudaStream {}
// SAFETY: as above.
unsafe impl Sync for CudaStream {}

impl CudaStream {
    /// A stream that doesn't wait for other libraries' work on the default stream.
    pub fn new(context: Context) -> Result<Self> {
        let (mut handle, flags) = (ptr::null_mut(), CUstream_flags::CU_STREAM_NON_BLOCKING as u32);
        // SAFETY: the driver writes one handle.
        unsafe { call!(in context, cuStreamCreate(&mut handle, flags))? };
        Ok(Self { handle, context })
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is live.
        Ok(unsafe { call!(in self.context, cuStreamSynchronize(self.handle)) }?)
    }
}

impl Drop for CudaStream {
    fn drop(&mut self) {
        // SAFETY: the stream is live, and is not used again.
        _ = unsafe { call!(in self.context, cuStreamDestroy_v2(self.handle)) };
    }
}

// SAFETY: each method is the driver's function of the same meaning, on one stream.
unsafe impl Stream for CudaStream {
    type Event = CUevent;

    fn allocate_pinned(&self, bytes: usize) -> Result<NonNull<u8>> {
        let mut memory = ptr::null_mut();
        // SAFETY: the driver writes one pointer.
        unsafe { call!(in self.context, cuMemHostAlloc(&mut memory, bytes, 0))? };
        NonNull::new(memory.cast()).ok_or(Error::OutOfMemory { bytes: bytes as u64 })
    }

    unsafe fn free_pinned(&self, memory: NonNull<u8>) {
        // SAFETY: the caller is done with the memory.
        _ = unsafe { call!(in self.context, cuMemFreeHost(memory.as_ptr().cast())) };
    }

    fn create_event(&self) -> Result<CUevent> {
        let (mut event, flags) = (ptr::null_mut(), CUevent_flags::CU_EVENT_DISABLE_TIMING as u32);
        // SAFETY: the driver writes one handle.
        unsafe { call!(in self.context, cuEventCreate(&mut event, flags))? };
        Ok(event)
    }

    unsafe fn destroy_event(&self, event: CUevent) {
        // SAFETY: the caller vouches for the event.
        _ = unsafe { call!(in self.context, cuEventDestroy_v2(event)) };
    }

    unsafe fn record(&self, event: CUevent) -> Result<()> {
        // SAFETY: the caller vouches for the event.
        Ok(unsafe { call!(in self.context, cuEventRecord(event, self.handle)) }?)
    }

    unsafe fn wait_for(&self, event: CUevent) -> Result<()> {
        // SAFETY: the caller vouches for the event.
        Ok(unsafe { call!(in self.context, cuEventSynchronize(event)) }?)
    }

    unsafe fn start_upload(&self, to: u64, from: *const u8, len: usize) -> Result<()> {
        let Self { handle, context } = self;
        // SAFETY: the caller vouches for both ranges.
        Ok(unsafe { call!(in context, cuMemcpyHtoDAsync_v2(to, from.cast(), len, *handle)) }?)
    }

    unsafe fn start_download(&self, to: *mut u8, from: u64, len: usize) -> Result<()> {
        let Self { handle, context } = self;
        // SAFETY: the caller vouches for both ranges.
        Ok(unsafe { call!(in context, cuMemcpyDtoHAsync_v2(to.cast(), from, len, *handle)) }?)
    }
}
