//! Maps device addresses to Vulkan buffers, and records the copies between them.
//!
//! Kernels and [`Staging`](omp_backend::Staging) name memory by address, but Vulkan's transfer
//! commands want a buffer and an offset.

use crate::device::LogicalDevice;
use crate::memory::{ALIGNMENT, MemoryPreference, VulkanBuffer};
use crate::timeline::CommandTimeline;
use ash::vk;
use omp_backend::{DeviceKind, Error, Result, Stream, lock};
use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

pub struct Transfers {
    /// Declared first so that it drops first, which waits for the device to be idle.
    pub timeline: CommandTimeline,
    device: Arc<LogicalDevice>,
    /// Device allocations, by device address.
    allocations: BufferMap,
    /// Staging buffers, by host address.
    pinned: BufferMap,
    /// For each event, the batch that it waits for.
    events: Mutex<Vec<u64>>,
}

/// A byte's position as transfer commands take it: a buffer and an offset.
#[derive(Clone, Copy)]
pub struct BufferPosition {
    pub buffer: vk::Buffer,
    pub offset: u64,
    /// The byte's host address, if the buffer is mapped.
    pub mapped: Option<*mut u8>,
}

#[derive(Default)]
struct BufferMap(Mutex<BTreeMap<u64, VulkanBuffer>>);

impl BufferMap {
    fn position(&self, address: u64) -> BufferPosition {
        let buffers = lock(&self.0);
        let (start, buffer) = buffers.range(..=address).next_back().expect("the address is live");
        let offset = address - start;
        let mapped = buffer.mapped.map(|base| base.as_ptr().wrapping_add(offset as usize));
        BufferPosition { buffer: buffer.raw, offset, mapped }
    }

    fn remove(&self, address: u64) -> Option<VulkanBuffer> {
        let start = address - self.position(address).offset;
        lock(&self.0).remove(&start)
    }
}

impl Transfers {
    pub fn new(device: &Arc<LogicalDevice>) -> Result<Self> {
        Ok(Self {
            timeline: CommandTimeline::new(device)?,
            device: Arc::clone(device),
            allocations: BufferMap::default(),
            pinned: BufferMap::default(),
            events: Mutex::default(),
        })
    }

    /// The memory for the user's arrays.
    pub fn usual_memory(&self) -> MemoryPreference {
        match self.device.adapter.info.kind {
            DeviceKind::Discrete => MemoryPreference::Device,
            _ => MemoryPreference::Unified,
        }
    }

    /// Allocates `bytes` that kernels can reach, and returns their aligned device address.
    pub fn allocate(&self, bytes: u64, preference: MemoryPreference) -> Result<u64> {
        let info = &self.device.adapter.info;
        if bytes > info.max_allocation {
            return Err(Error::OutOfMemory { bytes });
        }
        let mut buffer = VulkanBuffer::new(&self.device, bytes.max(ALIGNMENT), preference)?;
        // Padding is added only on a retry. A GPU's blocks are aligned anyway, and padding each one
        // could cost an extra large page.
        if !buffer.address.is_multiple_of(ALIGNMENT) {
            drop(buffer);
            buffer = VulkanBuffer::new(&self.device, bytes + ALIGNMENT, preference)?;
        }
        let address = buffer.address;
        lock(&self.allocations.0).insert(address, buffer);
        Ok(address.next_multiple_of(ALIGNMENT))
    }

    /// Frees the live allocation at `address`, after all earlier work.
    pub fn free(&self, address: u64) {
        // After a failure the device may still use the memory, so it is kept until the queue drops.
        if self.timeline.finish().is_ok() {
            self.allocations.remove(address);
        }
    }

    /// Resolves a device address, which must be inside a live allocation.
    pub fn position(&self, address: u64) -> BufferPosition {
        self.allocations.position(address)
    }

    /// Records a copy.
    ///
    /// Each range must lie in its buffer, and the two must not overlap.
    pub unsafe fn copy(&self, to: BufferPosition, from: BufferPosition, len: u64) -> Result<()> {
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: len };
        self.timeline.record(|raw, commands| {
            // SAFETY: our caller guarantees that the ranges are in bounds and disjoint. A buffer is
            // freed only after the timeline has finished its copies.
            unsafe { raw.cmd_copy_buffer(commands, from.buffer, to.buffer, &[region]) }
        })
    }
}

// SAFETY: the timeline runs commands in order, and makes a batch's writes visible to the host when
// it ends. Pinned memory is coherent, so a submission makes host writes visible to the device.
unsafe impl Stream for Transfers {
    type Event = usize;

    fn allocate_pinned(&self, bytes: usize) -> Result<NonNull<u8>> {
        let buffer = VulkanBuffer::new(&self.device, bytes as u64, MemoryPreference::Host)?;
        let memory = buffer.mapped.expect("host memory is mapped");
        lock(&self.pinned.0).insert(memory.as_ptr() as u64, buffer);
        Ok(memory)
    }

    unsafe fn free_pinned(&self, memory: NonNull<u8>) {
        self.pinned.remove(memory.as_ptr() as u64);
    }

    fn create_event(&self) -> Result<usize> {
        let mut events = lock(&self.events);
        events.push(0);
        Ok(events.len() - 1)
    }

    // An event is only an index into `events`, so there is no driver object to destroy.
    unsafe fn destroy_event(&self, _: usize) {}

    unsafe fn record(&self, event: usize) -> Result<()> {
        self.timeline.submit().map(|batch| lock(&self.events)[event] = batch)
    }

    unsafe fn wait_for(&self, event: usize) -> Result<()> {
        let batch = lock(&self.events)[event];
        self.timeline.wait_for(batch)
    }

    unsafe fn start_upload(&self, to: u64, from: *const u8, len: usize) -> Result<()> {
        // SAFETY: our caller guarantees that `to` is in a live allocation and `from` in pinned
        // memory. Those are different buffers, so they can't overlap.
        unsafe { self.copy(self.position(to), self.pinned.position(from as u64), len as u64) }
    }

    unsafe fn start_download(&self, to: *mut u8, from: u64, len: usize) -> Result<()> {
        // SAFETY: our caller guarantees that `from` is in a live allocation and `to` in pinned
        // memory. Those are different buffers, so they can't overlap.
        unsafe { self.copy(self.pinned.position(to as u64), self.position(from), len as u64) }
    }
}
