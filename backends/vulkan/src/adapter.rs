//! Lists the usable Vulkan devices, and describes each as an [`Adapter`].

use crate::error::During;
use crate::instance::VulkanInstance;
use crate::queue::VulkanQueue;
use crate::spirv::Target;
use crate::survey::DriverSurvey;
use crate::{ARCH, capabilities, memory};
use ash::vk;
use omp_backend::{Adapter, DeviceInfo, DeviceKind, Error, Location, Queue, Result, Vendor};

/// A physical device that has every feature that kernels require.
#[derive(Clone)]
pub struct VulkanAdapter {
    pub instance: &'static VulkanInstance,
    pub physical: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub target: Target,
    pub version: u32,
    pub family: u32,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub max_allocations: u32,
    /// Identifies the device and the driver's build, as a key for cached pipelines.
    pub identity: String,
    pub location: Location,
}

/// The usable devices. If there are none, the error has each device's reason.
pub fn enumerate() -> Result<Vec<VulkanAdapter>> {
    let unavailable = |error: Error| Error::Unavailable(error.to_string());
    let instance = VulkanInstance::get().map_err(unavailable)?;
    // SAFETY: the process's one instance is never destroyed.
    let devices = unsafe { instance.raw.enumerate_physical_devices() };
    let (mut adapters, mut reasons) = (Vec::new(), Vec::new());
    for physical in devices.during("vkEnumeratePhysicalDevices").map_err(unavailable)? {
        match DriverSurvey::take(instance, physical).and_then(|s| describe(instance, physical, &s))
        {
            Ok(adapter) => adapters.push(adapter),
            Err(reason) => reasons.push(reason.to_string()),
        }
    }
    if !adapters.is_empty() {
        return Ok(adapters);
    }
    Err(Error::Unavailable(if reasons.is_empty() {
        "no Vulkan driver found a device; install the one for your GPU".into()
    } else {
        format!("no Vulkan device is usable: {}; a newer driver may help", reasons.join("; "))
    }))
}

impl Adapter for VulkanAdapter {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn location(&self) -> Location {
        self.location
    }

    fn open(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(VulkanQueue::open(self)?))
    }
}

pub fn describe(
    instance: &'static VulkanInstance,
    physical: vk::PhysicalDevice,
    survey: &DriverSurvey,
) -> Result<VulkanAdapter> {
    survey.check_needs()?;
    let target = capabilities::target(survey);
    let limits = &survey.properties.limits;
    let kind = match survey.properties.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
        vk::PhysicalDeviceType::CPU => DeviceKind::Software,
        _ => DeviceKind::Integrated,
    };
    let heaps = survey.memory.memory_heaps_as_slice().iter();
    let local = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    let bytes = local.map(|heap| heap.size).max().unwrap_or(0);
    let sizes =
        [survey.properties11.max_memory_allocation_size, survey.maintenance4.max_buffer_size];
    let largest = sizes.into_iter().filter(|&size| size != 0).fold(bytes, u64::min);
    // Drivers count a launch's threads in 32 bits. A report without 64-bit atomics has less room.
    let max_teams = match target.capabilities.buffer_atomics64 {
        true => u32::MAX / target.capabilities.max_team_size,
        false => u16::MAX.into(),
    };
    let info = DeviceInfo {
        name: survey.name(),
        vendor: match survey.properties.vendor_id {
            0x10DE => Vendor::Nvidia,
            0x1002 => Vendor::Amd,
            0x8086 => Vendor::Intel,
            0x106B => Vendor::Apple,
            _ => Vendor::Other,
        },
        kind,
        arch: ARCH.into(),
        memory: bytes,
        max_allocation: (largest / memory::ALIGNMENT).saturating_sub(1) * memory::ALIGNMENT,
        compute_units: compute_units(survey, kind),
        max_teams: limits.max_compute_work_group_count[0].min(max_teams),
        capabilities: target.capabilities,
    };
    Ok(VulkanAdapter {
        instance,
        physical,
        info,
        target,
        version: survey.version,
        family: survey.compute_family().expect("it is among the needs"),
        memory: survey.memory,
        max_allocations: limits.max_memory_allocation_count,
        identity: survey.identity(),
        location: survey.location(),
    })
}

fn compute_units(survey: &DriverSurvey, kind: DeviceKind) -> u32 {
    match (survey.nvidia.shader_sm_count.max(survey.amd.active_compute_unit_count), kind) {
        (0, DeviceKind::Discrete) => 64,
        (0, DeviceKind::Integrated) => 16,
        (0, DeviceKind::Software) => {
            std::thread::available_parallelism().map_or(1, |n| n.get() as _)
        }
        (reported, _) => reported,
    }
}
