//! Code objects on a device.

use super::sys::{Handle, hipFunction_t, hipModule_t};
use super::{Device, Failure, Runtime};
use omp_backend::{Error, Result};
use omp_ir::Kernel;
use std::ffi::CString;

/// What a launch needs of a [`Module`].
#[derive(Clone, Copy)]
pub struct Function {
    pub handle: hipFunction_t,
    pub team_size: u32,
}

/// One loaded kernel.
pub struct Module {
    runtime: &'static Runtime,
    handle: hipModule_t,
    pub function: Function,
    /// The runtime may go on reading the code object.
    _image: Vec<u8>,
}

impl Module {
    /// # Safety
    /// `image` is a whole code object.
    pub(super) unsafe fn load(device: Device, kernel: &Kernel, image: Vec<u8>) -> Result<Self> {
        let refuse = |reason: String| {
            Error::Unsupported(format!("kernel {:?} can't be loaded: {reason}", kernel.name))
        };
        let failed = |failure: Failure| refuse(Error::from(failure).to_string());
        let name = CString::new(&*kernel.name).map_err(|error| refuse(error.to_string()))?;
        let (runtime, mut handle) = (device.select()?, Handle::default());
        // SAFETY: the caller vouches for the image, whose header gives its size.
        unsafe { call!(runtime, hipModuleLoadData(&mut handle, image.as_ptr().cast())) }
            .map_err(failed)?;
        let function = Function { handle: Handle::default(), team_size: kernel.team_size };
        let mut module = Self { runtime, handle, function, _image: image };
        let function = &mut module.function.handle;
        // SAFETY: the module is live, and the pointers are valid.
        unsafe { call!(runtime, hipModuleGetFunction(function, handle, name.as_ptr())) }
            .map_err(failed)?;
        Ok(module)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is ours, and its queue has waited for its launches.
        _ = unsafe { call!(self.runtime, hipModuleUnload(self.handle)) };
    }
}
