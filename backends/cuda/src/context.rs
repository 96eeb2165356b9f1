//! A device's primary context, which all CUDA code in the process shares.

use crate::driver::{Failure, call};
use cudarc::driver::sys::{CUcontext, CUdevice};
use std::ptr;

/// One reference to a primary context.
pub struct Context {
    device: CUdevice,
    handle: CUcontext,
}

// SAFETY: a context may be current on any number of threads at once.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    pub fn retain(device: CUdevice) -> Result<Self, Failure> {
        let mut handle = ptr::null_mut();
        // SAFETY: a device comes from the initialized driver, which writes one handle.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut handle, device))? };
        Ok(Self { device, handle })
    }

    /// Runs `work` with this context current. The thread then has the context that it had before,
    /// so other CUDA code on it stays on its own device.
    pub fn with_current(&self, work: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
        // SAFETY: the context is retained.
        unsafe { call!(cuCtxPushCurrent_v2(self.handle))? };
        let result = work();
        // SAFETY: this undoes the push. Should it fail, what `work` did is still done.
        _ = unsafe { call!(cuCtxPopCurrent_v2(&mut ptr::null_mut())) };
        result
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: this gives up our own reference.
        _ = unsafe { call!(cuDevicePrimaryCtxRelease_v2(self.device)) };
    }
}
