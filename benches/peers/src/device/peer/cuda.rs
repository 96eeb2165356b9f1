//! The kernels in `kernels.cu`, through the CUDA driver API.

use super::{Direction, Dispatch, Embedded, Parameters, Peer, THREADS};
use cudarc::driver::sys::{self, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT};
use std::ffi::{CStr, CString, c_void};
use std::ptr::{self, null_mut};
use std::slice;

const PTX: Embedded = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        assert_eq!(sys::$name($($argument),*), sys::CUresult::CUDA_SUCCESS, stringify!($name))
    };
}

/// Its context is current on the thread that opened it, from then on.
pub struct Cuda {
    stream: sys::CUstream,
    module: sys::CUmodule,
    compute_units: usize,
    allocations: Vec<u64>,
    pinned: (*mut c_void, usize),
}

impl Cuda {
    /// Opens the first device of this name. omp-offload has found it, so the driver has started.
    pub fn open(name: &str) -> Result<Self, &'static str> {
        let text = CString::new(PTX?[0].1).expect("PTX is text");
        let is_it = |&device: &sys::CUdevice| {
            let mut found = [0_u8; 256];
            // SAFETY: the name has room, and its last byte stays zero.
            unsafe { call!(cuDeviceGetName(found.as_mut_ptr().cast(), 255, device)) };
            CStr::from_bytes_until_nul(&found).is_ok_and(|found| found.to_str() == Ok(name))
        };
        let (mut count, mut units) = (0, 0);
        let (mut context, mut stream, mut module) = (null_mut(), null_mut(), null_mut());
        // SAFETY: each result has room, and the text ends in a zero.
        unsafe {
            call!(cuDeviceGetCount(&mut count));
            let devices = (0..count).map(|ordinal| {
                let mut device = 0;
                call!(cuDeviceGet(&mut device, ordinal));
                device
            });
            let device = { devices }.find(is_it).ok_or("the device is not found")?;
            call!(cuDeviceGetAttribute(
                &mut units,
                CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                device
            ));
            call!(cuDevicePrimaryCtxRetain(&mut context, device));
            call!(cuCtxPushCurrent_v2(context));
            call!(cuStreamCreate(&mut stream, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32));
            call!(cuModuleLoadDataEx(&mut module, text.as_ptr().cast(), 0, null_mut(), null_mut()));
        }
        let (compute_units, pinned) = (units as usize, (ptr::dangling_mut(), 0));
        Ok(Self { stream, module, compute_units, allocations: Vec::new(), pinned })
    }
}

impl Peer for Cuda {
    fn name(&self) -> &'static str {
        "CUDA"
    }

    fn compute_units(&self) -> usize {
        self.compute_units
    }

    fn load(&mut self, kernel: &str) -> u64 {
        let (name, mut function) = (CString::new(kernel).expect("it is a word"), null_mut());
        // SAFETY: the module is loaded, and the name ends in a zero.
        unsafe { call!(cuModuleGetFunction(&mut function, self.module, name.as_ptr())) };
        function as u64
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
        let (host, stream) = (self.pinned.0, self.stream);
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
        // `n` is the low half of its word.
        let mut pointers = parameters.each_ref().map(|word| ptr::from_ref(word).cast_mut().cast());
        let (pointers, threads, stream) = (pointers.as_mut_ptr(), THREADS as u32, self.stream);
        // SAFETY: the caller vouches for the kernels and their parameters.
        unsafe {
            for &(kernel, groups) in dispatches {
                let (kernel, extra) = (kernel as sys::CUfunction, null_mut());
                call!(cuLaunchKernel(
                    kernel, groups, 1, 1, threads, 1, 1, 0, stream, pointers, extra
                ));
            }
            match bytes {
                0 => call!(cuStreamSynchronize(stream)),
                _ => self.copy(Direction::ToHost, parameters[0], bytes),
            }
        }
    }
}
