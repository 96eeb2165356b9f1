//! Records dispatches and copies into a command encoder, and submits them in batches.

use crate::device::WgpuDevice;
use crate::pipeline::Pipeline;
use omp_backend::Result;
use std::mem;
use wgpu::{
    BindGroup, BindGroupDescriptor, BindGroupEntry, BindingResource, Buffer, BufferBinding,
    BufferSize, BufferUsages, CommandEncoder,
};

/// The size of the uniform buffer for one batch's parameters, which also limits its dispatches.
const PARAMETER_BYTES: usize = 16 << 10;
/// The largest alignment that any device requires for a binding's offset.
const ALIGNMENT: usize = 256;

const COUNT: &str = "\
@group(0) @binding(1) var<storage, read_write> count: u32;
@compute @workgroup_size(1) fn main() { count += 1u; }";

pub struct CommandRecorder {
    encoder: Option<CommandEncoder>,
    /// The parameters of the batch's dispatches, which `submit` writes to `uniform`.
    parameters: Vec<u8>,
    uniform: Buffer,
    pub receipts: Option<Receipts>,
}

/// Detects dispatches that the system aborted, on a device that doesn't report that.
///
/// Each dispatch is followed in its command buffer by a tiny one that increments a counter. An
/// abort drops both, so the counter falls behind the number of dispatches recorded.
pub struct Receipts {
    /// A `u32` on the device that counts the dispatches that have ended.
    pub ended: Buffer,
    pub begun: u32,
    pipeline: Pipeline,
}

impl Receipts {
    fn new(device: &WgpuDevice) -> Result<Self> {
        // SAFETY: `COUNT` has no loop or division, and accesses one word of its binding. That is
        // always `ended`, which has 4 bytes.
        let pipeline = unsafe { Pipeline::new(device, "the count of launches", COUNT) }?;
        Ok(Self { ended: device.storage(4)?, begun: 0, pipeline })
    }
}

impl CommandRecorder {
    pub fn new(device: &WgpuDevice, keeps_receipts: bool) -> Result<Self> {
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        Ok(Self {
            encoder: None,
            parameters: Vec::new(),
            uniform: device.buffer(PARAMETER_BYTES as u64, usage)?,
            receipts: keeps_receipts.then(|| Receipts::new(device)).transpose()?,
        })
    }

    pub fn encoder(&mut self, device: &WgpuDevice) -> &mut CommandEncoder {
        self.encoder.get_or_insert_with(|| device.raw.create_command_encoder(&Default::default()))
    }

    /// Records a dispatch of `pipeline`. `buffer` maps each storage binding to its buffer.
    pub fn dispatch<'a>(
        &mut self,
        device: &WgpuDevice,
        (pipeline, teams): (&Pipeline, u32),
        parameters: &[u32],
        buffer: impl Fn(u32) -> &'a Buffer,
    ) {
        let size = size_of_val(parameters).next_multiple_of(ALIGNMENT);
        if self.parameters.len() + size > PARAMETER_BYTES {
            self.submit(device);
        }
        let start = self.parameters.len();
        self.parameters.extend(parameters.iter().flat_map(|word| word.to_le_bytes()));
        self.parameters.resize(start + size, 0);

        let (offset, size) = (start as u64, BufferSize::new(size as u64));
        let uniform = BufferBinding { buffer: &self.uniform, offset, size };
        let group = bind(device, pipeline, &uniform, buffer);
        let receipt = self.receipts.as_mut().map(|Receipts { ended, begun, pipeline }| {
            *begun = begun.wrapping_add(1);
            (pipeline.raw.clone(), bind(device, pipeline, &uniform, |_| &*ended), 1)
        });
        let runs = [(pipeline.raw.clone(), group, teams)].into_iter().chain(receipt);
        let mut pass = self.encoder(device).begin_compute_pass(&Default::default());
        for (pipeline, group, teams) in runs {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(teams, 1, 1);
        }
    }

    /// Whether there are unsubmitted commands, which a write through wgpu's queue would overtake.
    pub fn has_commands(&self) -> bool {
        self.encoder.is_some()
    }

    /// Submits the batch. Pending writes through wgpu's queue take effect before its commands.
    pub fn submit(&mut self, device: &WgpuDevice) {
        if !self.parameters.is_empty() {
            device.queue.write_buffer(&self.uniform, 0, &mem::take(&mut self.parameters));
        }
        device.queue.submit(self.encoder.take().map(CommandEncoder::finish));
    }
}

fn bind<'a>(
    device: &WgpuDevice,
    pipeline: &Pipeline,
    parameters: &BufferBinding<'_>,
    buffer: impl Fn(u32) -> &'a Buffer,
) -> BindGroup {
    let storage = pipeline.bindings.iter().map(|&it| (it, buffer(it).as_entire_binding()));
    let all = storage.chain([(0, BindingResource::Buffer(parameters.clone()))]);
    let entries: Vec<_> =
        all.map(|(binding, resource)| BindGroupEntry { binding, resource }).collect();
    let group = BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
    device.raw.create_bind_group(&group)
}
