//! What particular drivers do beyond the specification, or in spite of it.

use crate::spirv::Target;
use crate::survey::DriverSurvey;
use ash::vk;

/// The oldest lavapipe that is known not to cut long loops short.
const SOUND_LAVAPIPE: (u32, u32) = (26, 2);
/// The newest lavapipe that is known to skip loads when no lane is active.
const MASKED_LAVAPIPE: (u32, u32) = (22, 3);

/// Turns on the workarounds in `target` that the surveyed driver needs.
pub fn apply(survey: &DriverSurvey, target: &mut Target) {
    match survey.properties12.driver_id {
        vk::DriverId::MESA_LLVMPIPE => for_lavapipe(survey, target),
        vk::DriverId::NVIDIA_PROPRIETARY => {
            target.avoid_nvidia_faults = true;
            // Vulkan lets `Fma` round twice, but this driver always uses the fused instruction.
            target.capabilities.fused_mul_add = true;
        }
        _ => {}
    }
}

fn for_lavapipe(survey: &DriverSurvey, target: &mut Target) {
    // Lavapipe folds `x * 0.0` and the like in spite of `SignedZeroInfNanPreserve`.
    target.hide_floats = true;
    // Lavapipe silently ignores conditions nested over 80 deep, and its own lowering adds a few.
    target.mask_levels = Some(72);
    let version = mesa_version(&survey.driver_info());
    // Newer lavapipe runs a branch, or a loop's last trip, even with no lane active. It then still
    // performs loads whose address is uniform, and that address may be outside every buffer.
    target.hide_uniform_loads = version.is_none_or(|version| version > MASKED_LAVAPIPE);
    if version.is_none_or(|version| version < SOUND_LAVAPIPE) {
        target.capabilities.loop_budget = Some(65_535);
        // A buffer for large locals may mean fewer threads, each of which then needs more trips.
        target.capabilities.private_memory = u32::MAX;
        // Old lavapipe folds `x as i64 < 0` to false for every `i32`.
        target.hide_sign_extension = true;
    }
}

/// Parses driver info like `Mesa 22.3.6 (LLVM 15.0.6)`. The driver's version number won't do, since
/// old lavapipe reports 0.0.1.
fn mesa_version(info: &str) -> Option<(u32, u32)> {
    let mut numbers = info.strip_prefix("Mesa ")?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}
