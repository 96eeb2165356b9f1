//! Builds compute pipelines from WGSL.

use crate::device::{WgpuDevice, expect_ready, one_line};
use crate::wgsl;
use omp_backend::{Error, Result};
use std::{panic, thread};
use wgpu::{
    BindGroupLayout, BindGroupLayoutDescriptor, BindGroupLayoutEntry, BindingType,
    BufferBindingType, ComputePipeline, ComputePipelineDescriptor, PipelineCompilationOptions,
    PipelineLayoutDescriptor, ShaderModuleDescriptor, ShaderRuntimeChecks, ShaderSource,
    ShaderStages,
};

/// The stack of the build thread. naga recurses as deeply as the code nests, which could overflow
/// the caller's stack.
const STACK_BYTES: usize = 64 << 20;

/// A compiled kernel. Binding 0 holds its parameters, and the others are storage buffers.
pub struct Pipeline {
    pub raw: ComputePipeline,
    pub layout: BindGroupLayout,
    /// The binding numbers of the storage buffers.
    pub bindings: Vec<u32>,
}

impl Pipeline {
    /// Compiles `source` without naga's runtime checks, since the IR has the checks that it needs.
    ///
    /// Every dispatch of the pipeline must stay in bounds, never divide by zero, and terminate.
    pub unsafe fn new(device: &WgpuDevice, name: &str, source: &str) -> Result<Self> {
        let build = || {
            let mut complaint = None;
            // SAFETY: our caller guarantees that every dispatch stays in bounds, never divides by
            // zero, and terminates.
            let work = || unsafe { Self::build(&device.raw, source, &mut complaint) };
            device.attempt(work).and_then(|built| {
                built.map_err(|cause| {
                    Error::Unsupported(format!(
                        "wgpu can't build `{name}`: {}; a smaller loop body or a newer driver may help",
                        complaint.unwrap_or(cause)
                    ))
                })
            })
        };
        thread::scope(|scope| {
            match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, build) {
                Ok(thread) => thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
                Err(_) => build(),
            }
        })
    }

    /// Creates the pipeline. `complaint` receives naga's first diagnostic, which wgpu's own error
    /// leaves out.
    ///
    /// Every dispatch of the pipeline must stay in bounds, never divide by zero, and terminate.
    unsafe fn build(device: &wgpu::Device, source: &str, complaint: &mut Option<String>) -> Self {
        let bindings = wgsl::storage_bindings(source);
        // Arrays may share an allocation, and wgpu won't bind one buffer as both read-only and
        // writable. So every binding is writable.
        let storage = BufferBindingType::Storage { read_only: false };
        let storage = bindings.iter().map(|&binding| entry(binding, storage));
        let entries: Vec<_> = storage.chain([entry(0, BufferBindingType::Uniform)]).collect();
        let layout = BindGroupLayoutDescriptor { label: None, entries: &entries };
        let layout = device.create_bind_group_layout(&layout);
        let groups = device.create_pipeline_layout(&PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let code =
            ShaderModuleDescriptor { label: None, source: ShaderSource::Wgsl(source.into()) };
        // SAFETY: the omitted checks guard against out-of-bounds accesses, division by zero and
        // endless loops, all of which our caller rules out.
        let module =
            unsafe { device.create_shader_module_trusted(code, ShaderRuntimeChecks::unchecked()) };
        let messages = expect_ready(module.get_compilation_info()).messages;
        *complaint = messages.first().map(|it| one_line(&it.message));
        let raw = device.create_compute_pipeline(&ComputePipelineDescriptor {
            label: None,
            layout: Some(&groups),
            module: &module,
            entry_point: None,
            compilation_options: PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Self { raw, layout, bindings }
    }
}

fn entry(binding: u32, ty: BufferBindingType) -> BindGroupLayoutEntry {
    let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    BindGroupLayoutEntry { binding, visibility: ShaderStages::COMPUTE, ty, count: None }
}
