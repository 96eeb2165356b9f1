//! A stand-in for `libamdhip64` and `libamd_comgr`, for tests on machines with no AMD GPU.
//!
//! Link the library under all the [`FILES`] in one folder, and put that in `LD_LIBRARY_PATH`. As
//! comgr it wraps the LLVM IR that it is given. As the runtime it compiles that IR for the CPU with
//! [`host_compiler`], and runs it. So it tests our IR and our use of the API, but neither LLVM's
//! AMDGPU code generator nor a GPU's memory model.
//!
//! Work is put off until somebody waits for it, and fresh memory holds garbage. Misuse of the API
//! ends the process with a message, as does a kernel with a bad address or index, a misaligned
//! access, or a barrier or shuffle that only some threads reach.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `OMP_STAND_IN_ARCH` | The device's target ID, by default `gfx90a:sramecc+:xnack-`. From `gfx1010` on, waves have 32 lanes. |
//! | `OMP_STAND_IN_HIP` | The release that it poses as: 5, 6 (the default) or 7. |
//! | `OMP_STAND_IN_BUILDS` | A folder in which processes share the kernels that they compile. |
//! | `OMP_STAND_IN_FAIL`, `_MEMORY`, `_TRACE` | See [`omp_stand_in`]. |
//!
//! Its comgr knows only the device's processor, so the real clang builds for any other.

#![cfg(unix)]

mod comgr;
mod image;
mod kernel;
mod pose;
mod runtime;

pub use kernel::host_compiler;

/// The file names of the libraries that it stands in for.
pub const FILES: [&str; 5] = [
    "libamdhip64.so.5",
    "libamdhip64.so.6",
    "libamdhip64.so.7",
    "libamd_comgr.so.2",
    "libamd_comgr.so.3",
];
