//! A back end that finds the devices that a test describes.

use super::MockGpu;
use crate::device::Backend;
use omp_backend::{Adapter, DeviceInfo, DeviceKind, Error, Image, Result, Vendor};
use omp_ir::{Capabilities, Kernel};
use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) struct MockDriver {
    pub(super) backend: Backend,
    pub(crate) gpus: Vec<&'static MockGpu>,
    loads: AtomicUsize,
}

pub(crate) fn info(name: &str, vendor: Vendor, kind: DeviceKind) -> DeviceInfo {
    DeviceInfo {
        name: name.to_owned(),
        vendor,
        kind,
        arch: "mock".to_owned(),
        memory: 64 << 20,
        max_allocation: 32 << 20,
        compute_units: 1,
        max_teams: 1,
        capabilities: Capabilities::FULL,
    }
}

impl MockDriver {
    pub(crate) fn new(
        backend: Backend,
        devices: impl IntoIterator<Item = DeviceInfo>,
    ) -> &'static Self {
        let gpus = devices.into_iter().map(MockGpu::new).collect();
        Box::leak(Box::new(Self { backend, gpus, loads: AtomicUsize::new(0) }))
    }

    pub(crate) fn loads(&self) -> usize {
        self.loads.load(Ordering::Relaxed)
    }
}

impl omp_backend::Backend for MockDriver {
    fn name(&self) -> &'static str {
        self.backend.name()
    }

    fn adapters(&self) -> Result<Vec<Box<dyn Adapter>>> {
        self.loads.fetch_add(1, Ordering::Relaxed);
        if self.gpus.is_empty() {
            return Err(Error::Unavailable(format!("no {} driver is installed", self.backend)));
        }
        Ok(self.gpus.iter().map(|&gpu| Box::new(gpu) as _).collect())
    }

    /// Its architectures are its name and a number.
    fn architecture(&self, arch: &str) -> Option<Result<Capabilities>> {
        let number = arch.strip_prefix(self.name())?.parse::<u32>();
        Some(
            number
                .map(|_| Capabilities::FULL)
                .map_err(|_| Error::Unsupported("no such chip".into())),
        )
    }

    fn compile(&self, _: &Kernel, _: &str) -> Result<Image> {
        Err(Error::Unsupported("the mock runs no kernels".into()))
    }
}
