//! The kernels in `kernels.cu`, through the CUDA driver API.

use super::{Direction, Dispatch, Embedded, Parameters, Peer, THREADS};
use cudarc::driver::sys;
use omp_harness::cuda::{Gpu, Module};
use omp_harness::cuda_call as call;
use std::ffi::c_void;
use std::{ptr, slice};

const PTX: Embedded = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

pub struct Cuda {
    gpu: Gpu,
    module: Module,
    allocations: Vec<u64>,
    pinned: (*mut c_void, usize),
}

impl Cuda {
    /// Opens the first device of this name.
    pub fn open(name: &str) -> Result<Self, &'static str> {
        let (text, gpu) = (PTX?[0].1, Gpu::open(name)?);
        // SAFETY: it is PTX.
        let module = unsafe { gpu.load(text) };
        Ok(Self { gpu, module, allocations: Vec::new(), pinned: (ptr::dangling_mut(), 0) })
    }
}

impl Peer for Cuda {
    fn name(&self) -> &'static str {
        "CUDA"
    }

    fn compute_units(&self) -> usize {
        self.gpu.compute_units()
    }

    fn load(&mut self, kernel: &str) -> u64 {
        self.module.kernel(kernel) as u64
    }

    fn allocate(&mut self, bytes: usize) -> u64 {
        let address = self.allocations.push_mut(0);
        // SAFETY: the driver writes one address.
        unsafe { call!(cuMemAlloc_v2(address, bytes)) };
        *address
    }

    fn free_all(&mut self) {
        // SAFETY: the stream is idle between calls.
        self.allocations.drain(..).for_each(|address| unsafe { call!(cuMemFree_v2(address)) });
    }

    fn pinned(&mut self, bytes: usize) -> &mut [u8] {
        let (memory, len) = &mut self.pinned;
        // SAFETY: the stream is idle between calls, and the memory has `len` initialized bytes.
        unsafe {
            if *len < bytes {
                if *len > 0 {
                    call!(cuMemFreeHost(*memory));
                }
                call!(cuMemHostAlloc(memory, bytes, 0));
                memory.cast::<u8>().write_bytes(0, bytes);
                *len = bytes;
            }
            slice::from_raw_parts_mut(memory.cast(), bytes)
        }
    }

    unsafe fn copy(&mut self, direction: Direction, allocation: u64, bytes: usize) {
        let (host, stream) = (self.pinned.0, self.gpu.stream());
        // SAFETY: the caller vouches for both ranges.
        unsafe {
            match direction {
                Direction::ToDevice => call!(cuMemcpyHtoDAsync_v2(allocation, host, bytes, stream)),
                Direction::ToHost => call!(cuMemcpyDtoHAsync_v2(host, allocation, bytes, stream)),
            }
            call!(cuStreamSynchronize(stream));
        }
    }

    unsafe fn run(&mut self, dispatches: &[Dispatch], parameters: &Parameters, bytes: usize) {
        for &(kernel, groups) in dispatches {
            // SAFETY: the caller vouches for the kernels and their parameters.
            unsafe { self.gpu.launch(kernel as _, [groups, 1], [THREADS as u32, 1], parameters) };
        }
        match bytes {
            0 => self.gpu.wait(),
            // SAFETY: the caller vouches for both ranges.
            _ => unsafe { self.copy(Direction::ToHost, parameters[0], bytes) },
        }
    }
}
