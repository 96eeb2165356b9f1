//! The [`Queue`] of an open Vulkan device: allocations, copies and launches.

use crate::adapter::VulkanAdapter;
use crate::device::LogicalDevice;
use crate::memory::{MemoryPreference, VulkanBuffer};
use crate::parameters::{self, PUSH_WORDS};
use crate::pipeline::Pipelines;
use crate::spirv::{self, Target};
use crate::timeline::CommandTimeline;
use crate::transfers::Transfers;
use ash::vk::{self, Handle};
use omp_backend::thresholds::Threshold;
use omp_backend::{
    Allocation, Bytes, Dispatch, HostCopy, Image, MAX_PARAMETERS, Pointer, Program, Queue, Result,
    Staging,
};
use omp_ir::Kernel;
use std::mem::MaybeUninit;
use std::slice;
use std::sync::Arc;

/// The upload size from which waiting for a busy device, and then writing mapped memory directly,
/// is cheaper than a staged copy.
const WORTH_A_WAIT: Threshold = Threshold { real: 256 << 10, lowered: 64 << 10 };

/// An [`Allocation`] is its device address and a [`Program`] is its pipeline's handle, so a launch
/// looks nothing up.
pub struct VulkanQueue {
    /// Declared first so that it drops first, which waits for the device to be idle.
    staging: Staging<Transfers>,
    pipelines: Pipelines,
    /// The parameters that don't fit in push constants. Launches run one at a time, so they share
    /// one buffer.
    spill: VulkanBuffer,
    target: Target,
}

impl VulkanQueue {
    pub fn open(adapter: &VulkanAdapter) -> Result<Self> {
        let device = Arc::new(LogicalDevice::create(adapter)?);
        Ok(Self {
            staging: Staging::new(Transfers::new(&device)?),
            pipelines: Pipelines::new(&device)?,
            spill: VulkanBuffer::new(&device, 8 * MAX_PARAMETERS as u64, MemoryPreference::Device)?,
            target: adapter.target,
        })
    }

    pub fn transfers(&self) -> &Transfers {
        self.staging.stream()
    }

    fn timeline(&self) -> &CommandTimeline {
        &self.transfers().timeline
    }
}

impl Queue for VulkanQueue {
    fn allocate(&self, bytes: u64) -> Result<Allocation> {
        let transfers = self.transfers();
        transfers.allocate(bytes, transfers.usual_memory()).map(Allocation)
    }

    fn allocate_mapped(&self, bytes: u64) -> Result<Allocation> {
        self.transfers().allocate(bytes, MemoryPreference::Host).map(Allocation)
    }

    fn set_host_copy(&mut self, copy: HostCopy) {
        self.staging.host_copy = copy;
    }

    fn allocations_are_addresses(&self) -> bool {
        true
    }

    unsafe fn free(&self, allocation: Allocation) {
        self.transfers().free(allocation.0);
    }

    unsafe fn upload(&self, to: Pointer, from: &Bytes) -> Result<()> {
        if let Some(mapped) = self.transfers().position(to.address()).mapped
            && (from.len() >= WORTH_A_WAIT.bytes() || self.timeline().is_idle()?)
        {
            self.wait()?;
            // SAFETY: our caller guarantees that the range lies in the allocation, which is mapped
            // whole. The wait ended all earlier device work on it.
            let to = unsafe { slice::from_raw_parts_mut(mapped.cast(), from.len()) };
            (self.staging.host_copy)(to, from);
            return Ok(());
        }
        // SAFETY: our caller guarantees a live destination, and `free` waits for the copy.
        unsafe { self.staging.upload(to.address(), from) }
    }

    unsafe fn download(&self, to: &mut Bytes, from: Pointer) -> Result<()> {
        let Some(mapped) = self.transfers().position(from.address()).mapped else {
            // SAFETY: our caller guarantees a live source, and `free` waits for the copy.
            return unsafe { self.staging.download(to, from.address()) };
        };
        self.wait()?;
        // SAFETY: our caller guarantees that the range lies in the allocation, which is mapped
        // whole. The wait ended the device's writes, and made them visible to the host.
        let from = unsafe { slice::from_raw_parts(mapped.cast(), to.len()) };
        (self.staging.host_copy)(to, from);
        Ok(())
    }

    unsafe fn fill(&self, to: Pointer, len: u64, byte: u8) -> Result<()> {
        // `vkCmdFillBuffer` fills only whole words, so unaligned ends are uploaded.
        let head = (to.address().wrapping_neg() % 4).min(len);
        let words = (len - head) / 4 * 4;
        for (start, end) in [(0, head), (head + words, len)] {
            if start < end {
                let bytes = &[MaybeUninit::new(byte); 3][..(end - start) as usize];
                // SAFETY: `start..end` is inside the range that our caller guarantees to be live.
                unsafe { self.upload(to.offset_by(start as i64), bytes)? };
            }
        }
        if words == 0 {
            return Ok(());
        }
        let position = self.transfers().position(to.address() + head);
        let word = u32::from_ne_bytes([byte; 4]);
        self.timeline().record(|raw, commands| {
            // SAFETY: the offset and size are multiples of 4, and inside the range that our caller
            // guarantees to be live. `record` passes a command buffer that is recording.
            unsafe { raw.cmd_fill_buffer(commands, position.buffer, position.offset, words, word) }
        })
    }

    unsafe fn copy(&self, to: Pointer, from: Pointer, len: u64) -> Result<()> {
        let [to, from] = [to, from].map(|pointer| self.transfers().position(pointer.address()));
        // SAFETY: our caller guarantees that each range lies in its allocation, and that the two
        // don't overlap.
        unsafe { self.transfers().copy(to, from, len) }
    }

    fn compile(&self, kernel: &Kernel) -> Result<Image> {
        spirv::compile(kernel, &self.target)
    }

    fn adopt(&self, kernel: &Kernel, image: Image) -> Option<Image> {
        spirv::adopt(kernel, image, &self.target)
    }

    unsafe fn load(&self, kernel: &Kernel, image: &Image) -> Result<Program> {
        // SAFETY: our caller guarantees that this back end compiled `image` from `kernel`.
        unsafe { self.pipelines.load(kernel, image) }.map(|pipeline| Program(pipeline.as_raw()))
    }

    unsafe fn launch(&self, launch: Dispatch<'_>) -> Result<()> {
        let buffers = launch.buffers.iter().copied().map(Pointer::address);
        let mut words = buffers.chain(launch.arguments.iter().copied()).map(u64::to_ne_bytes);
        let count = parameters::pushed(launch.buffers.len() + launch.arguments.len());
        let mut pushed = [self.spill.address.to_ne_bytes(); PUSH_WORDS];
        pushed[..count].iter_mut().zip(&mut words).for_each(|(slot, word)| *slot = word);
        let spilled: Vec<u8> = words.flatten().collect();

        let pipeline = vk::Pipeline::from_raw(launch.program.0);
        let (layout, stage) = (self.pipelines.layout, vk::ShaderStageFlags::COMPUTE);
        self.timeline().record(|raw, commands| {
            // SAFETY: our caller guarantees that the program is one of our pipelines, and that the
            // parameters suit its kernel. `record`'s barrier orders the spill buffer's update after
            // earlier launches, and the barrier here orders it before this one.
            unsafe {
                if !spilled.is_empty() {
                    raw.cmd_update_buffer(commands, self.spill.raw, 0, &spilled);
                    self.timeline().barrier(commands);
                }
                raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
                raw.cmd_push_constants(commands, layout, stage, 0, pushed.as_flattened());
                raw.cmd_dispatch(commands, launch.teams, 1, 1);
            }
        })
    }

    fn flush(&self) -> Result<()> {
        self.timeline().submit().map(drop)
    }

    fn wait(&self) -> Result<()> {
        self.timeline().finish()
    }
}
