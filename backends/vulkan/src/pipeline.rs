//! Builds compute pipelines from SPIR-V, using the driver's pipeline cache on disk.

use crate::device::LogicalDevice;
use crate::error::{self, During};
use crate::parameters::PUSH_WORDS;
use crate::{ARCH, spirv};
use ash::prelude::VkResult;
use ash::vk;
use omp_backend::{DiskCache, Error, Image, Result, lock};
use omp_ir::Kernel;
use std::ffi::CString;
use std::sync::{Arc, Mutex};

/// All pipelines of a device. The owner must not drop this while the device may still run one.
pub struct Pipelines {
    device: Arc<LogicalDevice>,
    /// The layout that all pipelines share: push constants and nothing else.
    pub layout: vk::PipelineLayout,
    loaded: Mutex<Vec<vk::Pipeline>>,
}

impl Pipelines {
    pub fn new(device: &Arc<LogicalDevice>) -> Result<Self> {
        let mut pipelines = Self {
            device: Arc::clone(device),
            layout: vk::PipelineLayout::null(),
            loaded: Mutex::default(),
        };
        let ranges = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(8 * PUSH_WORDS as u32)];
        let layout = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges);
        let raw = &device.raw;
        // SAFETY: the range is 128 bytes, which every device's `maxPushConstantsSize` covers.
        unsafe {
            pipelines.layout =
                raw.create_pipeline_layout(&layout, None).during("vkCreatePipelineLayout")?;
        }
        Ok(pipelines)
    }

    /// Builds the pipeline of `kernel`, holding no lock while the driver compiles.
    ///
    /// If `image` is SPIR-V, it must be what this crate compiled from `kernel`.
    pub unsafe fn load(&self, kernel: &Kernel, image: &Image) -> Result<vk::Pipeline> {
        if image.arch != ARCH {
            return Err(Error::Unsupported(format!(
                "`{}` was compiled for {}, but a Vulkan device runs {ARCH}",
                kernel.name, image.arch
            )));
        }
        let words = spirv::words(&image.bytes);
        let target = &self.device.adapter.target;
        target.admit(kernel, &words)?;
        let name = CString::new(&*kernel.name).expect("a kernel's name is an identifier");
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .name(&name);
        // Requiring full subgroups also pins their size to the one that the device reports.
        if spirv::uses_subgroups(&words) {
            stage = stage.flags(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS);
        }

        let raw = &self.device.raw;
        let code = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: our caller guarantees that our emitter made the code, so it is valid SPIR-V, and
        // `admit` has checked that the device has the features that it declares.
        let module = unsafe { raw.create_shader_module(&code, None) };
        let module = accepted(module, "vkCreateShaderModule", kernel)?;
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(stage.module(module))
            .layout(self.layout);
        // SAFETY: `module`, the layout and `cache` are live on this device, and `name` is the
        // module's entry point. Vulkan lets a shader module be destroyed once its pipelines exist.
        let built = self.with_cache(image, |cache| unsafe {
            let built = raw.create_compute_pipelines(cache, &[info], None);
            raw.destroy_shader_module(module, None);
            built.map_err(|(_, code)| code)
        });
        let pipeline = accepted(built, "vkCreateComputePipelines", kernel)?[0];
        lock(&self.loaded).push(pipeline);
        Ok(pipeline)
    }

    /// Calls `build` with a pipeline cache that holds what the driver saved for `image` in an
    /// earlier run. If there was nothing, the cache is saved to disk afterwards.
    fn with_cache<T>(
        &self,
        image: &Image,
        build: impl FnOnce(vk::PipelineCache) -> VkResult<T>,
    ) -> VkResult<T> {
        let Some(disk) = DiskCache::shared() else { return build(vk::PipelineCache::null()) };
        let (raw, key) =
            (&self.device.raw, [self.device.adapter.identity.as_bytes(), &image.bytes]);
        let kept = disk.get(&key).unwrap_or_default();
        let info = vk::PipelineCacheCreateInfo::default().initial_data(&kept);
        // SAFETY: the data is empty, or came from `vkGetPipelineCacheData` of the same device and
        // driver build, which are part of its key.
        let Ok(cache) = (unsafe { raw.create_pipeline_cache(&info, None) }) else {
            return build(vk::PipelineCache::null());
        };
        let built = build(cache);
        if built.is_ok() && kept.is_empty() {
            // SAFETY: `cache` was created above, and is destroyed only below.
            _ = unsafe { raw.get_pipeline_cache_data(cache) }.map(|data| disk.put(&key, &data));
        }
        // SAFETY: `build` has returned, and a pipeline doesn't depend on the cache that built it.
        unsafe { raw.destroy_pipeline_cache(cache, None) };
        built
    }
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        let raw = &self.device.raw;
        // SAFETY: each handle is ours or null. The queue drops its timeline first, which waits for
        // the device to be idle.
        unsafe {
            lock(&self.loaded).iter().for_each(|&pipeline| raw.destroy_pipeline(pipeline, None));
            raw.destroy_pipeline_layout(self.layout, None);
        }
    }
}

/// Reports a failed build as `Unsupported`, since the device can still run other kernels.
fn accepted<T>(result: VkResult<T>, call: &str, kernel: &Kernel) -> Result<T> {
    result.map_err(|code| {
        if code == vk::Result::ERROR_OUT_OF_DEVICE_MEMORY {
            return Error::NoRoomForCode;
        }
        Error::Unsupported(format!(
            "the Vulkan driver can't build `{}`: {call} failed with {}; a smaller loop body or a \
             newer driver may help",
            kernel.name,
            error::name(code)
        ))
    })
}
