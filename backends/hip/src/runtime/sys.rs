//! The part of `hip_runtime_api.h` that we use. Only the layout of the device properties differs
//! between HIP 5, 6 and 7.

#![expect(non_camel_case_types, non_snake_case, non_upper_case_globals)]

use crate::library::functions;
use std::ffi::{c_char, c_int, c_uint, c_void};

/// The library's file names, newest version first.
pub const FILES: &[&str] = if cfg!(windows) {
    &["amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"]
} else {
    &["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"]
};

/// An opaque handle to any HIP object.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct HipHandle(*mut c_void);

// SAFETY: a HIP handle is tied to no thread, and we never dereference it.
unsafe impl Send for HipHandle {}
// SAFETY: the runtime locks internally, so several threads may pass it one handle at once.
unsafe impl Sync for HipHandle {}

pub type hipEvent_t = HipHandle;
pub type hipFunction_t = HipHandle;
pub type hipModule_t = HipHandle;
pub type hipStream_t = HipHandle;
pub type hipError_t = c_uint;
pub type hipMemcpyKind = c_uint;

pub const hipSuccess: hipError_t = 0;
pub const hipErrorOutOfMemory: hipError_t = 2;
pub const hipErrorNotInitialized: hipError_t = 3;
pub const hipErrorInsufficientDriver: hipError_t = 35;
pub const hipErrorNoDevice: hipError_t = 100;
pub const hipErrorInvalidDevice: hipError_t = 101;
pub const hipErrorInvalidImage: hipError_t = 200;
pub const hipErrorNoBinaryForGpu: hipError_t = 209;
pub const hipErrorECCNotCorrectable: hipError_t = 214;
pub const hipErrorInvalidKernelFile: hipError_t = 218;
pub const hipErrorSharedObjectInitFailed: hipError_t = 303;
pub const hipErrorIllegalAddress: hipError_t = 700;
pub const hipErrorLaunchOutOfResources: hipError_t = 701;
pub const hipErrorLaunchTimeOut: hipError_t = 702;
pub const hipErrorLaunchFailure: hipError_t = 719;

pub const hipMemcpyHostToDevice: hipMemcpyKind = 1;
pub const hipMemcpyDeviceToHost: hipMemcpyKind = 2;
pub const hipMemcpyDeviceToDevice: hipMemcpyKind = 3;

pub const hipEventDisableTiming: c_uint = 2;
pub const hipHostMallocMapped: c_uint = 2;
pub const hipHostMallocCoherent: c_uint = 0x4000_0000;
pub const hipStreamNonBlocking: c_uint = 1;

/// The divisor that gives the major version from the result of `hipRuntimeGetVersion`.
pub const MAJOR_VERSION: c_int = 10_000_000;

/// The type of `hipGetDeviceProperties` and of its successor.
pub type GetProperties = unsafe extern "C" fn(properties: *mut c_void, device: c_int) -> hipError_t;

/// One version of `hipDeviceProp_t`: the function that fills it, its size, and the offsets of the
/// fields that we read.
pub struct PropertiesLayout {
    pub function: &'static str,
    pub size: usize,
    pub name: usize,
    pub totalGlobalMem: usize,
    pub sharedMemPerBlock: usize,
    pub maxThreadsPerBlock: usize,
    pub multiProcessorCount: usize,
    pub integrated: usize,
    pub gcnArchName: usize,
}

/// The size of `name` and of `gcnArchName`.
pub const NAME_BYTES: usize = 256;

pub const HIP_5: PropertiesLayout = PropertiesLayout {
    function: "hipGetDeviceProperties",
    size: 792,
    name: 0,
    totalGlobalMem: 256,
    sharedMemPerBlock: 264,
    maxThreadsPerBlock: 280,
    multiProcessorCount: 336,
    integrated: 652,
    gcnArchName: 396,
};

/// The layout in HIP 6 and 7.
pub const HIP_6: PropertiesLayout = PropertiesLayout {
    function: "hipGetDevicePropertiesR0600",
    size: 1472,
    name: 0,
    totalGlobalMem: 288,
    sharedMemPerBlock: 296,
    maxThreadsPerBlock: 320,
    multiProcessorCount: 388,
    integrated: 396,
    gcnArchName: 1160,
};

functions! {
    fn hipInit(flags: c_uint) -> hipError_t;
    fn hipRuntimeGetVersion(version: *mut c_int) -> hipError_t;
    fn hipGetErrorName(error: hipError_t) -> *const c_char;
    fn hipGetDeviceCount(count: *mut c_int) -> hipError_t;
    fn hipSetDevice(device: c_int) -> hipError_t;
    fn hipStreamCreateWithFlags(stream: *mut hipStream_t, flags: c_uint) -> hipError_t;
    fn hipStreamSynchronize(stream: hipStream_t) -> hipError_t;
    fn hipStreamDestroy(stream: hipStream_t) -> hipError_t;
    fn hipEventCreateWithFlags(event: *mut hipEvent_t, flags: c_uint) -> hipError_t;
    fn hipEventRecord(event: hipEvent_t, stream: hipStream_t) -> hipError_t;
    fn hipEventSynchronize(event: hipEvent_t) -> hipError_t;
    fn hipEventDestroy(event: hipEvent_t) -> hipError_t;
    fn hipMalloc(memory: *mut *mut c_void, size: usize) -> hipError_t;
    fn hipFree(memory: *mut c_void) -> hipError_t;
    fn hipHostMalloc(memory: *mut *mut c_void, size: usize, flags: c_uint) -> hipError_t;
    fn hipHostGetDevicePointer(device: *mut *mut c_void, host: *mut c_void, flags: c_uint) -> hipError_t;
    fn hipHostFree(memory: *mut c_void) -> hipError_t;
    fn hipMemcpyAsync(
        to: *mut c_void,
        from: *const c_void,
        size: usize,
        kind: hipMemcpyKind,
        stream: hipStream_t
    ) -> hipError_t;
    fn hipMemsetAsync(to: *mut c_void, byte: c_int, size: usize, stream: hipStream_t) -> hipError_t;
    fn hipModuleLoadData(module: *mut hipModule_t, image: *const c_void) -> hipError_t;
    fn hipModuleGetFunction(function: *mut hipFunction_t, module: hipModule_t, name: *const c_char)
        -> hipError_t;
    fn hipModuleUnload(module: hipModule_t) -> hipError_t;
    fn hipModuleLaunchKernel(
        function: hipFunction_t,
        grid_x: c_uint,
        grid_y: c_uint,
        grid_z: c_uint,
        block_x: c_uint,
        block_y: c_uint,
        block_z: c_uint,
        dynamic_shared_bytes: c_uint,
        stream: hipStream_t,
        parameters: *mut *mut c_void,
        extra: *mut *mut c_void
    ) -> hipError_t;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::headers::{check_header, constants};

    fn layout_facts(layout: &PropertiesLayout, condition: &str) -> Vec<String> {
        let fields = [
            ("name", layout.name, NAME_BYTES),
            ("totalGlobalMem", layout.totalGlobalMem, size_of::<usize>()),
            ("sharedMemPerBlock", layout.sharedMemPerBlock, size_of::<usize>()),
            ("maxThreadsPerBlock", layout.maxThreadsPerBlock, size_of::<c_int>()),
            ("multiProcessorCount", layout.multiProcessorCount, size_of::<c_int>()),
            ("integrated", layout.integrated, size_of::<c_int>()),
            ("gcnArchName", layout.gcnArchName, NAME_BYTES),
        ];
        let fields = fields.map(|(field, offset, size)| {
            format!(
                "offsetof(hipDeviceProp_t, {field}) == {offset} \
                 && sizeof(((hipDeviceProp_t *)0)->{field}) == {size}"
            )
        });
        let whole = [
            format!("sizeof(hipDeviceProp_t) == {}", layout.size),
            format!("!__builtin_strcmp(EXPANDED(hipGetDeviceProperties), {:?})", layout.function),
        ];
        fields.iter().chain(&whole).map(|fact| format!("!({condition}) || ({fact})")).collect()
    }

    #[test]
    fn all_agrees_with_the_installed_header() {
        let mut facts = constants![
            hipSuccess,
            hipErrorOutOfMemory,
            hipErrorNotInitialized,
            hipErrorInsufficientDriver,
            hipErrorNoDevice,
            hipErrorInvalidDevice,
            hipErrorInvalidImage,
            hipErrorNoBinaryForGpu,
            hipErrorECCNotCorrectable,
            hipErrorInvalidKernelFile,
            hipErrorSharedObjectInitFailed,
            hipErrorIllegalAddress,
            hipErrorLaunchOutOfResources,
            hipErrorLaunchTimeOut,
            hipErrorLaunchFailure,
            hipMemcpyHostToDevice,
            hipMemcpyDeviceToHost,
            hipMemcpyDeviceToDevice,
            hipEventDisableTiming,
            hipHostMallocMapped,
            hipHostMallocCoherent,
            hipStreamNonBlocking
        ];
        for handle in ["hipEvent_t", "hipFunction_t", "hipModule_t", "hipStream_t"] {
            facts.push(format!("sizeof({handle}) == {}", size_of::<HipHandle>()));
        }
        facts.push(format!("HIP_VERSION / {MAJOR_VERSION} == HIP_VERSION_MAJOR"));
        facts.extend(layout_facts(&HIP_5, "HIP_VERSION_MAJOR == 5"));
        facts.extend(layout_facts(&HIP_6, "HIP_VERSION_MAJOR != 5"));
        let include = "#define __HIP_PLATFORM_AMD__\n#include <hip/hip_runtime_api.h>\n\
                       #define QUOTED(name) #name\n#define EXPANDED(name) QUOTED(name)\n";
        check_header(include, Functions::PROTOTYPES, &facts);
    }
}
