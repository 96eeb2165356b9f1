//! The [`Queue`] of an open AMD GPU: allocations, copies and launches on one stream.

use super::module::Module;
use super::stream::{HipStream, device_pointer};
use super::{HipDevice, sys};
use crate::compiler::Compiler;
use crate::target_id::TargetId;
use omp_backend::{
    Allocation, Bytes, Dispatch, Error, HostCopy, Image, MappedBlocks, Pointer, Program, Queue,
    Result, Staging, Stream, lock,
};
use omp_ir::Kernel;
use std::collections::HashSet;
use std::ffi::c_void;
use std::sync::Mutex;
use std::{mem, ptr};

/// An [`Allocation`] is its device address, and a [`Program`] is an index into `modules`.
pub struct HipQueue {
    device: HipDevice,
    target: TargetId,
    compiler: Result<Compiler>,
    staging: Staging<HipStream>,
    allocations: Mutex<HashSet<Allocation>>,
    mapped: MappedBlocks,
    modules: Mutex<Vec<Module>>,
}

impl HipQueue {
    pub(super) fn new(
        device: HipDevice,
        target: TargetId,
        compiler: Result<Compiler>,
    ) -> Result<Self> {
        let staging = Staging::new(HipStream::new(device)?);
        let (allocations, mapped, modules) = Default::default();
        Ok(Self { device, target, compiler, staging, allocations, mapped, modules })
    }
}

impl Queue for HipQueue {
    fn allocate(&self, bytes: u64) -> Result<Allocation> {
        let (runtime, mut memory) = (self.device.select()?, ptr::null_mut());
        // SAFETY: `memory` is valid for the write.
        match unsafe { call!(runtime, hipMalloc(&mut memory, bytes as usize)) } {
            Err(failure) if failure.status == sys::hipErrorOutOfMemory => {
                return Err(Error::OutOfMemory { bytes });
            }
            result => result?,
        }
        let allocation = Allocation(memory.expose_provenance() as u64);
        lock(&self.allocations).insert(allocation);
        Ok(allocation)
    }

    fn allocate_mapped(&self, bytes: u64) -> Result<Allocation> {
        let (host, address) = self.staging.stream().allocate_mapped(bytes as usize)?;
        let allocation = Allocation(address);
        self.mapped.insert(allocation, host);
        lock(&self.allocations).insert(allocation);
        Ok(allocation)
    }

    fn set_host_copy(&mut self, copy: HostCopy) {
        self.staging.host_copy = copy;
    }

    fn allocations_are_addresses(&self) -> bool {
        true
    }

    unsafe fn free(&self, allocation: Allocation) {
        lock(&self.allocations).remove(&allocation);
        if let Some(host) = self.mapped.remove(allocation) {
            // SAFETY: our caller gives up this live allocation, and the wait shows that the stream
            // is done with it.
            _ = self.wait().map(|()| unsafe { self.staging.stream().free_pinned(host) });
        } else if let Ok(runtime) = self.device.select() {
            // SAFETY: our caller gives up this live allocation, and `hipFree` first waits for the
            // device's earlier work.
            _ = unsafe { call!(runtime, hipFree(device_pointer(allocation.0))) };
        }
    }

    unsafe fn upload(&self, to: Pointer, from: &Bytes) -> Result<()> {
        // SAFETY: our caller guarantees a live destination. It stays live until the copy is done,
        // because `free` waits for the device.
        unsafe { self.staging.upload(to.address(), from) }
    }

    unsafe fn download(&self, to: &mut Bytes, from: Pointer) -> Result<()> {
        // SAFETY: our caller guarantees a live source, and all work is on the stream.
        let read = unsafe { self.mapped.read(to, from, || self.wait()) };
        // SAFETY: our caller guarantees a live source, and `free` waits for the copy.
        read.unwrap_or_else(|| unsafe { self.staging.download(to, from.address()) })
    }

    unsafe fn fill(&self, to: Pointer, len: u64, byte: u8) -> Result<()> {
        let (runtime, stream) = (self.device.select()?, self.staging.stream().handle);
        let to = device_pointer(to.address());
        // SAFETY: our caller guarantees a live range, and `free` waits for the fill.
        Ok(unsafe { call!(runtime, hipMemsetAsync(to, byte.into(), len as usize, stream)) }?)
    }

    unsafe fn copy(&self, to: Pointer, from: Pointer, len: u64) -> Result<()> {
        let [to, from] = [to, from].map(Pointer::address).map(device_pointer);
        let kind = sys::hipMemcpyDeviceToDevice;
        // SAFETY: our caller guarantees two live device ranges that don't overlap, and `free` waits
        // for the copy.
        unsafe { self.staging.stream().start_copy(to, from, len as usize, kind) }
    }

    fn compile(&self, kernel: &Kernel) -> Result<Image> {
        self.compiler.as_ref().map_err(Clone::clone)?.compile(kernel)
    }

    /// An embedded image needs no patching: its code depends only on the architecture, which `load`
    /// checks.
    fn adopt(&self, _: &Kernel, image: Image) -> Option<Image> {
        Some(image)
    }

    unsafe fn load(&self, kernel: &Kernel, image: &Image) -> Result<Program> {
        let target = &self.target;
        if !target.runs(&image.arch) {
            return Err(Error::Unsupported(format!(
                "kernel {:?} was built for {}, but the device is {target}; build it for the device",
                kernel.name, image.arch
            )));
        }
        // SAFETY: our caller guarantees that this back end compiled `image`, so it is a complete
        // code object.
        let module = unsafe { Module::load(self.device, kernel, image.bytes.clone()) }?;
        let mut modules = lock(&self.modules);
        modules.push(module);
        Ok(Program(modules.len() as u64 - 1))
    }

    unsafe fn launch(&self, launch: Dispatch<'_>) -> Result<()> {
        let Dispatch { program, teams, buffers, arguments } = launch;
        let function = lock(&self.modules)[program.0 as usize].function;
        let buffers = buffers.iter().copied().map(Pointer::address);
        let mut words: Vec<_> =
            buffers.chain(arguments.iter().copied()).chain([teams.into()]).collect();
        let mut parameters: Vec<*mut c_void> =
            words.iter_mut().map(|word| ptr::from_mut(word).cast()).collect();
        let (runtime, stream) = (self.device.select()?, self.staging.stream().handle);
        let (f, threads) = (function.handle, function.team_size);
        let (parameters, extra) = (parameters.as_mut_ptr(), ptr::null_mut());
        // SAFETY: `parameters` points to one word for each kernel parameter, and the call copies
        // them. Our caller guarantees that the buffers and arguments suit the kernel.
        Ok(unsafe {
            call!(
                runtime,
                hipModuleLaunchKernel(f, teams, 1, 1, threads, 1, 1, 0, stream, parameters, extra)
            )
        }?)
    }

    fn wait(&self) -> Result<()> {
        self.staging.stream().synchronize()
    }
}

impl Drop for HipQueue {
    fn drop(&mut self) {
        if self.wait().is_err() {
            // Leaks the modules, since a kernel may still be running.
            mem::forget(mem::take(&mut *lock(&self.modules)));
        }
        let allocations = mem::take(&mut *lock(&self.allocations));
        for allocation in allocations {
            // SAFETY: `allocations` holds only live allocations of this queue, and nothing can use
            // them once the queue is dropped.
            unsafe { self.free(allocation) };
        }
    }
}
