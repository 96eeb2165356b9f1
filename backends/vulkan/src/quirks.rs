//! Where a driver is known to depart from the specification.

use crate::spirv::Target;
use crate::survey::Survey;
use ash::vk;

/// The oldest lavapipe that is known to run long loops in full.
const SOUND_LAVAPIPE: (u32, u32) = (26, 2);
/// The newest that is known to load only for active lanes.
const MASKED_LAVAPIPE: (u32, u32) = (22, 3);

/// Takes from `target` what the surveyed driver can't be trusted with.
pub fn apply(survey: &Survey, target: &mut Target) {
    if survey.properties12.driver_id != vk::DriverId::MESA_LLVMPIPE {
        return;
    }
    // It folds `x * 0.0` and the like in spite of `SignedZeroInfNanPreserve`.
    target.hide_floats = true;
    // It silently ignores conditions past 80 levels, and its own lowering may add a few.
    target.mask_levels = Some(72);
    let version = mesa_version(&survey.driver_info());
    // It goes on through a branch or a loop's last trip with no lane active, and there still loads
    // from an address that all lanes would share, which may by then be outside every buffer.
    target.hide_uniform_loads = version.is_none_or(|version| version > MASKED_LAVAPIPE);
    if version.is_none_or(|version| version < SOUND_LAVAPIPE) {
        target.capabilities.loop_budget = Some(65_535);
        // It takes `x as i64 < 0` for false, whatever the `i32` is.
        target.hide_sign_extension = true;
    }
}

/// Reads `Mesa 22.3.6 (LLVM 15.0.6)`, since old lavapipe gives 0.0.1 as its version number.
fn mesa_version(info: &str) -> Option<(u32, u32)> {
    let mut numbers = info.strip_prefix("Mesa ")?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}
