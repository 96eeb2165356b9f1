//! Loading the driver and calling it.
//!
//! `cudarc` gives the functions' signatures, but doesn't load them: it would prefer a toolkit's stub
//! to the driver, and panic for a missing function. [`initialize`] looks up all [`functions`], and
//! `call!` can name only those.

mod failure;

use cudarc::driver::sys::CUresult;
pub use failure::DriverFailure;

use libloading::Library;
use omp_backend::{Error, Result};
use std::error::Error as _;
use std::ffi::c_int;
use std::sync::OnceLock;

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// CUDA 11.0, the first release that has every function in [`functions`].
const OLDEST_VERSION: c_int = 11_000;

macro_rules! functions {
    ($($name:ident)+) => {
        /// The driver's functions that we use.
        pub mod functions {
            pub use cudarc::driver::sys::{$($name),+};
            pub(super) const NAMES: &[&str] = &[$(stringify!($name)),+];

            /// A function's position in `NAMES`.
            #[expect(non_camel_case_types, reason = "these are the driver's names")]
            pub enum Position { $($name),+ }
        }
    };
}

functions! {
    cuInit cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetAttribute cuDeviceTotalMem_v2
    cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2 cuCtxPushCurrent_v2 cuCtxPopCurrent_v2
    cuStreamCreate cuStreamSynchronize cuStreamDestroy_v2
    cuEventCreate cuEventRecord cuEventSynchronize cuEventDestroy_v2
    cuMemAlloc_v2 cuMemFree_v2 cuMemHostAlloc cuMemHostGetDevicePointer_v2 cuMemFreeHost
    cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyDtoDAsync_v2 cuMemsetD8Async
    cuModuleLoadDataEx cuModuleGetFunction cuModuleUnload cuLaunchKernel
}

/// Calls one of [`functions`] and returns a `Result<(), DriverFailure>`. [`initialize`] must have
/// succeeded. `call!(in context, ...)` makes that context current for the call.
macro_rules! call {
    (in $context:expr, $($call:tt)+) => {
        $context.with_current(|| $crate::driver::call!($($call)+))
    };
    (@type_of $argument:expr) => { _ };
    ($name:ident($($argument:expr),* $(,)?)) => {{
        use $crate::driver::{Declaration, DriverFailure, functions};
        let declared: unsafe fn($($crate::driver::call!(@type_of $argument)),*) -> _ = functions::$name;
        let exported = declared.exported(functions::Position::$name);
        DriverFailure::check(stringify!($name), exported($($argument),*))
    }};
}
pub(crate) use call;

type AnyFunction = unsafe extern "C" fn();

static LOADED: OnceLock<Library> = OnceLock::new();
/// The address of each of [`functions`].
static ADDRESSES: OnceLock<Vec<AnyFunction>> = OnceLock::new();

/// The type of one of `cudarc`'s wrappers.
pub trait Declaration {
    /// The driver's own function. Its result is a number, since it may be no valid `CUresult`.
    type Exported;

    /// # Safety
    /// `self` must be the wrapper of the function at `position`.
    unsafe fn exported(self, position: functions::Position) -> Self::Exported;
}

macro_rules! declarations {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first, $($rest),*> Declaration for unsafe fn($first, $($rest),*) -> CUresult {
            type Exported = unsafe extern "C" fn($first, $($rest),*) -> u32;

            unsafe fn exported(self, position: functions::Position) -> Self::Exported {
                let address = ADDRESSES.get().expect("the driver is loaded")[position as usize];
                // SAFETY: our caller guarantees that the function takes these parameters.
                unsafe { std::mem::transmute::<AnyFunction, Self::Exported>(address) }
            }
        }

        declarations!($($rest)*);
    };
}

declarations!(A B C D E F G H I J K);

/// Loads and starts the driver, once.
pub fn initialize() -> Result<()> {
    static OUTCOME: OnceLock<Result<()>> = OnceLock::new();
    OUTCOME.get_or_init(load).clone()
}

fn load() -> Result<()> {
    // SAFETY: loading runs the library's initializers, and those of NVIDIA's driver are sound in
    // any process.
    let library = unsafe { Library::new(LIBRARY) }.map_err(|error| {
        let cause = error.source().map_or(error.to_string(), ToString::to_string);
        Error::Unavailable(format!(
            "the NVIDIA driver can't be loaded ({cause}): to use an NVIDIA GPU, install or repair \
             the driver, which provides {LIBRARY}; in a container, pass the GPU in (--gpus all)"
        ))
    })?;
    let library = LOADED.get_or_init(|| library);
    check_version(library)?;
    let addresses =
        functions::NAMES.iter().map(|name| symbol(library, name)).collect::<Result<_>>()?;
    ADDRESSES.get_or_init(|| addresses);
    // SAFETY: the functions have been found, and zero is the only valid value of its flags.
    unsafe { call!(cuInit(0)) }.map_err(DriverFailure::unavailable)
}

/// Refuses a driver that is too old, and so lacks some of the functions.
fn check_version(library: &'static Library) -> Result<()> {
    const NAME: &str = "cuDriverGetVersion";
    let get_version = symbol::<unsafe extern "C" fn(*mut c_int) -> u32>(library, NAME)?;
    let mut version = 0;
    // SAFETY: `get_version` has the signature of `cuDriverGetVersion`, which may be called before
    // `cuInit`. `version` is valid for the write.
    DriverFailure::check(NAME, unsafe { get_version(&mut version) })
        .map_err(DriverFailure::unavailable)?;
    if version < OLDEST_VERSION {
        let spell = |version| format!("CUDA {}.{}", version / 1000, version % 1000 / 10);
        return Err(Error::Unavailable(format!(
            "the NVIDIA driver is too old: it supports {}, and {} is needed; update the driver",
            spell(version),
            spell(OLDEST_VERSION)
        )));
    }
    Ok(())
}

/// Looks up the function `name` as the pointer type `F`. The library is never unloaded, so the
/// pointer stays valid.
fn symbol<F: Copy>(library: &'static Library, name: &str) -> Result<F> {
    // SAFETY: every `F` in this module is an `unsafe` function pointer, so the code that calls it
    // must justify its signature.
    unsafe { library.get::<F>(name) }.map(|function| *function).map_err(|_| {
        Error::Unavailable(format!(
            "the NVIDIA driver's library has no function {name}: it is damaged, or another \
             library of that name is found first; reinstall the driver, and check the library path"
        ))
    })
}
