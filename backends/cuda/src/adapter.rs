//! Lists the NVIDIA GPUs and queries their properties.

use crate::arch::Arch;
use crate::driver::{self, DriverFailure, call};
use crate::queue::CudaQueue;
use cudarc::driver::sys::{CUcomputemode, CUdevice, CUdevice_attribute::*};
use omp_backend::{Adapter, DeviceInfo, DeviceKind, Error, Queue, Result, Vendor};
use std::ffi::{CStr, c_int};

struct CudaAdapter {
    device: CUdevice,
    arch: Arch,
    info: DeviceInfo,
}

/// The usable GPUs. An unusable GPU is skipped, and its error is reported only if none is left.
pub fn find_all() -> Result<Vec<Box<dyn Adapter>>> {
    driver::initialize()?;
    let mut count = 0;
    // SAFETY: `initialize` succeeded above, and `count` is valid for the write.
    unsafe { call!(cuDeviceGetCount(&mut count)) }.map_err(DriverFailure::unavailable)?;
    let mut adapters: Vec<Box<dyn Adapter>> = Vec::new();
    let mut refusals = Vec::new();
    for ordinal in 0..count {
        match describe(ordinal) {
            Ok(adapter) => adapters.push(Box::new(adapter)),
            Err(error) => refusals.push(format!("NVIDIA GPU {ordinal} can't be used: {error}")),
        }
    }
    match (adapters.is_empty(), refusals.is_empty()) {
        (false, _) => Ok(adapters),
        (true, false) => Err(Error::Unavailable(refusals.join("; "))),
        (true, true) => Err(Error::Unavailable(
            "the NVIDIA driver lists no GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES".into(),
        )),
    }
}

fn describe(ordinal: c_int) -> Result<CudaAdapter> {
    let (mut device, mut name, mut memory) = (0, [0_u8; 256], 0);
    // SAFETY: `find_all` has initialized the driver, and the out-pointers are valid. The driver
    // gets one byte less than `name` holds, so the name stays NUL-terminated.
    unsafe {
        call!(cuDeviceGet(&mut device, ordinal))?;
        call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int - 1, device))?;
        call!(cuDeviceTotalMem_v2(&mut memory, device))?;
    }
    let attribute = |attribute| {
        let mut value = 0;
        // SAFETY: the driver is initialized, and `value` is valid for the write.
        unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, device)) }
            .map(|()| value.unsigned_abs())
    };
    let major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let arch = Arch::new(major.saturating_mul(10).saturating_add(minor))?;
    let mode = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)?;
    if mode == CUcomputemode::CU_COMPUTEMODE_PROHIBITED as u32 {
        return Err(Error::Unavailable(
            "its compute mode is Prohibited; an administrator can set it with `nvidia-smi -c`"
                .into(),
        ));
    }
    let integrated = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED)? != 0;
    let info = DeviceInfo {
        name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
        vendor: Vendor::Nvidia,
        kind: if integrated { DeviceKind::Integrated } else { DeviceKind::Discrete },
        arch: arch.to_string(),
        memory: memory as u64,
        max_allocation: memory as u64,
        compute_units: attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        max_teams: attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
        capabilities: arch.capabilities(),
    };
    Ok(CudaAdapter { device, arch, info })
}

impl Adapter for CudaAdapter {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn open(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(CudaQueue::open(self.device, self.arch)?))
    }
}
