//! The [`Queue`] of an open NVIDIA GPU: allocations, copies and launches on one stream.

use crate::Cuda;
use crate::arch::Arch;
use crate::context::PrimaryContext;
use crate::driver::call;
use crate::module::Module;
use crate::stream::CudaStream;
use cudarc::driver::sys::{CUdevice, CUresult};
use omp_backend::{
    Allocation, Backend, Bytes, Dispatch, Error, HostCopy, Image, MappedBlocks, Pointer, Program,
    Queue, Result, Staging, Stream, lock,
};
use omp_ir::Kernel;
use std::sync::Mutex;

/// An [`Allocation`] is its device address, and a [`Program`] is an index into `modules`.
pub struct CudaQueue {
    arch: Arch,
    modules: Mutex<Vec<Module>>,
    mapped: MappedBlocks,
    staging: Staging<CudaStream>,
}

impl CudaQueue {
    pub fn open(device: CUdevice, arch: Arch) -> Result<Self> {
        let stream = CudaStream::new(PrimaryContext::retain(device)?)?;
        let (modules, mapped) = Default::default();
        Ok(Self { arch, modules, mapped, staging: Staging::new(stream) })
    }

    fn stream(&self) -> &CudaStream {
        self.staging.stream()
    }
}

impl Queue for CudaQueue {
    fn allocate(&self, bytes: u64) -> Result<Allocation> {
        let size = usize::try_from(bytes).map_err(|_| Error::OutOfMemory { bytes })?;
        let mut address = 0;
        // SAFETY: the driver writes one address.
        match unsafe { call!(in self.stream().context, cuMemAlloc_v2(&mut address, size)) } {
            Ok(()) => Ok(Allocation(address)),
            Err(failure) if failure.is(CUresult::CUDA_ERROR_OUT_OF_MEMORY) => {
                Err(Error::OutOfMemory { bytes })
            }
            Err(failure) => Err(failure.into()),
        }
    }

    fn allocate_mapped(&self, bytes: u64) -> Result<Allocation> {
        let (host, address) = self.stream().allocate_mapped(bytes as usize)?;
        self.mapped.insert(Allocation(address), host);
        Ok(Allocation(address))
    }

    fn set_host_copy(&mut self, copy: HostCopy) {
        self.staging.host_copy = copy;
    }

    fn allocations_are_addresses(&self) -> bool {
        true
    }

    unsafe fn free(&self, allocation: Allocation) {
        // `cuMemFree` doesn't promise to wait for earlier work. Dropping the wait's error loses
        // nothing, since the driver reports a kernel's failure again on every later call.
        if self.wait().is_ok() {
            // SAFETY: our caller gives up this live allocation, and the wait showed that the stream
            // is done with it.
            unsafe {
                match self.mapped.remove(allocation) {
                    Some(host) => self.stream().free_pinned(host),
                    None => _ = call!(in self.stream().context, cuMemFree_v2(allocation.0)),
                }
            }
        }
    }

    unsafe fn upload(&self, to: Pointer, from: &Bytes) -> Result<()> {
        // SAFETY: our caller guarantees a live destination. It stays live until the copy is done,
        // because `free` waits for the stream.
        unsafe { self.staging.upload(to.address(), from) }
    }

    unsafe fn download(&self, to: &mut Bytes, from: Pointer) -> Result<()> {
        // SAFETY: our caller guarantees a live source, and all work is on the stream.
        let read = unsafe { self.mapped.read(to, from, || self.wait()) };
        // SAFETY: our caller guarantees a live source, and `free` waits for the stream's copy.
        read.unwrap_or_else(|| unsafe { self.staging.download(to, from.address()) })
    }

    unsafe fn fill(&self, to: Pointer, len: u64, byte: u8) -> Result<()> {
        let CudaStream { handle, context } = self.stream();
        // SAFETY: our caller guarantees a live range, and `free` waits for the stream's fill.
        Ok(unsafe {
            call!(in context, cuMemsetD8Async(to.address(), byte, len as usize, *handle))
        }?)
    }

    unsafe fn copy(&self, to: Pointer, from: Pointer, len: u64) -> Result<()> {
        let CudaStream { handle, context } = self.stream();
        let (to, from) = (to.address(), from.address());
        // SAFETY: our caller guarantees two live ranges that don't overlap, and `free` waits for
        // the stream's copy.
        Ok(unsafe { call!(in context, cuMemcpyDtoDAsync_v2(to, from, len as usize, *handle)) }?)
    }

    fn compile(&self, kernel: &Kernel) -> Result<Image> {
        Cuda.compile(kernel, &self.arch.to_string())
    }

    /// An embedded image needs no patching: its code depends only on the architecture, which `load`
    /// checks.
    fn adopt(&self, _: &Kernel, image: Image) -> Option<Image> {
        Some(image)
    }

    unsafe fn load(&self, kernel: &Kernel, image: &Image) -> Result<Program> {
        if Arch::parse(&image.arch) != Ok(self.arch) {
            return Err(Error::Unsupported(format!(
                "{} was built for {}, but this GPU is {arch}; build it for {arch}",
                kernel.name,
                image.arch,
                arch = self.arch
            )));
        }
        let module = Module::load(&self.stream().context, kernel, &image.bytes)?;
        let mut modules = lock(&self.modules);
        modules.push(module);
        Ok(Program(modules.len() as u64 - 1))
    }

    unsafe fn launch(&self, launch: Dispatch<'_>) -> Result<()> {
        let module = lock(&self.modules)[launch.program.0 as usize];
        let buffers = launch.buffers.iter().copied().map(Pointer::address);
        let mut words: Vec<_> = buffers.chain(launch.arguments.iter().copied()).collect();
        // SAFETY: every module in `modules` stays loaded in this stream's context until the queue
        // drops. Our caller guarantees that the buffers and arguments suit the kernel.
        unsafe { module.launch(self.stream(), launch.teams, &mut words) }
    }

    fn wait(&self) -> Result<()> {
        self.stream().synchronize()
    }
}

impl Drop for CudaQueue {
    fn drop(&mut self) {
        if self.wait().is_ok() {
            for module in lock(&self.modules).drain(..) {
                // SAFETY: the wait showed that no kernel is running, and a dropped queue launches
                // nothing.
                unsafe { module.unload(&self.stream().context) };
            }
        }
    }
}
