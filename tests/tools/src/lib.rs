//! What the tests of omp-offload share: child processes, the drivers that those see, and outside
//! checkers for compiled kernels.
//!
//! A process loads its drivers once, so a test that needs certain ones starts itself again:
//!
//! ```no_run
//! # #[cfg(target_os = "linux")] {
//! use omp_test_tools::{cuda_stand_in, in_child, inject, passes, rerun};
//!
//! if in_child().is_none() {
//!     passes(inject(cuda_stand_in(&mut rerun("")), "out-of-memory:2"));
//!     return;
//! }
//! // Here `libcuda` is the stand-in, and its second allocation fails.
//! # }
//! ```
//!
//! A function that gives `None` lacks a tool, and has said so; see [`require`].

mod assertions;
mod child;
#[cfg(target_os = "linux")]
mod drivers;
mod heap;
mod images;
mod needs;
#[cfg(target_os = "linux")]
mod settings;
mod validation;

pub use assertions::{assert_mentions, assert_panics};
pub use child::{fails, in_child, passes, printed, rerun, with_environment_of};
#[cfg(target_os = "linux")]
pub use drivers::{
    built_library, cuda_stand_in, cuda_toolkit_stub, failed_call, failing_vulkan, hip_stand_in,
    inject, no_drivers, search_first,
};
pub use heap::Heap;
pub use images::{Assembled, assemble_ptx, exported_symbols, validate_spirv};
pub use needs::{announce_skip, require, require_device, require_ok, vector_code};
#[cfg(target_os = "linux")]
pub use settings::{
    assert_silent, assert_warns_once, forget_settings, mandatory, on_stand_ins, warnings,
    without_drivers,
};
pub use validation::{assert_no_validation_messages, vulkan_validation};
