//! Runs kernels through the HIP runtime, `libamdhip64`, which this module loads and calls.

/// Calls a HIP runtime function, and turns its status into a `Result`.
macro_rules! call {
    ($runtime:expr, $name:ident($($argument:expr),*)) => {
        $runtime.check(stringify!($name), ($runtime.functions.$name)($($argument),*))
    };
}

mod adapter;
mod advice;
mod module;
mod queue;
mod stream;
mod sys;

pub use adapter::adapters;

use crate::library::{self, LoadError};
use libloading::Library;
use omp_backend::Error;
use std::ffi::{CStr, c_int};
use std::mem::ManuallyDrop;
use std::sync::LazyLock;
use sys::{Functions, hipError_t};

/// The loaded `libamdhip64` and its function table.
struct HipRuntime {
    functions: Functions,
    library: ManuallyDrop<Library>,
}

/// A HIP runtime call that failed.
struct DriverFailure {
    runtime: &'static HipRuntime,
    call: &'static str,
    status: hipError_t,
}

impl HipRuntime {
    fn get() -> Result<&'static Self, Error> {
        static RUNTIME: LazyLock<Result<HipRuntime, LoadError>> = LazyLock::new(HipRuntime::load);
        RUNTIME.as_ref().map_err(|error| {
            Error::Unavailable(format!(
                "the HIP runtime {error}: for an AMD GPU, install that of ROCm 5, 6 or 7, and set \
                 ROCM_PATH if it is in an unusual place"
            ))
        })
    }

    fn load() -> Result<Self, LoadError> {
        // SAFETY: a test checks our declarations against `hip_runtime_api.h`, and `library::load`
        // never unloads a library.
        let bind = |library: &Library| unsafe { Functions::bind(library) };
        let (functions, library) = library::load("libamdhip64", sys::FILES, bind)?;
        Ok(Self { functions, library })
    }

    fn check(&'static self, call: &'static str, status: hipError_t) -> Result<(), DriverFailure> {
        match status {
            sys::hipSuccess => Ok(()),
            _ => Err(DriverFailure { runtime: self, call, status }),
        }
    }
}

/// A GPU, by its ordinal in the HIP runtime.
#[derive(Clone, Copy)]
struct HipDevice {
    runtime: &'static HipRuntime,
    ordinal: c_int,
}

impl HipDevice {
    /// Makes this the calling thread's current device. Each operation selects it again, since other
    /// HIP code may have changed the current device.
    fn select(self) -> Result<&'static HipRuntime, DriverFailure> {
        // SAFETY: `hipSetDevice` takes no pointer, and returns an error for a bad ordinal.
        unsafe { call!(self.runtime, hipSetDevice(self.ordinal)) }.map(|()| self.runtime)
    }
}

impl DriverFailure {
    fn with_advice(self, advice: String) -> Error {
        // SAFETY: `hipGetErrorName` accepts any status value.
        let name = unsafe { (self.runtime.functions.hipGetErrorName)(self.status) };
        // SAFETY: a non-null result of `hipGetErrorName` is a static C string.
        let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy());
        let code = format!("{} ({})", name.as_deref().unwrap_or("an unknown error"), self.status);
        Error::Driver { call: self.call, code, advice }
    }
}

impl From<DriverFailure> for Error {
    fn from(failure: DriverFailure) -> Self {
        let advice = advice::for_status(failure.status);
        failure.with_advice(advice)
    }
}
