//! Machines and devices that fall short.

use super::*;
use crate::Vulkan;
use crate::survey::DriverSurvey;
use ash::vk::{self, MemoryPropertyFlags as Flags};
use omp_backend::{Backend, Error};
use omp_test_tools::printed;

#[test]
fn a_missing_or_broken_loader_or_driver_is_unavailable() {
    if in_child().is_some() {
        let error = Vulkan.adapters().err().unwrap();
        return assert!(
            matches!(&error, Error::Unavailable(why) if why.contains("install")),
            "{error}"
        );
    }
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name).to_str().unwrap().to_owned();
    let icd = r#"{"library_path": "./driver.so", "api_version": "1.3.0"}"#;
    let manifest = format!(r#"{{"file_format_version": "1.0.0", "ICD": {icd}}}"#);
    std::fs::write(path("broken.json"), manifest).unwrap();
    std::fs::write(path("driver.so"), "not a library").unwrap();
    std::fs::write(path("garbled.json"), "{").unwrap();
    std::fs::create_dir(path("loader")).unwrap();
    std::fs::write(path("loader/libvulkan.so.1"), "not a library").unwrap();
    let machines = [
        ("missing.json", "loader"),
        ("missing.json", ""),
        ("broken.json", ""),
        ("garbled.json", ""),
    ];
    for (manifest, libraries) in machines {
        let (manifest, libraries) = (path(manifest), path(libraries));
        let mut child = rerun("");
        child.env("VK_ICD_FILENAMES", &manifest).env("VK_DRIVER_FILES", &manifest);
        let output = child.env("LD_LIBRARY_PATH", &libraries).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{}", printed(&output));
    }
}

/// Describes the adapter's device as if its driver had answered differently.
fn altered(
    adapter: &VulkanAdapter,
    alter: impl FnOnce(&mut DriverSurvey),
) -> omp_backend::Result<VulkanAdapter> {
    let mut survey = DriverSurvey::take(adapter.instance, adapter.physical).unwrap();
    alter(&mut survey);
    adapter::describe(adapter.instance, adapter.physical, &survey)
}

#[test]
fn a_device_that_lacks_a_need_is_left_out_with_the_reason() {
    on_devices(|adapter| {
        let reason = |alter| altered(adapter, alter).err().unwrap().to_string();
        let no_integers: fn(&mut DriverSurvey) = |survey| {
            survey.features.shader_int64 = vk::FALSE;
            survey.features12.timeline_semaphore = vk::FALSE;
        };
        let name = &adapter.info.name;
        assert_eq!(reason(no_integers), format!("{name} lacks shaderInt64, timelineSemaphore"));
        assert_eq!(reason(|s| s.version = vk::API_VERSION_1_1), format!("{name} lacks Vulkan 1.2"));
    });
}

#[test]
fn a_device_without_64_bit_atomics_conforms() {
    on_devices(|adapter| {
        let narrow =
            altered(adapter, |it| it.features12.shader_buffer_int64_atomics = vk::FALSE).unwrap();
        assert!(!narrow.info.capabilities.buffer_atomics64 && narrow.info.max_teams < 1 << 16);
        let refused = ["atomics_buffer_i64", "atomic_totals", "atomic_extremes"];
        omp_conformance::check_refusing(&narrow, &refused);
    });
}

#[test]
fn what_a_driver_does_not_promise_is_not_relied_on() {
    on_devices(|adapter| {
        let honest = |survey: &mut DriverSurvey| {
            survey.properties12.driver_id = vk::DriverId::MESA_RADV;
            survey.properties12.shader_signed_zero_inf_nan_preserve_float32 = vk::TRUE;
            survey.properties12.shader_signed_zero_inf_nan_preserve_float64 = vk::TRUE;
        };
        let target = altered(adapter, honest).unwrap().target;
        assert!(!target.hide_floats && target.capabilities.loop_budget.is_none());

        let vague = |survey: &mut DriverSurvey| {
            honest(survey);
            survey.properties12.shader_signed_zero_inf_nan_preserve_float32 = vk::FALSE;
            survey.size_control.compute_full_subgroups = vk::FALSE;
        };
        let target = altered(adapter, vague).unwrap().target;
        assert!(target.hide_floats && !target.capabilities.subgroups);
    });
}

#[test]
fn lavapipe_has_a_loop_budget_unless_its_version_is_known_to_be_sound() {
    let versions = [
        (c"Mesa 22.3.6 (LLVM 15.0.6)", true),
        (c"Mesa 25.10.0-devel", true),
        (c"a build of our own", true),
        (c"Mesa 26.2.1 (LLVM 23.1.1)", false),
        (c"Mesa 27.0.0", false),
    ];
    for (info, cuts) in versions {
        let lavapipe =
            vk::PhysicalDeviceVulkan12Properties::default().driver_id(vk::DriverId::MESA_LLVMPIPE);
        let survey = DriverSurvey {
            properties12: lavapipe.driver_info(info).unwrap(),
            ..DriverSurvey::default()
        };
        let mut target = crate::spirv::Target::PORTABLE;
        crate::quirks::apply(&survey, &mut target);
        assert_eq!(target.capabilities.loop_budget.is_some(), cuts, "{info:?}");
    }
}

#[test]
fn a_discrete_gpu_keeps_data_in_its_own_memory_and_stages_through_cached_memory() {
    use crate::memory::{MemoryPreference, memory_type};
    let visible = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
    let types = [
        (Flags::empty(), 1),
        (Flags::DEVICE_LOCAL, 0),
        (visible, 1),
        (visible | Flags::HOST_CACHED, 1),
        (visible | Flags::DEVICE_LOCAL, 2),
    ];
    let types =
        types.map(|(property_flags, heap_index)| vk::MemoryType { property_flags, heap_index });
    let heaps = [8 << 30, 16 << 30, 256 << 20].map(|size| vk::MemoryHeap::default().size(size));
    let memory =
        vk::PhysicalDeviceMemoryProperties::default().memory_types(&types).memory_heaps(&heaps);
    let choose = |size, memory_type_bits, preference| {
        let needs = vk::MemoryRequirements { size, alignment: 16, memory_type_bits };
        memory_type(&memory, needs, preference).map(|(index, _)| index)
    };
    assert_eq!(choose(1 << 20, !0, MemoryPreference::Device), Some(1));
    assert_eq!(choose(1 << 20, !0, MemoryPreference::Unified), Some(1));
    assert_eq!(choose(1 << 20, !0, MemoryPreference::Host), Some(3));
    assert_eq!(choose(1 << 20, 0b10111, MemoryPreference::Host), Some(2));
    assert_eq!(choose(9 << 30, !0, MemoryPreference::Device), None);
}

#[test]
fn the_only_architecture_is_spirv() {
    assert!(!Vulkan.architecture("spirv").unwrap().unwrap().exact_division);
    assert!(Vulkan.architecture("spirv64").unwrap().unwrap_err().to_string().contains("`spirv`"));
    assert!(Vulkan.architecture("sm_90").is_none());
}

#[test]
fn a_driver_error_has_the_call_the_code_and_advice() {
    use crate::error::During;
    let error = Err::<(), _>(vk::Result::ERROR_DEVICE_LOST).during("vkQueueSubmit").unwrap_err();
    let text = error.to_string();
    assert!(text.starts_with("vkQueueSubmit failed with VK_ERROR_DEVICE_LOST (-4): "), "{text}");
    assert!(text.contains("shorter launches"), "{text}");
}
