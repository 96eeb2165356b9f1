//! The [`Queue`] of an open wgpu device: allocations, copies and launches.

use crate::adapter::WgpuAdapter;
use crate::device::WgpuDevice;
use crate::pipeline::Pipeline;
use crate::target::{Target, lacks};
use crate::transfers::{BufferOffset, Transfers};
use crate::{ARCH, probe, wgsl};
use omp_backend::{
    Allocation, Bytes, Dispatch, Error, Image, Pointer, Program, Queue, Result, lock,
};
use omp_ir::Kernel;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

pub struct WgpuQueue {
    pub transfers: Transfers,
    /// Freeing only removes the entry, since wgpu keeps a buffer alive while commands use it.
    allocations: Mutex<HashMap<Allocation, wgpu::Buffer>>,
    next_allocation: AtomicU64,
    programs: Mutex<Vec<Arc<Pipeline>>>,
    /// The float probe's result: the first wrong operation, if any. It is set when the first kernel
    /// with floats is loaded.
    pub float_fault: OnceLock<Option<String>>,
    pub target: Target,
}

impl WgpuQueue {
    pub fn open(adapter: &WgpuAdapter) -> Result<Self> {
        Ok(Self {
            transfers: Transfers::new(WgpuDevice::open(adapter)?, adapter.target.silent_aborts)?,
            allocations: Mutex::default(),
            next_allocation: AtomicU64::new(0),
            programs: Mutex::default(),
            float_fault: OnceLock::new(),
            target: adapter.target,
        })
    }

    fn locate(&self, pointer: Pointer) -> BufferOffset {
        let buffer = lock(&self.allocations)[&pointer.allocation].clone();
        BufferOffset { buffer, offset: pointer.offset.cast_unsigned() }
    }

    /// Loads WGSL without consulting the float probe.
    ///
    /// `source` must be the code that this back end printed for a valid kernel.
    pub unsafe fn load_source(&self, name: &str, source: &str) -> Result<Program> {
        // SAFETY: our caller guarantees a valid kernel. It is dispatched only by `launch`, whose
        // callers guarantee the IR's preconditions, including accesses in bounds.
        let pipeline = unsafe { Pipeline::new(&self.transfers.device, name, source) }?;
        let mut programs = lock(&self.programs);
        programs.push(Arc::new(pipeline));
        Ok(Program(programs.len() as u64 - 1))
    }

    fn check_floats(&self, kernel: &Kernel) -> Result<()> {
        if self.float_fault.get().is_none() {
            _ = self.float_fault.set(probe::find_fault(self, str::to_owned)?);
        }
        match self.float_fault.get() {
            Some(Some(fault)) => Err(lacks(kernel, &format!("exact floats ({fault})"))),
            _ => Ok(()),
        }
    }
}

impl Queue for WgpuQueue {
    fn allocate(&self, bytes: u64) -> Result<Allocation> {
        let buffer = self.transfers.device.storage(bytes)?;
        let allocation = Allocation(self.next_allocation.fetch_add(1, Ordering::Relaxed));
        lock(&self.allocations).insert(allocation, buffer);
        Ok(allocation)
    }

    unsafe fn free(&self, allocation: Allocation) {
        lock(&self.allocations).remove(&allocation);
    }

    unsafe fn upload(&self, to: Pointer, from: &Bytes) -> Result<()> {
        self.transfers.upload(&self.locate(to), from)
    }

    unsafe fn download(&self, to: &mut Bytes, from: Pointer) -> Result<()> {
        self.transfers.download(to, &self.locate(from))
    }

    unsafe fn fill(&self, to: Pointer, len: u64, byte: u8) -> Result<()> {
        self.transfers.fill(&self.locate(to), len, byte)
    }

    unsafe fn copy(&self, to: Pointer, from: Pointer, len: u64) -> Result<()> {
        self.transfers.copy(&self.locate(to), &self.locate(from), len)
    }

    fn compile(&self, kernel: &Kernel) -> Result<Image> {
        wgsl::compile(kernel, &self.target)
    }

    unsafe fn load(&self, kernel: &Kernel, image: &Image) -> Result<Program> {
        if image.arch != ARCH {
            return Err(Error::Unsupported(format!(
                "`{}` was compiled for {}, but a wgpu device runs {ARCH}",
                kernel.name, image.arch
            )));
        }
        if probe::concerns(kernel) {
            self.check_floats(kernel)?;
        }
        // SAFETY: our caller guarantees that this back end compiled `image` from `kernel`.
        unsafe { self.load_source(&kernel.name, &String::from_utf8_lossy(&image.bytes)) }
    }

    unsafe fn launch(&self, launch: Dispatch<'_>) -> Result<()> {
        let Transfers { device, recorder, .. } = &self.transfers;
        let pipeline = Arc::clone(&lock(&self.programs)[launch.program.0 as usize]);
        let offsets: Vec<_> = launch.buffers.iter().map(|&pointer| self.locate(pointer)).collect();
        let buffer = |binding| &offsets[wgsl::bound_buffer(binding)].buffer;
        let parameters = wgsl::parameters(&launch);
        lock(recorder).dispatch(device, (&pipeline, launch.teams), &parameters, buffer);
        device.check()
    }

    fn flush(&self) -> Result<()> {
        self.transfers.flush()
    }

    fn wait(&self) -> Result<()> {
        self.transfers.wait()
    }
}
