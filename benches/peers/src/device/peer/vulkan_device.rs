//! The setting up of a Vulkan device and its buffers.

use ash::vk::{self, MemoryPropertyFlags};
use std::sync::LazyLock;

/// It is never destroyed, since drivers crash when they are unloaded.
static INSTANCE: LazyLock<(ash::Entry, ash::Instance)> = LazyLock::new(|| {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    // SAFETY: the library is the Vulkan loader, and `info` is valid.
    unsafe {
        let entry = ash::Entry::load().expect("there is a Vulkan loader");
        let instance = entry.create_instance(&info, None).expect("vkCreateInstance");
        (entry, instance)
    }
});

/// It lasts as long as the process.
pub struct Gpu {
    pub raw: ash::Device,
    pub family: u32,
    pub is_software: bool,
    memory: vk::PhysicalDeviceMemoryProperties,
}

#[derive(Clone, Copy, Default)]
pub struct PeerBuffer {
    pub raw: vk::Buffer,
    pub memory: vk::DeviceMemory,
    pub address: u64,
    pub bytes: usize,
}

impl Gpu {
    /// Opens the first device of this name, which has Vulkan 1.2.
    pub fn open(name: &str) -> Result<Self, &'static str> {
        let instance = &INSTANCE.1;
        // SAFETY: these are queries on the instance's own devices.
        let (physical, properties, has, families, memory) = unsafe {
            let all = instance.enumerate_physical_devices().expect("vkEnumeratePhysicalDevices");
            let (physical, properties) = (all.into_iter())
                .map(|physical| (physical, instance.get_physical_device_properties(physical)))
                .find(|(_, it)| it.device_name_as_c_str().is_ok_and(|it| it.to_str() == Ok(name)))
                .ok_or("the device is not found")?;
            (
                physical,
                properties,
                instance.get_physical_device_features(physical),
                instance.get_physical_device_queue_family_properties(physical),
                instance.get_physical_device_memory_properties(physical),
            )
        };
        if has.shader_float64 == vk::FALSE {
            return Err("the device has no f64");
        }
        let computes =
            |it: &vk::QueueFamilyProperties| it.queue_flags.contains(vk::QueueFlags::COMPUTE);
        let family = families.iter().position(computes).ok_or("no queue computes")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let features = vk::PhysicalDeviceFeatures::default().shader_float64(true);
        let mut features12 =
            vk::PhysicalDeviceVulkan12Features::default().buffer_device_address(true);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&features)
            .push_next(&mut features12);
        // SAFETY: `info` is valid, and a missing feature is an error.
        let raw = unsafe { instance.create_device(physical, &info, None) }.expect("vkCreateDevice");
        let is_software = properties.device_type == vk::PhysicalDeviceType::CPU;
        Ok(Self { raw, family, is_software, memory })
    }

    pub fn buffer(&self, bytes: usize, flags: MemoryPropertyFlags) -> PeerBuffer {
        let usage = vk::BufferUsageFlags::TRANSFER_SRC
            | vk::BufferUsageFlags::TRANSFER_DST
            | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        let info = vk::BufferCreateInfo::default().size(bytes as u64).usage(usage);
        let mut addressable =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        // SAFETY: the memory is new, and of a size and type that suit the buffer.
        unsafe {
            let raw = self.raw.create_buffer(&info, None).expect("vkCreateBuffer");
            let needs = self.raw.get_buffer_memory_requirements(raw);
            let suits = |&(index, ty): &(u32, &vk::MemoryType)| {
                needs.memory_type_bits >> index & 1 == 1 && ty.property_flags.contains(flags)
            };
            let found = (0..).zip(self.memory.memory_types_as_slice()).find(suits);
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(found.expect("the device has such memory").0)
                .push_next(&mut addressable);
            let memory = self.raw.allocate_memory(&info, None).expect("vkAllocateMemory");
            self.raw.bind_buffer_memory(raw, memory, 0).expect("vkBindBufferMemory");
            let info = vk::BufferDeviceAddressInfo::default().buffer(raw);
            PeerBuffer { raw, memory, address: self.raw.get_buffer_device_address(&info), bytes }
        }
    }

    /// # Safety
    /// The buffer is the default one or live, and is not used again.
    pub unsafe fn free(&self, buffer: PeerBuffer) {
        // SAFETY: the caller is done with it.
        unsafe {
            self.raw.destroy_buffer(buffer.raw, None);
            self.raw.free_memory(buffer.memory, None);
        }
    }
}
