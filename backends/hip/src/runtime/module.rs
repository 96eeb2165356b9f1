//! Loads a code object as a HIP module, and unloads it on drop.

use super::sys::{HipHandle, hipErrorOutOfMemory, hipFunction_t, hipModule_t};
use super::{DriverFailure, HipDevice, HipRuntime};
use omp_backend::{Error, Result};
use omp_ir::Kernel;
use std::ffi::CString;

/// The part of a [`Module`] that a launch needs, copied out so that no lock is held meanwhile.
#[derive(Clone, Copy)]
pub struct LoadedFunction {
    pub handle: hipFunction_t,
    pub team_size: u32,
}

/// One loaded kernel.
pub struct Module {
    runtime: &'static HipRuntime,
    handle: hipModule_t,
    pub function: LoadedFunction,
    /// Kept alive because the runtime may read the code object for as long as it is loaded.
    _image: Vec<u8>,
}

impl Module {
    /// Loads `image` on `device`, and looks up the kernel's function.
    ///
    /// # Safety
    /// `image` must be a complete code object, since HIP takes no length and trusts its header.
    pub(super) unsafe fn load(device: HipDevice, kernel: &Kernel, image: Vec<u8>) -> Result<Self> {
        let refuse = |reason: String| {
            Error::Unsupported(format!("kernel {:?} can't be loaded: {reason}", kernel.name))
        };
        let failed = |failure: DriverFailure| match failure.status == hipErrorOutOfMemory {
            true => Error::NoRoomForCode,
            false => refuse(Error::from(failure).to_string()),
        };
        let name = CString::new(&*kernel.name).map_err(|error| refuse(error.to_string()))?;
        let (runtime, mut handle) = (device.select()?, HipHandle::default());
        // SAFETY: our caller guarantees a complete code object, so HIP reads only inside `image`.
        // The module keeps those bytes alive, and `handle` is valid for the write.
        unsafe { call!(runtime, hipModuleLoadData(&mut handle, image.as_ptr().cast())) }
            .map_err(failed)?;
        let function = LoadedFunction { handle: HipHandle::default(), team_size: kernel.team_size };
        let mut module = Self { runtime, handle, function, _image: image };
        let function = &mut module.function.handle;
        // SAFETY: `module` keeps `handle` loaded, `name` is a C string, and `function` is valid for
        // the write.
        unsafe { call!(runtime, hipModuleGetFunction(function, handle, name.as_ptr())) }
            .map_err(failed)?;
        Ok(module)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: `self` owns the handle. No kernel of it is running: a queue drops its modules
        // only after a successful wait.
        _ = unsafe { call!(self.runtime, hipModuleUnload(self.handle)) };
    }
}
