//! Collects the description of the machine that `cargo omp info` prints.

use crate::device::{Backend, Device, current_device};
use crate::runtime::Runtime;
use crate::settings::Architecture;
use omp_backend::DeviceInfo;

/// The machine's devices, as a program with this crate's back ends finds them.
pub struct Survey {
    /// The offload devices, best first.
    pub devices: Vec<(Device, &'static DeviceInfo)>,
    /// The default device, or why there is none.
    pub default: Result<Device, String>,
    /// The back ends that have no device.
    pub absent: Vec<(Backend, Absence)>,
    /// The most threads in a loop on the host.
    pub host_threads: usize,
}

/// Why a back end has no device.
pub enum Absence {
    /// The back end's cargo feature is off.
    NotBuilt,
    /// `OMP_TARGET_OFFLOAD` is `disabled`.
    Disabled,
    /// The back end found no usable device. The text says why, and how to fix it.
    Unavailable(String),
}

/// Loads all drivers. It fails if an `OMP_` variable has a bad value.
pub fn survey() -> Result<Survey, String> {
    let runtime = Runtime::get().map_err(|error| error.to_string())?;
    let described = |&device: &Device| Some((device, device.offload()?.info()));
    let devices: Vec<_> = runtime.registry.devices().iter().filter_map(described).collect();
    let is_built = |backend| Architecture::BACKENDS.iter().any(|built| built.0 == backend);
    let absence = |backend| match runtime.registry.found(backend) {
        Some(found) => found.as_ref().err().map(|cause| Absence::Unavailable(cause.to_string())),
        None if is_built(backend) => Some(Absence::Disabled),
        None => Some(Absence::NotBuilt),
    };
    let absent = Backend::OFFLOAD.into_iter().filter_map(|it| Some((it, absence(it)?))).collect();
    // The checking device runs on host threads, so it is reported as the host.
    let listed = |device: Device| if device.is_checking() { Device::host() } else { device };
    let default = current_device().map(listed).map_err(|error| error.to_string());
    Ok(Survey { devices, default, absent, host_threads: runtime.settings.num_threads.get() })
}

/// Compiles an empty kernel, to see that `arch` is valid and that this machine can build for it.
pub fn try_architecture(arch: &str) -> Result<(), String> {
    let kernel = omp_ir::Builder::new("trial", 64).finish();
    Architecture::of_this_program(&[arch.into()])?.iter().try_for_each(|it| {
        it.compiler.compile(&kernel, &it.name).map(drop).map_err(|error| error.to_string())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mock::{MockDriver, assert_mentions, info, start};
    use omp_backend::{DeviceKind, Vendor};

    #[test]
    fn a_back_end_whose_gpus_are_hidden_says_so() {
        let driver =
            MockDriver::new(Backend::Vulkan, [info("RTX", Vendor::Nvidia, DeviceKind::Discrete)]);
        start(&[("CUDA_VISIBLE_DEVICES", "")], &[driver]);
        let absent = survey().unwrap().absent;
        let vulkan = absent.iter().find(|(backend, _)| *backend == Backend::Vulkan);
        let Some((_, Absence::Unavailable(cause))) = vulkan else { panic!("no cause is given") };
        assert_mentions(cause, &["CUDA_VISIBLE_DEVICES"]);
        assert_eq!(driver.loads(), 1);
    }

    #[test]
    fn the_checking_device_counts_as_the_host() {
        // `OMP_CHECK` itself would have all of this process's tests observed.
        start(&[], &[]);
        let default = crate::check::checking_device().install(|| survey().unwrap().default);
        assert_eq!(default, Ok(Device::host()));
    }
}
