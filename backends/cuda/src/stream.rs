//! The stream that orders all of a queue's work.

use crate::context::PrimaryContext;
use crate::driver::call;
use cudarc::driver::sys::{
    CU_MEMHOSTALLOC_DEVICEMAP, CUevent, CUevent_flags, CUstream, CUstream_flags,
};
use omp_backend::{Error, Result, Stream};
use std::ptr::{self, NonNull};

pub struct CudaStream {
    pub handle: CUstream,
    pub context: PrimaryContext,
}

// SAFETY: a stream belongs to its context, not to the thread that created it.
unsafe impl Send for CudaStream {}
// SAFETY: the driver lets several threads use one stream at once.
unsafe impl Sync for CudaStream {}

impl CudaStream {
    /// A stream that doesn't wait for other libraries' work on the default stream.
    pub fn new(context: PrimaryContext) -> Result<Self> {
        let (mut handle, flags) = (ptr::null_mut(), CUstream_flags::CU_STREAM_NON_BLOCKING as u32);
        // SAFETY: `handle` is valid for the write, and the flag is a valid one.
        unsafe { call!(in context, cuStreamCreate(&mut handle, flags))? };
        Ok(Self { handle, context })
    }

    /// Pinned memory that kernels can reach, and its address on the device.
    pub fn allocate_mapped(&self, bytes: usize) -> Result<(NonNull<u8>, u64)> {
        let (host, mut address) = (self.allocate_host(bytes, CU_MEMHOSTALLOC_DEVICEMAP)?, 0);
        let memory = host.as_ptr().cast();
        // SAFETY: the memory is new and mapped, and is freed only if its address doesn't escape.
        unsafe {
            call!(in self.context, cuMemHostGetDevicePointer_v2(&mut address, memory, 0))
                .inspect_err(|_| self.free_pinned(host))?;
        }
        Ok((host, address))
    }

    fn allocate_host(&self, bytes: usize, flags: u32) -> Result<NonNull<u8>> {
        let mut memory = ptr::null_mut();
        // SAFETY: `memory` is valid for the write, and the driver checks the flags.
        unsafe { call!(in self.context, cuMemHostAlloc(&mut memory, bytes, flags))? };
        NonNull::new(memory.cast()).ok_or(Error::OutOfMemory { bytes: bytes as u64 })
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the handle is live, since only `drop` destroys the stream.
        Ok(unsafe { call!(in self.context, cuStreamSynchronize(self.handle)) }?)
    }
}

impl Drop for CudaStream {
    fn drop(&mut self) {
        // SAFETY: `self` owns the stream, and nothing uses the handle after `drop`.
        _ = unsafe { call!(in self.context, cuStreamDestroy_v2(self.handle)) };
    }
}

// SAFETY: each method forwards to the driver function with the required meaning, and all work goes
// to one stream, which the driver runs in order.
unsafe impl Stream for CudaStream {
    type Event = CUevent;

    fn allocate_pinned(&self, bytes: usize) -> Result<NonNull<u8>> {
        self.allocate_host(bytes, 0)
    }

    unsafe fn free_pinned(&self, memory: NonNull<u8>) {
        // SAFETY: our caller guarantees that `memory` is from `allocate_pinned`, and that neither
        // the host nor the stream uses it again.
        _ = unsafe { call!(in self.context, cuMemFreeHost(memory.as_ptr().cast())) };
    }

    fn create_event(&self) -> Result<CUevent> {
        let (mut event, flags) = (ptr::null_mut(), CUevent_flags::CU_EVENT_DISABLE_TIMING as u32);
        // SAFETY: `event` is valid for the write, and the flag is a valid one.
        unsafe { call!(in self.context, cuEventCreate(&mut event, flags))? };
        Ok(event)
    }

    unsafe fn destroy_event(&self, event: CUevent) {
        // SAFETY: our caller guarantees that `event` is from `create_event` and not yet destroyed.
        _ = unsafe { call!(in self.context, cuEventDestroy_v2(event)) };
    }

    unsafe fn record(&self, event: CUevent) -> Result<()> {
        // SAFETY: our caller guarantees that `event` is live, and `self` owns the stream.
        Ok(unsafe { call!(in self.context, cuEventRecord(event, self.handle)) }?)
    }

    unsafe fn wait_for(&self, event: CUevent) -> Result<()> {
        // SAFETY: our caller guarantees that `event` is live.
        Ok(unsafe { call!(in self.context, cuEventSynchronize(event)) }?)
    }

    unsafe fn start_upload(&self, to: u64, from: *const u8, len: usize) -> Result<()> {
        let Self { handle, context } = self;
        // SAFETY: our caller guarantees that both ranges are live, and that `from` is pinned and
        // stays unchanged until the copy is done.
        Ok(unsafe { call!(in context, cuMemcpyHtoDAsync_v2(to, from.cast(), len, *handle)) }?)
    }

    unsafe fn start_download(&self, to: *mut u8, from: u64, len: usize) -> Result<()> {
        let Self { handle, context } = self;
        // SAFETY: our caller guarantees that both ranges are live, and that `to` is pinned and
        // untouched by the host until the copy is done.
        Ok(unsafe { call!(in context, cuMemcpyDtoHAsync_v2(to.cast(), from, len, *handle)) }?)
    }
}
