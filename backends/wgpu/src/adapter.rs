//! Lists the usable wgpu devices, and describes each as an [`Adapter`].

use crate::mask::Mask;
use crate::queue::WgpuQueue;
use crate::target::Target;
use crate::{ARCH, platform};
use omp_backend::{Adapter, DeviceInfo, DeviceKind, Location, Queue, Result, Vendor};
use wgpu::{DeviceType, Features, Limits};

/// wgpu doesn't report a device's memory size, so the largest buffer size is used as an estimate,
/// clamped to this range.
const LEAST_MEMORY: u64 = 1 << 30;
const MOST_MEMORY: u64 = 8 << 30;

/// A wgpu adapter, with the features and limits that its device will be opened with.
#[derive(Clone)]
pub struct WgpuAdapter {
    pub raw: wgpu::Adapter,
    pub features: Features,
    pub limits: Limits,
    pub info: DeviceInfo,
    pub target: Target,
}

/// The usable devices, or why there are none.
pub fn enumerate(mask: &Mask) -> Result<Vec<WgpuAdapter>> {
    platform::adapters()?.into_iter().map(|raw| describe(raw, mask)).collect()
}

fn describe(raw: wgpu::Adapter, mask: &Mask) -> Result<WgpuAdapter> {
    let (mut about, mut limits) = (raw.get_info(), raw.limits());
    let mut features = raw.features() & Target::FEATURES;
    mask.apply(&mut about, &mut features, &mut limits)?;
    let target = Target::new(&about, features, &limits);
    let (kind, compute_units) = match about.device_type {
        DeviceType::DiscreteGpu => (DeviceKind::Discrete, 64),
        DeviceType::Cpu => {
            (DeviceKind::Software, std::thread::available_parallelism().map_or(1, |n| n.get() as _))
        }
        _ => (DeviceKind::Integrated, 16),
    };
    // A kernel binds whole allocations, and counts their bytes in 32 bits.
    let largest = limits.max_buffer_size.min(limits.max_storage_buffer_binding_size);
    let info = DeviceInfo {
        vendor: vendor(&about),
        name: about.name,
        kind,
        arch: ARCH.into(),
        memory: limits.max_buffer_size.clamp(LEAST_MEMORY, MOST_MEMORY),
        max_allocation: largest.min(u32::MAX.into()) / 256 * 256,
        compute_units,
        max_teams: limits.max_compute_workgroups_per_dimension.min(u16::MAX.into()),
        capabilities: target.capabilities,
    };
    Ok(WgpuAdapter { raw, features, limits, info, target })
}

/// Identifies the vendor by its PCI ID or, on Metal, which reports none, by the device's name.
fn vendor(about: &wgpu::AdapterInfo) -> Vendor {
    let known = [
        (0x10DE, "NVIDIA", Vendor::Nvidia),
        (0x1002, "AMD", Vendor::Amd),
        (0x8086, "Intel", Vendor::Intel),
        (0x106B, "Apple", Vendor::Apple),
    ];
    let is_named = |name| about.vendor == 0 && about.name.starts_with(name);
    let found = known.into_iter().find(|&(id, name, _)| about.vendor == id || is_named(name));
    found.map_or(Vendor::Other, |(.., vendor)| vendor)
}

impl Adapter for WgpuAdapter {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn location(&self) -> Location {
        let address = self.raw.get_info().device_pci_bus_id;
        let numbers = address.split([':', '.']).map(|it| u32::from_str_radix(it, 16).ok());
        let pci_address = numbers.collect::<Option<Vec<_>>>().and_then(|it| it.try_into().ok());
        Location { pci_address, uuid: None }
    }

    fn open(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(WgpuQueue::open(self)?))
    }
}
