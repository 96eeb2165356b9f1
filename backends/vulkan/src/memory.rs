//! Allocates Vulkan buffers, each bound to its own block of memory, and chooses memory types.

use crate::device::LogicalDevice;
use crate::error::During;
use ash::prelude::VkResult;
use ash::vk::{self, MemoryPropertyFlags as Flags};
use omp_backend::{Error, Result};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// The alignment that [`Queue::allocate`](omp_backend::Queue::allocate) promises.
pub const ALIGNMENT: u64 = 256;

const COHERENT: Flags =
    Flags::from_raw(Flags::HOST_VISIBLE.as_raw() | Flags::HOST_COHERENT.as_raw());
/// Preferred for mapping, because the host reads uncached memory many times slower.
const CACHED: Flags = Flags::from_raw(COHERENT.as_raw() | Flags::HOST_CACHED.as_raw());
const UNIFIED: Flags = Flags::from_raw(CACHED.as_raw() | Flags::DEVICE_LOCAL.as_raw());

/// Which side needs fast access to a buffer. This decides its memory type.
#[derive(Clone, Copy, PartialEq)]
pub enum MemoryPreference {
    Device,
    /// The device, and also the host if the device has memory that suits both.
    Unified,
    Host,
}

impl MemoryPreference {
    /// The acceptable kinds of memory, best first.
    fn choices(self) -> &'static [Flags] {
        match self {
            Self::Device => &[Flags::DEVICE_LOCAL],
            Self::Unified => &[UNIFIED, Flags::DEVICE_LOCAL],
            Self::Host => &[CACHED, COHERENT],
        }
    }
}

/// A `VkBuffer` and its memory. Its owner must not drop it while the device may still use it.
pub struct VulkanBuffer {
    device: Arc<LogicalDevice>,
    memory: vk::DeviceMemory,
    pub raw: vk::Buffer,
    /// The device address, through which kernels access the buffer.
    pub address: u64,
    /// The host address, if the memory is mapped.
    pub mapped: Option<NonNull<u8>>,
}

// SAFETY: only `mapped` is not `Send`, and a mapping is valid on every thread.
unsafe impl Send for VulkanBuffer {}
// SAFETY: `&self` only exposes copies of handles and addresses. Whoever dereferences `mapped` must
// synchronize that access.
unsafe impl Sync for VulkanBuffer {}

impl VulkanBuffer {
    pub fn new(
        device: &Arc<LogicalDevice>,
        bytes: u64,
        preference: MemoryPreference,
    ) -> Result<Self> {
        let earlier = device.allocations.fetch_add(1, Relaxed);
        let mut buffer = Self {
            device: Arc::clone(device),
            memory: vk::DeviceMemory::null(),
            raw: vk::Buffer::null(),
            address: 0,
            mapped: None,
        };
        if earlier >= device.adapter.max_allocations {
            return Err(Error::OutOfMemory { bytes });
        }
        let raw = &device.raw;
        let usage = vk::BufferUsageFlags::TRANSFER_SRC
            | vk::BufferUsageFlags::TRANSFER_DST
            | vk::BufferUsageFlags::STORAGE_BUFFER
            | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        let info = vk::BufferCreateInfo::default().size(bytes).usage(usage);
        // SAFETY: `info` has a nonzero size, and the device was created with the buffer device
        // address feature that its usage needs.
        buffer.raw = room(unsafe { raw.create_buffer(&info, None) }, "vkCreateBuffer", bytes)?;
        // SAFETY: the buffer was just created on this device.
        let needs = unsafe { raw.get_buffer_memory_requirements(buffer.raw) };
        let (index, flags) = memory_type(&device.adapter.memory, needs, preference)
            .ok_or(Error::OutOfMemory { bytes })?;

        let mut addressable =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index)
            .push_next(&mut addressable);
        let address = vk::BufferDeviceAddressInfo::default().buffer(buffer.raw);
        // SAFETY: the allocation has the size and a memory type that the buffer requires, and fits
        // its heap. Both objects are new and unbound, and the address is queried after binding.
        unsafe {
            buffer.memory = room(raw.allocate_memory(&info, None), "vkAllocateMemory", bytes)?;
            room(
                raw.bind_buffer_memory(buffer.raw, buffer.memory, 0),
                "vkBindBufferMemory",
                bytes,
            )?;
            buffer.address = raw.get_buffer_device_address(&address);
        }
        if flags.contains(COHERENT) {
            // SAFETY: the memory is host-visible, not yet mapped, and at least `bytes` long.
            let mapped = unsafe { raw.map_memory(buffer.memory, 0, bytes, Default::default()) };
            buffer.mapped = NonNull::new(room(mapped, "vkMapMemory", bytes)?.cast());
        }
        Ok(buffer)
    }
}

impl Drop for VulkanBuffer {
    fn drop(&mut self) {
        // SAFETY: each handle is ours or null, and the buffer's owner drops it only after the
        // device has finished with it.
        unsafe {
            self.device.raw.destroy_buffer(self.raw, None);
            self.device.raw.free_memory(self.memory, None);
        }
        self.device.allocations.fetch_sub(1, Relaxed);
    }
}

/// The index of the best memory type for a buffer, and the flags that it was chosen for. The first
/// match is taken, since drivers list the plainest and fastest types first.
pub fn memory_type(
    memory: &vk::PhysicalDeviceMemoryProperties,
    needs: vk::MemoryRequirements,
    preference: MemoryPreference,
) -> Option<(u32, Flags)> {
    preference.choices().iter().find_map(|&flags| {
        let mut types = (0..).zip(memory.memory_types_as_slice());
        let (index, _) = types.find(|&(index, ty)| {
            needs.memory_type_bits >> index & 1 == 1
                && ty.property_flags.contains(flags)
                && memory.memory_heaps[ty.heap_index as usize].size >= needs.size
        })?;
        Some((index, flags))
    })
}

/// Maps exhausted memory to [`Error::OutOfMemory`], from which the runtime can recover.
fn room<T>(result: VkResult<T>, call: &'static str, bytes: u64) -> Result<T> {
    match result {
        Err(
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_MEMORY_MAP_FAILED,
        ) => Err(Error::OutOfMemory { bytes }),
        other => other.during(call),
    }
}
