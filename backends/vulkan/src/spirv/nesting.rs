//! Restructures a kernel's control flow for SPIR-V, and checks its nesting depth.
//!
//! A driver with [`mask_levels`](Target::mask_levels) silently ignores conditions past that depth.
//! Its optimizer also adds depth, since it may move everything after `if c { break }` into an
//! `else`.

use super::Target;
use super::target::within;
use omp_backend::Result;
use omp_ir::{Kernel, passes};

/// SPIR-V's own limit on nested constructs.
const SPIRV_LEVELS: u64 = 1023;

/// A copy of `kernel` with only the control flow that SPIR-V has. Fails if it nests too deeply.
pub fn structure(kernel: &Kernel, target: &Target) -> Result<Kernel> {
    let mut kernel = kernel.clone();
    if target.avoid_nvidia_faults {
        passes::avoid_nvidia_faults(&mut kernel);
    }
    let depth = passes::structure(&mut kernel, target.mask_levels.is_some());
    let limit = target.mask_levels.unwrap_or(SPIRV_LEVELS);
    within(&kernel, "nested branches and loops", depth, limit)?;
    Ok(kernel)
}
