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

mod child;
#[cfg(target_os = "linux")]
mod drivers;
mod images;
mod needs;
mod validation;

pub use child::{assert_mentions, fails, in_child, passes, printed, rerun};
#[cfg(target_os = "linux")]
pub use drivers::{built_library, cuda_stand_in, hip_stand_in, inject, no_drivers, search_first};
pub use images::{Assembled, assemble_ptx, exported_symbols, validate_spirv};
pub use needs::{require, require_ok};
pub use validation::{assert_no_validation_messages, vulkan_validation};
