//! Finding, choosing and opening devices.

mod backend;
mod default;
mod host_queue;
mod offload;
mod pending;
mod registry;
pub(crate) mod reports;
pub(crate) mod severed;
mod stats;
#[cfg(test)]
mod tests;
mod visibility;
pub(crate) mod workspaces;

#[cfg(not(test))]
pub(crate) use backend::BACKENDS;
pub use backend::Backend;
pub(crate) use backend::Registration;
pub use default::default_device;
pub(crate) use default::{DefaultScope, current_device};
pub(crate) use host_queue::HostQueue;
pub(crate) use offload::{Offload, OpenDevice};
pub(crate) use pending::{PendingLoops, WaitFor, flush_prints};
pub(crate) use registry::Registry;
pub use stats::Stats;
pub(crate) use visibility::VisibleDevices;

use crate::data::HostSlice;
use crate::error::OrPanic;
use crate::runtime::Runtime;
use omp_backend::fork;
use omp_front::DeviceCopy;
use std::fmt;
use std::hash::{Hash, Hasher};

/// A place where marked loops run: the host, or one of [`devices`].
///
/// It displays as a value of `OMP_DEFAULT_DEVICE` and a name, such as `cuda:0 (NVIDIA H100)`.
///
/// ```
/// # use omp_runtime as omp;
/// for device in omp::devices() {
///     device.install(|| assert_eq!(omp::default_device(), *device));
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Device(Option<&'static Offload>);

/// The offload devices, best first, without the host.
///
/// Real GPUs come first, those of a vendor's own back end before the rest, and software devices
/// last. A GPU that two back ends reach is listed twice. The first call loads the drivers, unless
/// `OMP_TARGET_OFFLOAD` is `disabled`, which leaves the list empty. The list is also empty in a
/// process that was forked after the drivers were loaded.
///
/// ```
/// # use omp_runtime as omp;
/// assert!(omp::devices().iter().all(|device| !device.is_host()));
/// ```
///
/// # Panics
/// If an `OMP_` variable has a bad value.
#[track_caller]
pub fn devices() -> &'static [Device] {
    Runtime::get().or_panic().registry.devices()
}

/// Waits until every device has finished the loops that were started with `nowait`.
///
/// ```
/// # use omp_runtime as omp;
/// omp::taskwait();
/// ```
///
/// # Panics
/// With the panic of the first `nowait` loop that failed, among those started by the calling thread
/// or by a thread that has ended.
#[track_caller]
pub fn taskwait() {
    for device in Runtime::get().or_panic().registry.open_devices() {
        device.report(&WaitFor::Orphans).and_then(|()| device.wait()).or_panic();
    }
}

impl Device {
    /// The host, which runs loops on its own threads and copies nothing.
    ///
    /// ```
    /// # use omp_runtime as omp;
    /// assert!(omp::Device::host().is_host());
    /// ```
    #[must_use]
    pub const fn host() -> Self {
        Self(None)
    }

    /// Whether this is the host.
    #[must_use]
    pub const fn is_host(self) -> bool {
        self.0.is_none()
    }

    /// Whether this is a driver that runs on the CPU. Such a device is the default only if named.
    #[must_use]
    pub fn is_software(self) -> bool {
        self.0.is_some_and(|offload| offload.info().kind == omp_backend::DeviceKind::Software)
    }

    /// The driver's name for the device, or `host`.
    ///
    /// ```
    /// # use omp_runtime as omp;
    /// assert_eq!(omp::Device::host().name(), "host");
    /// ```
    #[must_use]
    pub fn name(self) -> &'static str {
        self.0.map_or(Backend::Host.name(), |offload| &offload.info().name)
    }

    /// The back end that reaches the device.
    #[must_use]
    pub fn backend(self) -> Backend {
        self.0.map_or(Backend::Host, |offload| offload.backend)
    }

    /// Runs `work` with this device as the calling thread's default. The former default comes
    /// back afterwards, even after a panic.
    ///
    /// ```
    /// # use omp_runtime as omp;
    /// let device = omp::Device::host().install(omp::default_device);
    /// assert!(device.is_host());
    /// ```
    pub fn install<R>(self, work: impl FnOnce() -> R) -> R {
        let _scope = DefaultScope::new(self);
        work()
    }

    /// Whether all of `slice` is mapped on this device. An empty slice is present everywhere, and
    /// everything is present on the host.
    ///
    /// ```
    /// # use omp_runtime as omp;
    /// let values = omp::Mapped::to(vec![1.0f32; 100]);
    /// assert!(omp::default_device().is_present(&values[10..20]));
    /// ```
    #[must_use]
    pub fn is_present<T: DeviceCopy>(self, slice: &[T]) -> bool {
        let extent = HostSlice::from(slice).extent();
        let Some(offload) = self.0 else { return true };
        extent.is_empty() || offload.if_open().is_some_and(|open| open.table.contains(extent))
    }

    /// The calling thread's launches and copies on this device so far.
    #[must_use]
    pub fn stats(self) -> Stats {
        stats::of(self.id())
    }

    /// Adds to the calling thread's totals.
    pub(crate) fn count(self, update: impl FnOnce(&mut Stats)) {
        stats::update(self.id(), update);
    }

    /// The offload device, or `None` if the host does its work.
    pub(crate) fn offload(self) -> Option<&'static Offload> {
        self.0.filter(|_| !fork::is_severed())
    }

    /// A small number that no other device has.
    fn id(self) -> usize {
        self.0.map_or(0, |offload| offload.id)
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            None => f.pad(self.name()),
            Some(_) if self.is_checking() => {
                f.pad(&format!("{} ({})", self.backend(), self.name()))
            }
            Some(offload) => {
                f.pad(&format!("{}:{} ({})", offload.backend, offload.index, self.name()))
            }
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
