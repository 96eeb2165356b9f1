//! Loads PTX as a CUDA module through the driver's JIT compiler, and launches its kernel.

use crate::context::PrimaryContext;
use crate::driver::{DriverFailure, call};
use crate::stream::CudaStream;
use cudarc::driver::sys::{CUfunction, CUjit_option::*, CUmodule, CUresult::*};
use omp_backend::{Error, Result};
use omp_ir::Kernel;
use std::ffi::CStr;
use std::ptr;

const LOG_BYTES: usize = 8 << 10;

/// One loaded kernel.
#[derive(Clone, Copy)]
pub struct Module {
    handle: CUmodule,
    function: CUfunction,
    team_size: u32,
}

// SAFETY: module and function handles belong to a context, so any thread may use them.
unsafe impl Send for Module {}
// SAFETY: the fields never change, and the driver accepts concurrent calls with the same handles.
unsafe impl Sync for Module {}

impl Module {
    pub fn load(context: &PrimaryContext, kernel: &Kernel, ptx: &[u8]) -> Result<Self> {
        let (text, name) = ([ptx, b"\0"].concat(), format!("{}\0", kernel.name));
        let mut log = vec![0_u8; LOG_BYTES];
        let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        // The log size is passed as the pointer's own value, not through a pointer.
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(LOG_BYTES - 1)];
        let (mut handle, mut function) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: both strings are NUL-terminated, `options` and `values` have equal lengths, and
        // `log` is larger than the size passed. The module is unloaded only on the error path,
        // where its handle doesn't escape.
        let loaded = context.with_current(|| unsafe {
            let (count, text) = (options.len() as u32, text.as_ptr().cast());
            let (options, values) = (options.as_mut_ptr(), values.as_mut_ptr());
            call!(cuModuleLoadDataEx(&mut handle, text, count, options, values))?;
            call!(cuModuleGetFunction(&mut function, handle, name.as_ptr().cast()))
                .inspect_err(|_| _ = call!(cuModuleUnload(handle)))
        });
        loaded.map_err(|failure| explain(failure, kernel, &log))?;
        Ok(Self { handle, function, team_size: kernel.team_size })
    }

    /// Starts the kernel. The driver copies `words` before the call returns.
    ///
    /// The module must be loaded in the stream's context. `words` must be the kernel's buffer
    /// addresses and then its arguments, and must keep its accesses inside live allocations.
    pub unsafe fn launch(self, stream: &CudaStream, teams: u32, words: &mut [u64]) -> Result<()> {
        let Self { function, team_size, .. } = self;
        let mut parameter = words.as_mut_ptr().cast();
        let parameters = if words.is_empty() { ptr::null_mut() } else { &raw mut parameter };
        let (dynamic_memory, extra) = (0, ptr::null_mut());
        // SAFETY: the kernel's only parameter is the word array that `parameters` points to. Our
        // caller guarantees its contents, and that the module is loaded in this context.
        Ok(unsafe {
            call!(in stream.context, cuLaunchKernel(
                function, teams, 1, 1, team_size, 1, 1, dynamic_memory, stream.handle, parameters,
                extra,
            ))
        }?)
    }

    /// Unloads the module.
    ///
    /// # Safety
    /// The module must be loaded in `context`. Its kernel must not be running, or be launched
    /// again.
    pub unsafe fn unload(self, context: &PrimaryContext) {
        // SAFETY: our caller guarantees that the module is loaded and no longer in use.
        _ = unsafe { call!(in context, cuModuleUnload(self.handle)) };
    }
}

/// Turns a failed load into an error that carries the JIT compiler's log. A failure that concerns
/// only this kernel's code becomes `Unsupported`, which leaves the device usable.
fn explain(failure: DriverFailure, kernel: &Kernel, log: &[u8]) -> Error {
    if failure.is(CUDA_ERROR_OUT_OF_MEMORY) {
        return Error::NoRoomForCode;
    }
    let of_the_code = [
        CUDA_ERROR_INVALID_PTX,
        CUDA_ERROR_INVALID_IMAGE,
        CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
        CUDA_ERROR_NO_BINARY_FOR_GPU,
        CUDA_ERROR_JIT_COMPILER_NOT_FOUND,
        CUDA_ERROR_JIT_COMPILATION_DISABLED,
        CUDA_ERROR_NOT_FOUND,
    ];
    let log = CStr::from_bytes_until_nul(log).unwrap_or_default().to_string_lossy();
    let log = match log.trim() {
        "" => String::new(),
        log => format!("\nThe driver's compiler says:\n{log}"),
    };
    match Error::from(failure) {
        Error::Driver { call, code, advice } if !of_the_code.iter().any(|&c| failure.is(c)) => {
            Error::Driver { call, code, advice: advice + &log }
        }
        error => Error::Unsupported(format!("{} can't be loaded: {error}{log}", kernel.name)),
    }
}
