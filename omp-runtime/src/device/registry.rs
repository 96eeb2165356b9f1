//! Finds and ranks devices, loading a driver only when its devices matter.

use super::{Backend, Device, Offload, OpenDevice, Registration, VisibleDevices};
use crate::error::{Error, Result};
use crate::exit::{DriverAccess, expect_handlers};
use crate::settings::{DeviceFamily, OffloadPolicy, Selector, Settings};
use omp_backend::fork::{self, get_or_init};
use omp_backend::{DeviceKind, Vendor};
use std::sync::OnceLock;

pub(crate) struct Registry {
    drivers: Vec<Driver>,
    selector: Option<Selector>,
    policy: OffloadPolicy,
    local_rank: usize,
    /// Under `OMP_CHECK`, the checking device, which replaces the host as the default.
    checking: Option<Device>,
    ranked: OnceLock<Vec<Device>>,
    default: OnceLock<Result<Device>>,
}

/// A back end, and its devices once its driver has been loaded.
struct Driver {
    backend: Backend,
    interface: &'static dyn omp_backend::Backend,
    visibility: VisibleDevices,
    found: OnceLock<omp_backend::Result<Vec<Device>>>,
}

impl Driver {
    fn load(&self) -> &omp_backend::Result<Vec<Device>> {
        fork::note_drivers();
        get_or_init(&self.found, || {
            expect_handlers();
            let mut adapters =
                self.visibility.apply(DriverAccess::to(self.interface).adapters()?)?;
            adapters.sort_by_key(|adapter| adapter.info().kind);
            let register = |(index, adapter)| Offload::register(self.backend, index, adapter);
            Ok(adapters.into_iter().enumerate().map(register).collect())
        })
    }

    fn devices(&self) -> &[Device] {
        self.load().as_deref().unwrap_or_default()
    }

    /// The line of an error message that says why this back end offers no GPU.
    fn why_no_gpu(&self) -> String {
        let backend = self.backend;
        match self.load() {
            Err(cause) => format!("\n  {backend}: {cause}"),
            Ok(devices) => format!(
                "\n  {backend}: only software devices, which OMP_DEFAULT_DEVICE={backend} asks for: {}",
                list(devices)
            ),
        }
    }
}

impl Registry {
    pub(crate) fn new(backends: &[Registration], settings: &Settings) -> Self {
        let policy = settings.offload;
        let (backends, selector) = match policy {
            OffloadPolicy::Disabled => (&[][..], Some(Selector::Host)),
            OffloadPolicy::Default | OffloadPolicy::Mandatory => {
                (backends, settings.default_device)
            }
        };
        let driver = |&(backend, interface): &Registration| {
            // CUDA and HIP apply `CUDA_VISIBLE_DEVICES` and its like themselves.
            let visibility = if backend.is_native() {
                VisibleDevices::default()
            } else {
                settings.visibility.clone()
            };
            Driver { backend, interface, visibility, found: OnceLock::new() }
        };
        Self {
            drivers: backends.iter().map(driver).collect(),
            selector,
            policy,
            local_rank: settings.rank.index,
            checking: settings.check.then(crate::check::checking_device),
            ranked: OnceLock::new(),
            default: OnceLock::new(),
        }
    }

    /// All devices, best first.
    pub(crate) fn devices(&self) -> &[Device] {
        if fork::is_severed() {
            return &[];
        }
        fork::note_drivers();
        self.ranked.get_or_init(|| {
            let mut devices: Vec<_> =
                self.drivers.iter().flat_map(Driver::devices).copied().collect();
            devices.sort_by_key(|&device| {
                (!is_gpu(device), !device.backend().is_native(), kind(device))
            });
            devices
        })
    }

    /// A back end's devices, or why it has none. `None` if it is not built in, or is disabled.
    pub(crate) fn found(&self, backend: Backend) -> Option<&omp_backend::Result<Vec<Device>>> {
        self.drivers.iter().find(|driver| driver.backend == backend).map(Driver::load)
    }

    /// The devices in use. No driver is loaded for this.
    pub(crate) fn open_devices(&self) -> impl Iterator<Item = &'static OpenDevice> {
        let found = self.drivers.iter().filter_map(|driver| driver.found.get()?.as_ref().ok());
        found.flatten().chain(&self.checking).filter_map(|device| device.0?.if_open())
    }

    /// The default of a thread that has installed no device.
    #[inline]
    pub(crate) fn default_device(&self) -> Result<Device> {
        self.default.get().unwrap_or_else(|| self.choose_default()).clone()
    }

    #[cold]
    fn choose_default(&self) -> &Result<Device> {
        // A forked child must not find the choice half made. If it may load a driver, the child
        // counts as severed and never asks. Otherwise forks wait until it is made.
        let no_fork = matches!(self.selector, Some(Selector::Host)).then(fork::NoFork::new);
        if no_fork.is_none() {
            fork::note_drivers();
        }
        let choose = || match self.selector {
            None => self.best(),
            Some(Selector::Host) => Ok(Device::host()),
            Some(selector @ Selector::Offload { family, index }) => {
                self.named(family, index).map_err(|cause| Error::MissingDevice {
                    selector: selector.to_string(),
                    cause,
                    available: list(&[self.devices(), &[Device::host()]].concat()),
                })
            }
        };
        let checked = |device: Device| self.checking.filter(|_| device.is_host()).unwrap_or(device);
        self.default.get_or_init(|| choose().map(checked))
    }

    fn best(&self) -> Result<Device> {
        // Nothing outranks such a GPU, and each further driver would take its time to start.
        let natives = self.drivers.iter().filter(|driver| driver.backend.is_native());
        let has_discrete =
            |it: &&[Device]| it.first().is_some_and(|&it| kind(it) == Some(DeviceKind::Discrete));
        let ranked = natives.map(Driver::devices).find(has_discrete);
        match self.own(ranked.unwrap_or_else(|| self.devices())) {
            Some(device) if is_gpu(device) => Ok(device),
            _ if self.policy != OffloadPolicy::Mandatory => Ok(Device::host()),
            _ if self.drivers.is_empty() => Err(Error::NoDevice {
                causes: " this program was built without a back end.".into(),
            }),
            _ => Err(Error::NoDevice {
                causes: self.drivers.iter().map(Driver::why_no_gpu).collect(),
            }),
        }
    }

    /// This rank's device: the local MPI ranks are spread round-robin over the leading devices that
    /// have the same back end and kind.
    fn own(&self, ranked: &[Device]) -> Option<Device> {
        let class = |device: &Device| (device.backend(), kind(*device));
        let equals = ranked.chunk_by(|a, b| class(a) == class(b)).next()?;
        Some(equals[self.local_rank % equals.len()])
    }

    /// The device that `OMP_DEFAULT_DEVICE` names, or why it is missing.
    fn named(
        &self,
        family: DeviceFamily,
        index: Option<usize>,
    ) -> std::result::Result<Device, String> {
        let members = match family {
            DeviceFamily::Any => self.devices().to_vec(),
            DeviceFamily::Vendor(_, wanted) => {
                self.devices().iter().copied().filter(|&d| vendor(d) == Some(wanted)).collect()
            }
            DeviceFamily::Backend(backend) => {
                let found = self.found(backend).ok_or_else(|| {
                    format!("this program was built without the {backend} back end")
                })?;
                found.clone().map_err(|cause| cause.to_string())?
            }
        };
        let device = index.map_or_else(|| self.own(&members), |index| members.get(index).copied());
        device.ok_or_else(|| match members.len() {
            0 => {
                let failed = self.drivers.iter().filter(|driver| driver.load().is_err());
                format!("none was found{}", failed.map(Driver::why_no_gpu).collect::<String>())
            }
            count => format!("numbers start at 0, and the last is {}", count - 1),
        })
    }
}

fn kind(device: Device) -> Option<DeviceKind> {
    device.offload().map(|offload| offload.info().kind)
}

fn vendor(device: Device) -> Option<Vendor> {
    device.offload().map(|offload| offload.info().vendor)
}

fn is_gpu(device: Device) -> bool {
    kind(device).is_some_and(|kind| kind != DeviceKind::Software)
}

fn list(devices: &[Device]) -> String {
    devices.iter().map(Device::to_string).collect::<Vec<_>>().join(", ")
}
