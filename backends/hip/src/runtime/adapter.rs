//! Lists the AMD GPUs and queries their properties.

use super::queue::HipQueue;
use super::{DriverFailure, HipDevice, HipRuntime, advice, sys};
use crate::compiler::{CodeObject, Compiler};
use crate::target_id::TargetId;
use omp_backend::{Adapter, DeviceInfo, DeviceKind, Error, Queue, Result, Vendor, embedded};
use std::ffi::c_int;

struct HipAdapter {
    device: HipDevice,
    target: TargetId,
    compiler: Result<Compiler>,
    info: DeviceInfo,
}

/// The usable GPUs: those with an installed compiler, or with code embedded in the executable.
pub fn adapters() -> Result<Vec<Box<dyn Adapter>>> {
    let runtime = HipRuntime::get()?;
    let (major, count) = start(runtime).map_err(|failure| {
        let advice = advice::for_startup(failure.status);
        Error::Unavailable(failure.with_advice(advice).to_string())
    })?;
    let (mut adapters, mut reasons) = (Vec::<Box<dyn Adapter>>::new(), Vec::new());
    for ordinal in 0..count {
        match HipAdapter::new(HipDevice { runtime, ordinal }, major) {
            Ok(adapter) => adapters.push(Box::new(adapter)),
            Err(error) => reasons.push(error.to_string()),
        }
    }
    reasons.dedup();
    if adapters.is_empty() { Err(Error::Unavailable(reasons.join("; "))) } else { Ok(adapters) }
}

/// Initializes the runtime. Returns its major version and its device count, which is at least 1.
fn start(runtime: &'static HipRuntime) -> std::result::Result<(c_int, c_int), DriverFailure> {
    let (mut version, mut count) = (0, 0);
    // SAFETY: zero is the only valid value of `hipInit`'s flags, and `version` and `count` are
    // valid for the writes.
    unsafe {
        call!(runtime, hipInit(0))?;
        call!(runtime, hipRuntimeGetVersion(&mut version))?;
        call!(runtime, hipGetDeviceCount(&mut count))?;
    }
    if count < 1 {
        runtime.check("hipGetDeviceCount", sys::hipErrorNoDevice)?;
    }
    Ok((version / sys::MAJOR_VERSION, count))
}

impl HipAdapter {
    fn new(device: HipDevice, major_version: c_int) -> Result<Self> {
        let (layout, code_object) = match major_version {
            ..=5 => (&sys::HIP_5, CodeObject::V4),
            6.. => (&sys::HIP_6, CodeObject::V5),
        };
        let properties = Properties::of(device, layout)?;
        let target = TargetId::of_device(&properties.text(layout.gcnArchName)).map_err(|error| {
            Error::Unavailable(format!(
                "the HIP runtime can't tell the architecture of device {}: {error}; update ROCm",
                device.ordinal
            ))
        })?;
        let compiler = Compiler::find(&target, code_object);
        if !embedded::own_images("hip").any(|image| target.runs(image.arch)) {
            compiler.as_ref().map_err(Clone::clone)?;
        }

        let mut capabilities = target.capabilities();
        capabilities.max_team_size =
            properties.int(layout.maxThreadsPerBlock).clamp(1, capabilities.max_team_size);
        capabilities.team_memory =
            properties.size(layout.sharedMemPerBlock).min(capabilities.team_memory.into()) as u32;
        let memory = properties.size(layout.totalGlobalMem);
        let name = properties.text(layout.name);
        let info = DeviceInfo {
            // The marketing name comes from a data file that some distributions lack.
            name: if name.is_empty() { format!("AMD {target}") } else { name },
            vendor: Vendor::Amd,
            kind: match properties.int(layout.integrated) {
                0 => DeviceKind::Discrete,
                _ => DeviceKind::Integrated,
            },
            arch: target.to_string(),
            memory,
            max_allocation: memory,
            compute_units: properties.int(layout.multiProcessorCount).max(1),
            // A dispatch counts the threads of the whole grid in 32 bits.
            max_teams: (u32::MAX / capabilities.max_team_size).min(i32::MAX as u32),
            capabilities,
        };
        Ok(Self { device, target, compiler, info })
    }
}

impl Adapter for HipAdapter {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn open(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(HipQueue::new(self.device, self.target.clone(), self.compiler.clone())?))
    }
}

/// A `hipDeviceProp_t`, with room to spare for a release that has added fields.
#[repr(align(8))]
struct Properties([u8; 2 * sys::HIP_6.size]);

impl Properties {
    fn of(
        HipDevice { runtime, ordinal }: HipDevice,
        layout: &sys::PropertiesLayout,
    ) -> Result<Self> {
        let name = layout.function;
        // SAFETY: `GetProperties` is the signature of both functions that a layout can name.
        let get = unsafe { runtime.library.get::<sys::GetProperties>(name) }.map_err(|_| {
            Error::Unavailable(format!("the HIP runtime has no {name}; install ROCm again"))
        })?;
        let mut properties = Self([0; _]);
        // SAFETY: `properties` is aligned to 8, and larger than either version's `hipDeviceProp_t`.
        runtime.check(name, unsafe { get(properties.0.as_mut_ptr().cast(), ordinal) })?;
        Ok(properties)
    }

    fn bytes<const N: usize>(&self, offset: usize) -> [u8; N] {
        std::array::from_fn(|index| self.0[offset + index])
    }

    fn int(&self, offset: usize) -> u32 {
        u32::from_ne_bytes(self.bytes(offset))
    }

    fn size(&self, offset: usize) -> u64 {
        u64::from_ne_bytes(self.bytes(offset))
    }

    fn text(&self, offset: usize) -> String {
        let bytes = self.bytes::<{ sys::NAME_BYTES }>(offset);
        let len = bytes.iter().take_while(|&&byte| byte != 0).count();
        String::from_utf8_lossy(&bytes[..len]).trim().into()
    }
}
