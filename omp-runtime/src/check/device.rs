//! The checking device: the host's threads, with separate storage for mapped data.
//!
//! It has no kernels. A loop's native body runs on staging copies, as when a device falls back.

use crate::device::{Backend, Device, HostQueue, Offload};
use omp_backend::{Adapter, DeviceInfo, DeviceKind, Queue, Result, Vendor};
use omp_host::DefaultDevice;
use omp_ir::Capabilities;

/// The reported memory size, which only sizes the pool's cache and doesn't limit what is mapped.
const NOMINAL_MEMORY: u64 = 1 << 30;

/// Makes the device that takes the host's place as the default.
pub(crate) fn checking_device() -> Device {
    let info = DeviceInfo {
        name: "checking device".into(),
        vendor: Vendor::Other,
        kind: DeviceKind::Software,
        arch: "host".into(),
        memory: NOMINAL_MEMORY,
        max_allocation: isize::MAX as u64,
        compute_units: 1,
        max_teams: 1,
        capabilities: Capabilities::FULL,
    };
    Offload::register(Backend::Host, 0, Box::new(CheckingAdapter(info)))
}

impl Device {
    pub(crate) fn is_checking(self) -> bool {
        !self.is_host() && self.backend() == Backend::Host
    }
}

/// Marks this thread, and the workers of its loop, as running on the checking device until dropped.
pub(crate) struct InLoop(DefaultDevice);

/// Installed as the thread's default device, because a loop's workers inherit that.
struct InLoopMarker;

impl InLoop {
    pub(crate) fn enter() -> Self {
        Self(DefaultDevice::Offload(&InLoopMarker).install())
    }
}

impl Drop for InLoop {
    fn drop(&mut self) {
        self.0.install();
    }
}

#[inline]
pub(crate) fn is_in_loop() -> bool {
    matches!(DefaultDevice::get(), DefaultDevice::Offload(it) if it.is::<InLoopMarker>())
}

struct CheckingAdapter(DeviceInfo);

impl Adapter for CheckingAdapter {
    fn info(&self) -> &DeviceInfo {
        &self.0
    }

    fn open(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(HostQueue::default()))
    }
}
