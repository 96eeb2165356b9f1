//! A device's in-order stream of work.

use super::Device;
use super::sys::*;
use omp_backend::{Result, Stream};
use std::ffi::c_void;
use std::ptr::{self, NonNull};

pub struct HipStream {
    pub(super) device: Device,
    pub(super) handle: hipStream_t,
}

/// A device address, as the runtime takes it.
pub fn device_pointer(address: u64) -> *mut c_void {
    ptr::with_exposed_provenance_mut(address as usize)
}

impl HipStream {
    pub(super) fn new(device: Device) -> Result<Self> {
        let (runtime, mut handle) = (device.select()?, Handle::default());
        // SAFETY: the pointer is valid.
        unsafe { call!(runtime, hipStreamCreateWithFlags(&mut handle, hipStreamNonBlocking)) }?;
        Ok(Self { device, handle })
    }

    pub fn synchronize(&self) -> Result<()> {
        let runtime = self.device.select()?;
        // SAFETY: the stream is live.
        Ok(unsafe { call!(runtime, hipStreamSynchronize(self.handle)) }?)
    }

    /// # Safety
    /// Both ranges are memory of the stated `kind`, and stay live until the copy is done.
    pub unsafe fn start_copy(
        &self,
        to: *mut c_void,
        from: *const c_void,
        len: usize,
        kind: hipMemcpyKind,
    ) -> Result<()> {
        let runtime = self.device.select()?;
        // SAFETY: the caller vouches for the ranges.
        Ok(unsafe { call!(runtime, hipMemcpyAsync(to, from, len, kind, self.handle)) }?)
    }
}

// SAFETY: each method is the runtime's call of that meaning, on one stream.
unsafe impl Stream for HipStream {
    type Event = hipEvent_t;

    fn allocate_pinned(&self, bytes: usize) -> Result<NonNull<u8>> {
        let (runtime, mut memory) = (self.device.select()?, ptr::null_mut());
        // A wait for an event shows the host only coherent memory, which is not every release's
        // default.
        // SAFETY: the pointer is valid.
        unsafe { call!(runtime, hipHostMalloc(&mut memory, bytes, hipHostMallocCoherent)) }?;
        let failure =
            super::Failure { runtime, call: "hipHostMalloc", status: hipErrorOutOfMemory };
        Ok(NonNull::new(memory.cast()).ok_or(failure)?)
    }

    unsafe fn free_pinned(&self, memory: NonNull<u8>) {
        // SAFETY: the caller gives the memory up.
        _ = unsafe { call!(self.device.runtime, hipHostFree(memory.as_ptr().cast())) };
    }

    fn create_event(&self) -> Result<hipEvent_t> {
        let (runtime, mut event) = (self.device.select()?, Handle::default());
        // SAFETY: the pointer is valid.
        unsafe { call!(runtime, hipEventCreateWithFlags(&mut event, hipEventDisableTiming)) }?;
        Ok(event)
    }

    unsafe fn destroy_event(&self, event: hipEvent_t) {
        // SAFETY: the caller gives the event up.
        _ = unsafe { call!(self.device.runtime, hipEventDestroy(event)) };
    }

    unsafe fn record(&self, event: hipEvent_t) -> Result<()> {
        let runtime = self.device.select()?;
        // SAFETY: the event and the stream are live.
        Ok(unsafe { call!(runtime, hipEventRecord(event, self.handle)) }?)
    }

    unsafe fn wait_for(&self, event: hipEvent_t) -> Result<()> {
        // SAFETY: the event is live.
        Ok(unsafe { call!(self.device.runtime, hipEventSynchronize(event)) }?)
    }

    unsafe fn start_upload(&self, to: u64, from: *const u8, len: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges.
        unsafe { self.start_copy(device_pointer(to), from.cast(), len, hipMemcpyHostToDevice) }
    }

    unsafe fn start_download(&self, to: *mut u8, from: u64, len: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges.
        unsafe { self.start_copy(to.cast(), device_pointer(from), len, hipMemcpyDeviceToHost) }
    }
}

impl Drop for HipStream {
    fn drop(&mut self) {
        // SAFETY: the stream is ours.
        _ = unsafe { call!(self.device.runtime, hipStreamDestroy(self.handle)) };
    }
}
