//! A device's primary context, which all CUDA code in the process shares.

use crate::driver::{DriverFailure, call};
use cudarc::driver::sys::{CUcontext, CUdevice};
use std::ptr;

/// A counted reference to a primary context, released on drop.
pub struct PrimaryContext {
    device: CUdevice,
    handle: CUcontext,
}

// SAFETY: a context is tied to no thread, so any thread may use or release it.
unsafe impl Send for PrimaryContext {}
// SAFETY: the driver lets a context be current on any number of threads at once.
unsafe impl Sync for PrimaryContext {}

impl PrimaryContext {
    pub fn retain(device: CUdevice) -> Result<Self, DriverFailure> {
        let mut handle = ptr::null_mut();
        // SAFETY: a `CUdevice` comes only from an initialized driver, and `handle` is valid for the
        // write.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut handle, device))? };
        Ok(Self { device, handle })
    }

    /// Runs `work` with this context current, and then restores the thread's previous context, so
    /// that other CUDA code on the thread stays on its own device.
    pub fn with_current(
        &self,
        work: impl FnOnce() -> Result<(), DriverFailure>,
    ) -> Result<(), DriverFailure> {
        // SAFETY: `self` holds a reference to the context, so the handle is live.
        unsafe { call!(cuCtxPushCurrent_v2(self.handle))? };
        let result = work();
        // SAFETY: the top of this thread's context stack is the context pushed above. A failure is
        // ignored, because `work` has taken effect either way.
        _ = unsafe { call!(cuCtxPopCurrent_v2(&mut ptr::null_mut())) };
        result
    }
}

impl Drop for PrimaryContext {
    fn drop(&mut self) {
        // SAFETY: this releases the reference that `retain` took, exactly once.
        _ = unsafe { call!(cuDevicePrimaryCtxRelease_v2(self.device)) };
    }
}
