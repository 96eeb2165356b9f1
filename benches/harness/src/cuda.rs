//! Runs a peer's kernels by direct calls to the CUDA driver. A driver's failure is a panic.

use cudarc::driver::sys::{self, CUdevice, CUdevice_attribute as Attribute};
use std::ffi::{CStr, CString, c_void};
use std::ptr::{self, null_mut};

/// Calls a function of `cudarc::driver::sys`, which must be in scope as `sys`, and checks its result.
#[macro_export]
macro_rules! cuda_call {
    ($name:ident($($argument:expr),*)) => {
        assert_eq!(sys::$name($($argument),*), sys::CUresult::CUDA_SUCCESS, stringify!($name))
    };
}

/// A device, and a stream of the peer's own.
///
/// The device's primary context is current on the thread that opened it, from then on.
pub struct Gpu {
    device: CUdevice,
    stream: sys::CUstream,
}

/// Kernels that stay loaded until the process ends.
pub struct Module(sys::CUmodule);

impl Gpu {
    /// Opens the first device of this name. omp-offload has found it, so the driver has started.
    pub fn open(name: &str) -> Result<Self, &'static str> {
        let device = devices().find(|&it| has_name(it, name)).ok_or("the device is not found")?;
        let (mut context, mut stream) = (null_mut(), null_mut());
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: the driver writes one handle.
        unsafe { cuda_call!(cuDevicePrimaryCtxRetain(&mut context, device)) };
        // SAFETY: the context is never released.
        unsafe { cuda_call!(cuCtxPushCurrent_v2(context)) };
        // SAFETY: the driver writes one handle.
        unsafe { cuda_call!(cuStreamCreate(&mut stream, flags)) };
        Ok(Self { device, stream })
    }

    /// The number of multiprocessors.
    pub fn compute_units(&self) -> usize {
        self.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) as usize
    }

    /// As compilers name it, such as `sm_90`.
    pub fn architecture(&self) -> String {
        let major = self.attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
        let minor = self.attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        format!("sm_{major}{minor}")
    }

    /// For other calls to the driver.
    pub fn stream(&self) -> sys::CUstream {
        self.stream
    }

    /// Loads kernels.
    ///
    /// # Safety
    /// `image` is PTX, or a whole cubin. The driver is not told its length.
    pub unsafe fn load(&self, image: &[u8]) -> Module {
        let (image, mut module) = ([image, &[0]].concat(), null_mut());
        let start = image.as_ptr().cast();
        // SAFETY: PTX now ends in a zero, and our caller guarantees that a cubin is whole.
        unsafe { cuda_call!(cuModuleLoadDataEx(&mut module, start, 0, null_mut(), null_mut())) };
        Module(module)
    }

    /// Starts `kernel` on a grid of `blocks`, each of `threads`. An argument of 32 bits is the low
    /// half of its word.
    ///
    /// # Safety
    /// `kernel` is from [`Module::kernel`], and takes these arguments. On this grid it uses only
    /// memory that is the peer's until the next [`wait`](Self::wait).
    pub unsafe fn launch(
        &self,
        kernel: sys::CUfunction,
        blocks: [u32; 2],
        threads: [u32; 2],
        arguments: &[u64],
    ) {
        // On the stack, since this is timed.
        let mut pointers = [null_mut::<c_void>(); 16];
        for (pointer, word) in pointers[..arguments.len()].iter_mut().zip(arguments) {
            *pointer = ptr::from_ref(word).cast_mut().cast();
        }
        let ([x, y], [width, height], stream) = (blocks, threads, self.stream);
        let (pointers, extra) = (pointers.as_mut_ptr(), null_mut());
        // SAFETY: our caller guarantees the kernel's arguments, and the memory that it uses.
        unsafe {
            cuda_call!(cuLaunchKernel(
                kernel, x, y, 1, width, height, 1, 0, stream, pointers, extra
            ));
        }
    }

    /// Returns when the stream's work is done.
    pub fn wait(&self) {
        // SAFETY: the stream is never destroyed.
        unsafe { cuda_call!(cuStreamSynchronize(self.stream)) };
    }

    fn attribute(&self, attribute: Attribute) -> i32 {
        let mut value = 0;
        // SAFETY: the driver writes one number.
        unsafe { cuda_call!(cuDeviceGetAttribute(&mut value, attribute, self.device)) };
        value
    }
}

impl Module {
    /// Looks up a kernel, which must be there.
    pub fn kernel(&self, name: &str) -> sys::CUfunction {
        let (name, mut kernel) = (CString::new(name).expect("it is a word"), null_mut());
        // SAFETY: the module is loaded, and the name ends in a zero.
        unsafe { cuda_call!(cuModuleGetFunction(&mut kernel, self.0, name.as_ptr())) };
        kernel
    }
}

fn devices() -> impl Iterator<Item = CUdevice> {
    let mut count = 0;
    // SAFETY: the driver writes one number.
    unsafe { cuda_call!(cuDeviceGetCount(&mut count)) };
    (0..count).map(|ordinal| {
        let mut device = 0;
        // SAFETY: the driver writes one handle.
        unsafe { cuda_call!(cuDeviceGet(&mut device, ordinal)) };
        device
    })
}

fn has_name(device: CUdevice, name: &str) -> bool {
    let mut found = [0_u8; 256];
    // SAFETY: the name has room, and its last byte stays zero.
    unsafe { cuda_call!(cuDeviceGetName(found.as_mut_ptr().cast(), 255, device)) };
    CStr::from_bytes_until_nul(&found).is_ok_and(|found| found.to_str() == Ok(name))
}
