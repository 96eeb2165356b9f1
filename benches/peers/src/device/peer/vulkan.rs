//! The shaders in `glsl/`. Each run records a command buffer, submits it and waits for a fence.

use super::vulkan_device::{Gpu, PeerBuffer};
use super::{Direction, Dispatch, Embedded, Parameters, Peer};
use ash::vk::{self, AccessFlags as Access, Handle, MemoryPropertyFlags as Memory};
use ash::vk::{PipelineStageFlags as Stage, ShaderStageFlags};
use std::{io, ptr, slice, thread};

const SHADERS: Embedded = include!(concat!(env!("OUT_DIR"), "/spirv.rs"));

/// Core Vulkan doesn't tell. Few GPUs have more.
const COMPUTE_UNITS: usize = 128;

pub struct Glsl {
    gpu: Gpu,
    queue: vk::Queue,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    /// Whether a wait spins, which a GPU's driver answers sooner. A software device needs the core.
    polls: bool,
    layout: vk::PipelineLayout,
    buffers: Vec<PeerBuffer>,
    pinned: (PeerBuffer, *mut u8),
}

impl Glsl {
    pub fn open(name: &str, is_software: bool) -> Result<Self, &'static str> {
        let gpu = SHADERS.and_then(|_| Gpu::open(name))?;
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(gpu.family);
        let ranges = [vk::PushConstantRange::default()
            .stage_flags(ShaderStageFlags::COMPUTE)
            .size(size_of::<Parameters>() as u32)];
        let layout = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges);
        let raw = &gpu.raw;
        // SAFETY: all that is asked for is valid on any device.
        unsafe {
            let pool = raw.create_command_pool(&pool, None).expect("vkCreateCommandPool");
            let one = vk::CommandBufferAllocateInfo::default().command_pool(pool);
            let commands = raw.allocate_command_buffers(&one.command_buffer_count(1));
            Ok(Self {
                queue: raw.get_device_queue(gpu.family, 0),
                commands: commands.expect("vkAllocateCommandBuffers")[0],
                polls: !is_software,
                fence: raw.create_fence(&Default::default(), None).expect("vkCreateFence"),
                layout: raw.create_pipeline_layout(&layout, None).expect("vkCreatePipelineLayout"),
                buffers: Vec::new(),
                pinned: (PeerBuffer::default(), ptr::dangling_mut()),
                gpu,
            })
        }
    }

    /// Runs the commands that `record` writes, and waits for them.
    fn submit(&self, record: impl FnOnce()) {
        let (raw, commands, fences) = (&self.gpu.raw, [self.commands], [self.fence]);
        let begin = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let submit = vk::SubmitInfo::default().command_buffers(&commands);
        // SAFETY: the last submission has ended, and no other thread has these objects.
        unsafe {
            raw.begin_command_buffer(self.commands, &begin).expect("vkBeginCommandBuffer");
            record();
            self.barrier();
            raw.end_command_buffer(self.commands).expect("vkEndCommandBuffer");
            raw.queue_submit(self.queue, &[submit], self.fence).expect("vkQueueSubmit");
            while self.polls && !raw.get_fence_status(self.fence).expect("vkGetFenceStatus") {}
            raw.wait_for_fences(&fences, true, u64::MAX).expect("vkWaitForFences");
            raw.reset_fences(&fences).expect("vkResetFences");
        }
    }

    /// Shows all that was written so far to later commands and to the host.
    fn barrier(&self) {
        let work = Stage::COMPUTE_SHADER | Stage::TRANSFER;
        let memory = [vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)];
        let (raw, later, flags) = (&self.gpu.raw, work | Stage::HOST, Default::default());
        // SAFETY: it is called only while recording.
        unsafe { raw.cmd_pipeline_barrier(self.commands, work, later, flags, &memory, &[], &[]) }
    }

    fn record_copy(&self, direction: Direction, allocation: u64, bytes: usize) {
        let buffer = self.buffers.iter().find(|it| it.address == allocation).expect("it is live");
        assert!(bytes <= buffer.bytes.min(self.pinned.0.bytes));
        let (from, to) = match direction {
            Direction::ToDevice => (self.pinned.0.raw, buffer.raw),
            Direction::ToHost => (buffer.raw, self.pinned.0.raw),
        };
        let region = vk::BufferCopy::default().size(bytes as u64);
        // SAFETY: it is called only while recording, and the range is in both buffers.
        unsafe { self.gpu.raw.cmd_copy_buffer(self.commands, from, to, &[region]) }
    }
}

impl Peer for Glsl {
    fn name(&self) -> &'static str {
        "GLSL"
    }

    fn compute_units(&self) -> usize {
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        if self.gpu.is_software { cores() } else { COMPUTE_UNITS }
    }

    fn load(&mut self, kernel: &str) -> u64 {
        let shader = SHADERS.into_iter().flatten().find(|(name, _)| *name == kernel);
        let mut bytes = io::Cursor::new(shader.expect("each kernel has a shader").1);
        let words = ash::util::read_spv(&mut bytes).expect("it is SPIR-V");
        let code = vk::ShaderModuleCreateInfo::default().code(&words);
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(ShaderStageFlags::COMPUTE);
        let (raw, info) = (&self.gpu.raw, vk::ComputePipelineCreateInfo::default());
        // SAFETY: the code is valid, and its push constants fit the layout.
        unsafe {
            let module = raw.create_shader_module(&code, None).expect("vkCreateShaderModule");
            let info = info.stage(stage.name(c"main").module(module)).layout(self.layout);
            let built = raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            raw.destroy_shader_module(module, None);
            built.expect("vkCreateComputePipelines")[0].as_raw()
        }
    }

    fn allocate(&mut self, bytes: usize) -> u64 {
        self.buffers.push_mut(self.gpu.buffer(bytes, Memory::DEVICE_LOCAL)).address
    }

    fn free_all(&mut self) {
        // SAFETY: the device is idle between calls.
        self.buffers.drain(..).for_each(|buffer| unsafe { self.gpu.free(buffer) });
    }

    fn pinned(&mut self, bytes: usize) -> &mut [u8] {
        if self.pinned.0.bytes < bytes {
            let flags = Memory::HOST_VISIBLE | Memory::HOST_COHERENT | Memory::HOST_CACHED;
            let buffer = self.gpu.buffer(bytes, flags);
            // SAFETY: the device is idle between calls, and the host can reach the new memory.
            unsafe {
                self.gpu.free(self.pinned.0);
                let all =
                    self.gpu.raw.map_memory(buffer.memory, 0, bytes as u64, Default::default());
                self.pinned = (buffer, all.expect("vkMapMemory").cast());
                self.pinned.1.write_bytes(0, bytes);
            }
        }
        // SAFETY: that much is mapped and initialized, and the device is idle during the borrow.
        unsafe { slice::from_raw_parts_mut(self.pinned.1, bytes) }
    }

    unsafe fn copy(&mut self, direction: Direction, allocation: u64, bytes: usize) {
        self.submit(|| self.record_copy(direction, allocation, bytes));
    }

    unsafe fn run(&mut self, dispatches: &[Dispatch], parameters: &Parameters, bytes: usize) {
        let (raw, commands, words) = (&self.gpu.raw, self.commands, bytemuck::bytes_of(parameters));
        // SAFETY: the caller vouches for the kernels and their parameters.
        self.submit(|| unsafe {
            raw.cmd_push_constants(commands, self.layout, ShaderStageFlags::COMPUTE, 0, words);
            for (number, &(pipeline, groups)) in dispatches.iter().enumerate() {
                if number > 0 {
                    self.barrier();
                }
                let pipeline = vk::Pipeline::from_raw(pipeline);
                raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
                raw.cmd_dispatch(commands, groups, 1, 1);
            }
            if bytes > 0 {
                self.barrier();
                self.record_copy(Direction::ToHost, parameters[0], bytes);
            }
        });
    }
}
