//! The HIP stream that orders all of a queue's work, with its events and pinned memory.

use super::HipDevice;
use super::sys::*;
use omp_backend::{Result, Stream};
use std::ffi::{c_uint, c_void};
use std::ptr::{self, NonNull};

pub struct HipStream {
    pub(super) device: HipDevice,
    pub(super) handle: hipStream_t,
}

/// A device address, as the runtime takes it.
pub fn device_pointer(address: u64) -> *mut c_void {
    ptr::with_exposed_provenance_mut(address as usize)
}

impl HipStream {
    pub(super) fn new(device: HipDevice) -> Result<Self> {
        let (runtime, mut handle) = (device.select()?, HipHandle::default());
        // SAFETY: `handle` is valid for the write, and the flag is a valid one.
        unsafe { call!(runtime, hipStreamCreateWithFlags(&mut handle, hipStreamNonBlocking)) }?;
        Ok(Self { device, handle })
    }

    /// Pinned memory that kernels can reach, and its address on the device.
    pub fn allocate_mapped(&self, bytes: usize) -> Result<(NonNull<u8>, u64)> {
        let (host, mut address) =
            (self.allocate_host(bytes, hipHostMallocMapped)?, ptr::null_mut());
        let memory = host.as_ptr().cast();
        // SAFETY: the memory is new and mapped, and is freed only if its address doesn't escape.
        unsafe {
            call!(self.device.runtime, hipHostGetDevicePointer(&mut address, memory, 0))
                .inspect_err(|_| self.free_pinned(host))?;
        }
        Ok((host, address.expose_provenance() as u64))
    }

    fn allocate_host(&self, bytes: usize, flags: c_uint) -> Result<NonNull<u8>> {
        let (runtime, mut memory) = (self.device.select()?, ptr::null_mut());
        // Waiting for an event makes the device's writes visible only in coherent host memory,
        // which is not the default in every release.
        // SAFETY: `memory` is valid for the write.
        unsafe {
            call!(runtime, hipHostMalloc(&mut memory, bytes, flags | hipHostMallocCoherent))
        }?;
        let failure =
            super::DriverFailure { runtime, call: "hipHostMalloc", status: hipErrorOutOfMemory };
        Ok(NonNull::new(memory.cast()).ok_or(failure)?)
    }

    pub fn synchronize(&self) -> Result<()> {
        let runtime = self.device.select()?;
        // SAFETY: the handle is live, since only `drop` destroys the stream.
        Ok(unsafe { call!(runtime, hipStreamSynchronize(self.handle)) }?)
    }

    /// Starts an asynchronous copy on this stream.
    ///
    /// # Safety
    /// Both ranges must be in the memory that `kind` states, and stay live until the copy is done.
    pub unsafe fn start_copy(
        &self,
        to: *mut c_void,
        from: *const c_void,
        len: usize,
        kind: hipMemcpyKind,
    ) -> Result<()> {
        let runtime = self.device.select()?;
        // SAFETY: our caller guarantees that both ranges match `kind` and outlive the copy.
        Ok(unsafe { call!(runtime, hipMemcpyAsync(to, from, len, kind, self.handle)) }?)
    }
}

// SAFETY: each method forwards to the HIP function with the required meaning, and all work goes to
// one stream, which the runtime runs in order.
unsafe impl Stream for HipStream {
    type Event = hipEvent_t;

    fn allocate_pinned(&self, bytes: usize) -> Result<NonNull<u8>> {
        self.allocate_host(bytes, 0)
    }

    unsafe fn free_pinned(&self, memory: NonNull<u8>) {
        // SAFETY: our caller guarantees that `memory` is from `allocate_pinned`, and that neither
        // the host nor the stream uses it again.
        _ = unsafe { call!(self.device.runtime, hipHostFree(memory.as_ptr().cast())) };
    }

    fn create_event(&self) -> Result<hipEvent_t> {
        let (runtime, mut event) = (self.device.select()?, HipHandle::default());
        // SAFETY: `event` is valid for the write, and the flag is a valid one.
        unsafe { call!(runtime, hipEventCreateWithFlags(&mut event, hipEventDisableTiming)) }?;
        Ok(event)
    }

    unsafe fn destroy_event(&self, event: hipEvent_t) {
        // SAFETY: our caller guarantees that `event` is from `create_event` and not yet destroyed.
        _ = unsafe { call!(self.device.runtime, hipEventDestroy(event)) };
    }

    unsafe fn record(&self, event: hipEvent_t) -> Result<()> {
        let runtime = self.device.select()?;
        // SAFETY: our caller guarantees that `event` is live, and `self` owns the stream.
        Ok(unsafe { call!(runtime, hipEventRecord(event, self.handle)) }?)
    }

    unsafe fn wait_for(&self, event: hipEvent_t) -> Result<()> {
        // SAFETY: our caller guarantees that `event` is live.
        Ok(unsafe { call!(self.device.runtime, hipEventSynchronize(event)) }?)
    }

    unsafe fn start_upload(&self, to: u64, from: *const u8, len: usize) -> Result<()> {
        // SAFETY: our caller guarantees that `to` is live device memory, and that `from` is pinned
        // host memory that stays unchanged until the copy is done.
        unsafe { self.start_copy(device_pointer(to), from.cast(), len, hipMemcpyHostToDevice) }
    }

    unsafe fn start_download(&self, to: *mut u8, from: u64, len: usize) -> Result<()> {
        // SAFETY: our caller guarantees that `from` is live device memory, and that `to` is pinned
        // host memory that is left alone until the copy is done.
        unsafe { self.start_copy(to.cast(), device_pointer(from), len, hipMemcpyDeviceToHost) }
    }
}

impl Drop for HipStream {
    fn drop(&mut self) {
        // SAFETY: `self` owns the stream, and nothing uses the handle after `drop`.
        _ = unsafe { call!(self.device.runtime, hipStreamDestroy(self.handle)) };
    }
}
