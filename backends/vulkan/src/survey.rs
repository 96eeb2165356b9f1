//! Queries the properties and features of a physical device.

use crate::error::During;
use crate::instance::VulkanInstance;
use ash::{amd, ext, khr, nv, vk};
use omp_backend::{Error, Location, Result};
use std::ffi::CStr;

/// A device's properties and features as the driver reported them. Structures that the driver
/// doesn't support stay zeroed.
#[derive(Clone, Default)]
pub struct DriverSurvey {
    pub properties: vk::PhysicalDeviceProperties,
    pub properties11: vk::PhysicalDeviceVulkan11Properties<'static>,
    pub properties12: vk::PhysicalDeviceVulkan12Properties<'static>,
    pub maintenance4: vk::PhysicalDeviceMaintenance4Properties<'static>,
    pub nvidia: vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV<'static>,
    pub amd: vk::PhysicalDeviceShaderCoreProperties2AMD<'static>,
    pub pci: vk::PhysicalDevicePCIBusInfoPropertiesEXT<'static>,
    pub features: vk::PhysicalDeviceFeatures,
    pub features11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub features12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub size_control: vk::PhysicalDeviceSubgroupSizeControlFeatures<'static>,
    pub float_atomics: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    pub reconvergence: vk::PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR<'static>,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub families: Vec<vk::QueueFamilyProperties>,
    /// The newest API version that both the instance and the device support.
    pub version: u32,
}

impl DriverSurvey {
    /// Queries `physical`, which must be one of the instance's devices.
    pub fn take(instance: &VulkanInstance, physical: vk::PhysicalDevice) -> Result<Self> {
        let raw = &instance.raw;
        let mut survey = Self::default();
        // SAFETY: `physical` was enumerated from this instance, which is all that these Vulkan 1.0
        // queries need.
        let extensions = unsafe {
            survey.properties = raw.get_physical_device_properties(physical);
            survey.memory = raw.get_physical_device_memory_properties(physical);
            survey.families = raw.get_physical_device_queue_family_properties(physical);
            raw.enumerate_device_extension_properties(physical)
        };
        survey.version = survey.properties.api_version.min(instance.version);
        if survey.version < vk::API_VERSION_1_2 {
            return Ok(survey);
        }
        let extensions = extensions.during("vkEnumerateDeviceExtensionProperties")?;
        let has = |name: &CStr| extensions.iter().any(|e| e.extension_name_as_c_str() == Ok(name));

        let mut properties = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut survey.properties11)
            .push_next(&mut survey.properties12);
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut survey.features11)
            .push_next(&mut survey.features12);
        if survey.version >= vk::API_VERSION_1_3 {
            properties = properties.push_next(&mut survey.maintenance4);
        }
        if survey.version >= vk::API_VERSION_1_3 || has(ext::subgroup_size_control::NAME) {
            features = features.push_next(&mut survey.size_control);
        }
        if has(ext::shader_atomic_float::NAME) {
            features = features.push_next(&mut survey.float_atomics);
        }
        if has(khr::shader_subgroup_uniform_control_flow::NAME) {
            features = features.push_next(&mut survey.reconvergence);
        }
        if has(nv::shader_sm_builtins::NAME) {
            properties = properties.push_next(&mut survey.nvidia);
        }
        if has(amd::shader_core_properties2::NAME) {
            properties = properties.push_next(&mut survey.amd);
        }
        if has(ext::pci_bus_info::NAME) {
            properties = properties.push_next(&mut survey.pci);
        }
        // SAFETY: the device's version and extensions cover every structure in the chains.
        unsafe {
            raw.get_physical_device_properties2(physical, &mut properties);
            raw.get_physical_device_features2(physical, &mut features);
        }
        survey.features = features.features;
        Ok(survey)
    }

    /// The driver's name for the device.
    pub fn name(&self) -> String {
        text(self.properties.device_name_as_c_str().ok())
    }

    /// The driver's version text, such as `Mesa 22.3.6 (LLVM 15.0.6)`.
    pub fn driver_info(&self) -> String {
        text(self.properties12.driver_info_as_c_str().ok())
    }

    /// Text that identifies the device and the driver's build.
    pub fn identity(&self) -> String {
        let it = &self.properties;
        let numbers = (it.vendor_id, it.device_id, it.driver_version, it.pipeline_cache_uuid);
        format!("{} {} {numbers:x?}", self.name(), self.driver_info())
    }

    /// The GPU's PCI address and UUID.
    pub fn location(&self) -> Location {
        let pci = &self.pci;
        Location {
            pci_address: Some([pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function]),
            uuid: Some(u128::from_be_bytes(self.properties11.device_uuid)),
        }
    }

    /// Checks for the features that every kernel needs. The error lists all missing ones.
    pub fn check_needs(&self) -> Result<()> {
        let needs = [
            ("shaderInt64", self.features.shader_int64),
            ("bufferDeviceAddress", self.features12.buffer_device_address),
            ("vulkanMemoryModel", self.features12.vulkan_memory_model),
            ("timelineSemaphore", self.features12.timeline_semaphore),
            ("a compute queue", self.compute_family().is_some().into()),
        ];
        let lacking: Vec<_> = if self.version < vk::API_VERSION_1_2 {
            vec!["Vulkan 1.2"]
        } else {
            needs.iter().filter(|(_, has)| *has == vk::FALSE).map(|(need, _)| *need).collect()
        };
        if lacking.is_empty() {
            return Ok(());
        }
        Err(Error::Unavailable(format!("{} lacks {}", self.name(), lacking.join(", "))))
    }

    /// The queue family to use. One without graphics is preferred, so that kernels don't stall the
    /// desktop.
    pub fn compute_family(&self) -> Option<u32> {
        (0..)
            .zip(&self.families)
            .filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE))
            .min_by_key(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
            .map(|(index, _)| index)
    }
}

fn text(name: Option<&CStr>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}
