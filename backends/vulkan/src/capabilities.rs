//! Derives the SPIR-V emitter's [`Target`] from what the driver reports about a device.

use crate::quirks;
use crate::spirv::{FloatControls, Target};
use crate::survey::DriverSurvey;
use ash::vk;
use omp_ir::Capabilities;

pub fn target(survey: &DriverSurvey) -> Target {
    let DriverSurvey { properties11, features11, features12, size_control, .. } = survey;
    let limits = &survey.properties.limits;
    let threads =
        limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]);
    let shuffles = vk::SubgroupFeatureFlags::BASIC | vk::SubgroupFeatureFlags::SHUFFLE;
    let floats = float_controls(&survey.properties12);
    let buffer_atomics64 = features12.shader_buffer_int64_atomics != 0;
    let capabilities = Capabilities {
        f64: survey.features.shader_float64 != 0,
        narrow_storage: features12.storage_buffer8_bit_access != 0
            && features11.storage_buffer16_bit_access != 0,
        // Unless asked for full subgroups, a driver may run narrower ones than it reports.
        subgroups: size_control.compute_full_subgroups != 0
            && properties11.subgroup_supported_operations.contains(shuffles)
            && properties11.subgroup_supported_stages.contains(vk::ShaderStageFlags::COMPUTE),
        subgroup_sizes: [properties11.subgroup_size.max(1); 2],
        atomic_fadd: [
            survey.float_atomics.shader_buffer_float32_atomic_add != 0,
            survey.float_atomics.shader_buffer_float64_atomic_add != 0,
        ],
        buffer_atomics64,
        team_atomics64: buffer_atomics64 && features12.shader_shared_int64_atomics != 0,
        max_team_size: 1 << threads.max(1).ilog2(),
        team_memory: limits.max_compute_shared_memory_size,
        ..Target::PORTABLE.capabilities
    };
    let mut target = Target {
        capabilities,
        subgroup_size: properties11.subgroup_size,
        reconverges: survey.reconvergence.shader_subgroup_uniform_control_flow != 0,
        hide_floats: !floats[0].special_values || (capabilities.f64 && !floats[1].special_values),
        floats,
        ..Target::PORTABLE
    };
    quirks::apply(survey, &mut target);
    target
}

fn float_controls(has: &vk::PhysicalDeviceVulkan12Properties<'_>) -> [FloatControls; 2] {
    let per_width = |independence, single: vk::Bool32, double: vk::Bool32| {
        let tied = independence == vk::ShaderFloatControlsIndependence::NONE;
        if tied { [single & double != 0; 2] } else { [single != 0, double != 0] }
    };
    let special_values = [
        has.shader_signed_zero_inf_nan_preserve_float32 != 0,
        has.shader_signed_zero_inf_nan_preserve_float64 != 0,
    ];
    let nearest_even = per_width(
        has.rounding_mode_independence,
        has.shader_rounding_mode_rte_float32,
        has.shader_rounding_mode_rte_float64,
    );
    let subnormals = per_width(
        has.denorm_behavior_independence,
        has.shader_denorm_preserve_float32,
        has.shader_denorm_preserve_float64,
    );
    [0, 1].map(|width| FloatControls {
        special_values: special_values[width],
        nearest_even: nearest_even[width],
        subnormals: subnormals[width],
    })
}
