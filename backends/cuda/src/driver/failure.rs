//! The driver's error codes, and what a user can do about them.

use cudarc::driver::sys::{CUresult, CUresult::*};
use omp_backend::Error;
use std::ffi::{CStr, c_char};
use std::ptr;

/// A driver call that failed.
#[derive(Clone, Copy, Debug)]
pub struct DriverFailure {
    call: &'static str,
    /// A plain integer, since a newer driver has codes that the `CUresult` enum lacks.
    code: u32,
}

impl DriverFailure {
    pub fn check(call: &'static str, code: u32) -> Result<(), Self> {
        // NVIDIA's manual lists each function without the `_v2` that its headers add.
        if code == 0 { Ok(()) } else { Err(Self { call: call.trim_end_matches("_v2"), code }) }
    }

    pub fn is(self, code: CUresult) -> bool {
        self.code == code as u32
    }

    /// Converts a failure during device discovery into [`Error::Unavailable`].
    pub fn unavailable(self) -> Error {
        Error::Unavailable(Error::from(self).to_string())
    }

    /// The driver's name for the error code. The toolkit's stub library gives none.
    fn name(self) -> Option<String> {
        type GetName = unsafe extern "C" fn(u32, *mut *const c_char) -> u32;
        let get_name = super::symbol::<GetName>(super::LOADED.get()?, "cuGetErrorName").ok()?;
        let mut name = ptr::null();
        // SAFETY: `GetName` is the signature of `cuGetErrorName`. On success it writes a pointer to
        // a static C string, which is checked for null before it is read.
        unsafe {
            (get_name(self.code, &mut name) == 0 && !name.is_null())
                .then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
        }
    }

    fn advice(self) -> &'static str {
        let known = ADVICE.iter().find(|(codes, _)| codes.iter().any(|&code| self.is(code)));
        match self.call {
            "cuDriverGetVersion" if !self.is(CUDA_ERROR_UNKNOWN) => STUB,
            "cuMemHostAlloc" if self.is(CUDA_ERROR_OUT_OF_MEMORY) => {
                "the host has no memory left to pin; close other programs"
            }
            _ => known.map_or(UNKNOWN, |(_, advice)| advice),
        }
    }
}

impl From<DriverFailure> for Error {
    fn from(failure: DriverFailure) -> Self {
        let DriverFailure { call, code } = failure;
        let code = failure.name().map_or(format!("code {code}"), |name| format!("{name} ({code})"));
        Self::Driver { call, code, advice: failure.advice().into() }
    }
}

const STUB: &str = "the library that was found is the CUDA toolkit's stub, not the driver; take \
    the `stubs` folder out of LD_LIBRARY_PATH, or install the NVIDIA driver";

const UNKNOWN: &str = "the driver or the GPU is in a bad state; check that `nvidia-smi` works, \
    that the nvidia_uvm module is loaded, and what the system log says (look for Xid)";

const ADVICE: &[(&[CUresult], &str)] = &[
    (&[CUDA_ERROR_STUB_LIBRARY], STUB),
    (
        &[CUDA_ERROR_NO_DEVICE, CUDA_ERROR_INVALID_DEVICE],
        "the driver finds no NVIDIA GPU; check that `nvidia-smi` lists one, that \
         CUDA_VISIBLE_DEVICES doesn't hide it, and that you may open /dev/nvidia*",
    ),
    (
        &[CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE],
        "the driver's library doesn't match its kernel module; reboot if the driver was just \
         updated, and take any `compat` folder out of LD_LIBRARY_PATH",
    ),
    (
        &[CUDA_ERROR_SYSTEM_NOT_READY],
        "a service that the GPU needs isn't running; with NVSwitch, start nvidia-fabricmanager",
    ),
    (
        &[CUDA_ERROR_DEVICE_UNAVAILABLE, CUDA_ERROR_CONTEXT_ALREADY_IN_USE],
        "another process has the GPU to itself; wait for it, or choose another device with \
         OMP_DEFAULT_DEVICE",
    ),
    (&[CUDA_ERROR_DEVICE_NOT_LICENSED], "this virtual GPU has no licence; ask its administrator"),
    (
        &[CUDA_ERROR_OPERATING_SYSTEM, CUDA_ERROR_NOT_PERMITTED],
        "the system refused the driver; check that you, and any sandbox, may use /dev/nvidia*",
    ),
    (
        &[CUDA_ERROR_NOT_INITIALIZED, CUDA_ERROR_DEINITIALIZED, CUDA_ERROR_CONTEXT_IS_DESTROYED],
        "the process is exiting, was forked after it first used the GPU, or had its device reset \
         by another library; offload before the exit or reset, and only after the fork",
    ),
    (
        &[CUDA_ERROR_OUT_OF_MEMORY],
        "the GPU has no room for a context, for code or for the threads' own arrays; see in \
         `nvidia-smi` what holds its memory, or make the loop's local arrays smaller",
    ),
    (
        &[CUDA_ERROR_JIT_COMPILER_NOT_FOUND],
        "the driver's compiler, libnvidia-ptxjitcompiler, is missing; reinstall the driver",
    ),
    (
        &[CUDA_ERROR_JIT_COMPILATION_DISABLED],
        "the driver has been told not to compile PTX; unset CUDA_DISABLE_PTX_JIT and \
         CUDA_DISABLE_JIT",
    ),
    (
        &[
            CUDA_ERROR_INVALID_PTX,
            CUDA_ERROR_INVALID_IMAGE,
            CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
            CUDA_ERROR_NO_BINARY_FOR_GPU,
            CUDA_ERROR_NOT_FOUND,
        ],
        "the driver refuses the kernel's code; update the driver, or report this to omp-offload \
         with the files that OMP_KEEP=dir writes",
    ),
    (
        &[CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES],
        "a team needs more registers than the GPU has; lower `thread_limit`",
    ),
    (
        &[CUDA_ERROR_LAUNCH_TIMEOUT],
        "a kernel ran longer than a GPU with a display allows, and the device is lost to this \
         process; split the loop, or use a GPU that drives no display",
    ),
    (
        &[
            CUDA_ERROR_ILLEGAL_ADDRESS,
            CUDA_ERROR_MISALIGNED_ADDRESS,
            CUDA_ERROR_INVALID_ADDRESS_SPACE,
            CUDA_ERROR_ILLEGAL_INSTRUCTION,
            CUDA_ERROR_HARDWARE_STACK_ERROR,
            CUDA_ERROR_INVALID_PC,
            CUDA_ERROR_LAUNCH_FAILED,
        ],
        "an earlier kernel crashed, and the device is lost to this process; run again with \
         CUDA_LAUNCH_BLOCKING=1 and OMP_INFO=1 to find it, and report it to omp-offload if the \
         loop is safe Rust",
    ),
    (
        &[CUDA_ERROR_ECC_UNCORRECTABLE, CUDA_ERROR_NVLINK_UNCORRECTABLE],
        "the GPU has a hardware fault; see `nvidia-smi -q`, and use another device",
    ),
    (
        &[CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_INVALID_HANDLE, CUDA_ERROR_INVALID_CONTEXT],
        "the driver rejects the call's arguments; unless another library has reset the device, \
         report this to omp-offload",
    ),
];
