//! A test-only stand-in for NVIDIA's driver library, which interprets PTX text on the CPU.
//!
//! It follows NVIDIA's PTX and driver API manuals, and shares no code with the compiler that it
//! checks. A pass here is no proof of a pass on a GPU.
//!
//! # Use
//!
//! Link the library into a folder as both `libcuda.so` and `libcuda.so.1`, and put that folder
//! first in `LD_LIBRARY_PATH`.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `OMP_STAND_IN_FAIL`, `_MEMORY`, `_TRACE` | See [`omp_stand_in`]. |
//! | `OMP_STAND_IN_SM` | The device's compute capability. By default `75`, for `sm_75`. |
//!
//! # Where it is stricter than a GPU
//!
//! - Work runs only when somebody waits for it, and a launch runs its last block first.
//! - Fresh memory and registers hold garbage. Every access is checked against its own allocation or
//!   array, and a fault is printed with its line of PTX.
//! - A call that breaks the API's rules ends the process, so that no caller can ignore it.
//! - Asynchronous copies need pinned memory, and freeing waits for nothing.
//! - All threads of a block must reach the same barrier, and all lanes of a warp the same shuffle.
//! - Float arithmetic must name its rounding, and approximate instructions lose their last bit.
//! - An instruction that it doesn't know is refused when the module is loaded.
//!
//! It doesn't model caches or weak memory order, and a warp's lanes run in step.

#![cfg(unix)]

mod driver;
mod machine;
mod ptx;
