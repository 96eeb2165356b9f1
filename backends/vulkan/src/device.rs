//! Creates the logical device, with the features that kernels use.

use crate::adapter::VulkanAdapter;
use crate::error::During;
use ash::{ext, khr, vk};
use omp_backend::Result;
use std::sync::atomic::AtomicU32;

/// A logical device. Every object created on it holds it in an `Arc`, so it is destroyed last.
pub struct LogicalDevice {
    pub raw: ash::Device,
    pub adapter: VulkanAdapter,
    /// The number of live `VkDeviceMemory` objects, which the driver limits.
    pub allocations: AtomicU32,
}

impl LogicalDevice {
    /// Creates a device with one queue, and enables the features that the adapter's target relies
    /// on.
    pub fn create(adapter: &VulkanAdapter) -> Result<Self> {
        let can = adapter.target.capabilities;
        let features =
            vk::PhysicalDeviceFeatures::default().shader_int64(true).shader_float64(can.f64);
        let mut features11 = vk::PhysicalDeviceVulkan11Features::default()
            .storage_buffer16_bit_access(can.narrow_storage);
        let mut features12 = vk::PhysicalDeviceVulkan12Features::default()
            .buffer_device_address(true)
            .timeline_semaphore(true)
            .vulkan_memory_model(true)
            .shader_buffer_int64_atomics(adapter.target.capabilities.buffer_atomics64)
            .shader_shared_int64_atomics(adapter.target.capabilities.team_atomics64)
            .storage_buffer8_bit_access(can.narrow_storage);
        let mut size_control =
            vk::PhysicalDeviceSubgroupSizeControlFeatures::default().compute_full_subgroups(true);
        let mut float_atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default()
            .shader_buffer_float32_atomic_add(can.atomic_fadd[0])
            .shader_buffer_float64_atomic_add(can.atomic_fadd[1]);
        let mut reconvergence =
            vk::PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR::default()
                .shader_subgroup_uniform_control_flow(true);
        let mut extensions = Vec::new();
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(adapter.family)
            .queue_priorities(&[1.0])];

        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&features)
            .push_next(&mut features11)
            .push_next(&mut features12);
        if can.subgroups {
            info = info.push_next(&mut size_control);
            if adapter.version < vk::API_VERSION_1_3 {
                extensions.push(ext::subgroup_size_control::NAME.as_ptr());
            }
        }
        if can.atomic_fadd.contains(&true) {
            info = info.push_next(&mut float_atomics);
            extensions.push(ext::shader_atomic_float::NAME.as_ptr());
        }
        if adapter.target.reconverges {
            info = info.push_next(&mut reconvergence);
            extensions.push(khr::shader_subgroup_uniform_control_flow::NAME.as_ptr());
        }
        let info = info.enabled_extension_names(&extensions);
        // SAFETY: `physical` was enumerated from this instance, and its survey showed every
        // feature, extension and queue family that `info` asks for.
        let raw = unsafe { adapter.instance.raw.create_device(adapter.physical, &info, None) }
            .during("vkCreateDevice")?;
        Ok(Self { raw, adapter: adapter.clone(), allocations: AtomicU32::new(0) })
    }
}

impl Drop for LogicalDevice {
    fn drop(&mut self) {
        // SAFETY: every object of the device held an `Arc` of it, so all are destroyed by now.
        unsafe { self.raw.destroy_device(None) }
    }
}
