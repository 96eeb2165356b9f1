//! `cargo omp info`: lists the devices, and says why a back end has none.

use crate::error::{Error, Result};
use crate::output::{count, plain, size, table};
use omp_backend::{DeviceInfo, DeviceKind};
use omp_runtime::survey::{Absence, Survey, survey};
use omp_runtime::{Backend, Device};
use serde::Serialize;
use std::{env, fmt};

#[derive(Serialize)]
pub struct Info {
    /// Best first, and the host last.
    devices: Vec<ListedDevice>,
    without_devices: Vec<AbsentBackend>,
    /// Why no device is the default.
    default_error: Option<String>,
}

#[derive(Serialize)]
struct ListedDevice {
    id: String,
    name: &'static str,
    backend: String,
    kind: &'static str,
    default: bool,
    setting: String,
    architecture: String,
    compute_units: usize,
    #[serde(flatten)]
    gpu: Option<GpuDetails>,
}

/// The properties that only an offload device has.
#[derive(Serialize)]
struct GpuDetails {
    memory: u64,
    /// The smallest and largest subgroup size.
    wave_width: [u32; 2],
    max_team_size: u32,
    team_memory: u32,
    features: Vec<&'static str>,
    loop_budget: Option<u32>,
}

#[derive(Serialize)]
struct AbsentBackend {
    backend: String,
    built_in: bool,
    reason: String,
}

pub fn gather() -> Result<Info> {
    let Survey { devices, default, absent, host_threads } = survey().map_err(Error::Setting)?;
    let listed = |device: Device, kind, architecture: &str, compute_units, gpu| {
        let shown = device.to_string();
        let id = shown.split(' ').next().unwrap_or(&shown).to_owned();
        ListedDevice {
            setting: format!("OMP_DEFAULT_DEVICE={id}"),
            id,
            name: device.name(),
            backend: device.backend().to_string(),
            kind,
            default: default.as_ref() == Ok(&device),
            architecture: architecture.into(),
            compute_units,
            gpu,
        }
    };
    let offload = devices.iter().map(|&(device, info)| {
        let kind = match info.kind {
            DeviceKind::Discrete => "discrete GPU",
            DeviceKind::Integrated => "integrated GPU",
            DeviceKind::Software => "software",
        };
        listed(device, kind, &info.arch, info.compute_units as usize, Some(gpu(info)))
    });
    let host = listed(Device::host(), "CPU threads", env::consts::ARCH, host_threads, None);
    Ok(Info {
        devices: offload.chain([host]).collect(),
        without_devices: absent.into_iter().map(explain).collect(),
        default_error: default.err(),
    })
}

fn gpu(info: &DeviceInfo) -> GpuDetails {
    let can = info.capabilities;
    let features = [
        ("f64", can.f64),
        ("8- and 16-bit storage", can.narrow_storage),
        ("wave shuffles", can.subgroups),
        ("fused multiply-add", can.fused_mul_add),
        ("exact division", can.exact_division),
        ("exact square root", can.exact_sqrt),
        ("f32 atomic add", can.atomic_fadd[0]),
        ("f64 atomic add", can.atomic_fadd[1]),
        ("64-bit atomics", can.buffer_atomics64),
        ("64-bit team atomics", can.team_atomics64),
    ];
    GpuDetails {
        memory: info.memory,
        wave_width: can.subgroup_sizes,
        max_team_size: can.max_team_size,
        team_memory: can.team_memory,
        features: features.into_iter().filter(|it| it.1).map(|it| it.0).collect(),
        loop_budget: can.loop_budget,
    }
}

fn explain((backend, absence): (Backend, Absence)) -> AbsentBackend {
    let built_in = !matches!(absence, Absence::NotBuilt);
    let reason = match absence {
        Absence::NotBuilt => format!(
            "it is not built in; install cargo-omp with `--features {backend}`, and give your \
             program's omp-offload the feature `{backend}`"
        ),
        Absence::Disabled => "OMP_TARGET_OFFLOAD is `disabled`; unset it".into(),
        Absence::Unavailable(reason) => reason,
    };
    AbsentBackend { backend: backend.to_string(), built_in, reason }
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.devices.iter().try_for_each(|device| writeln!(f, "{device}"))?;
        for AbsentBackend { backend, reason, .. } in &self.without_devices {
            writeln!(f, "{backend} has no device: {}", plain(reason))?;
        }
        self.default_error
            .iter()
            .try_for_each(|error| writeln!(f, "\nNo device is the default: {error}"))
    }
}

impl fmt::Display for ListedDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name =
            if self.gpu.is_some() { format!(": {}", plain(self.name)) } else { String::new() };
        writeln!(f, "{}{name}{}", self.id, if self.default { " (default)" } else { "" })?;
        let mut rows = vec![
            ("back end", format!("{}, {}", self.backend, self.kind)),
            ("architecture", self.architecture.clone()),
            ("compute units", self.compute_units.to_string()),
        ];
        if let Some(gpu) = &self.gpu {
            let [least, most] = gpu.wave_width;
            let (threads, shared) =
                (count(gpu.max_team_size as usize, "thread"), size(gpu.team_memory.into()));
            rows.extend([
                ("memory", size(gpu.memory)),
                (
                    "wave width",
                    if least == most { least.to_string() } else { format!("{least} to {most}") },
                ),
                ("largest team", format!("{threads}, sharing {shared}")),
                (
                    "features",
                    if gpu.features.is_empty() { "none".into() } else { gpu.features.join(", ") },
                ),
            ]);
            let limit =
                |trips| ("limit", format!("a thread's loops end after {trips} iterations in all"));
            rows.extend(gpu.loop_budget.map(limit));
        }
        rows.push(("select with", self.setting.clone()));
        table(f, &rows.into_iter().map(|(name, value)| [name.into(), value]).collect::<Vec<_>>())
    }
}
