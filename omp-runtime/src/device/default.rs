//! Each thread's default device.

use super::Device;
use crate::error::{OrPanic, Result};
use crate::runtime::Runtime;
use crate::warning::warn_once;
use omp_backend::fork;
use omp_host::DefaultDevice;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The device that the calling thread's marked loops run on.
///
/// It is the device of the innermost [`Device::install`] or data region, or else the one that
/// `OMP_DEFAULT_DEVICE` names, or else the best real GPU, or else the host. Under an MPI launcher,
/// the ranks on a machine are spread round-robin over its best GPUs.
///
/// ```
/// # use omp_runtime as omp;
/// println!("running on {}", omp::default_device());
/// ```
///
/// # Panics
/// If an `OMP_` variable has a bad value, if the named device is missing, or if offload is
/// mandatory and there is no GPU.
#[must_use]
#[track_caller]
pub fn default_device() -> Device {
    current_device().or_panic()
}

#[inline]
pub(crate) fn current_device() -> Result<Device> {
    match DefaultDevice::get() {
        DefaultDevice::Host => Ok(Device::host()),
        _ if fork::is_severed() => host_after_fork(),
        DefaultDevice::Offload(offload) => Ok(Device(offload.downcast_ref())),
        DefaultDevice::Unset => Runtime::get()?.registry.default_device(),
    }
}

#[cold]
fn host_after_fork() -> Result<Device> {
    static HAS_LOOKED: AtomicBool = AtomicBool::new(false);
    if !HAS_LOOKED.swap(true, Relaxed) && Runtime::get()?.registry.open_devices().next().is_some() {
        let message = "this process was forked from one that uses a device, so its loops run on \
                       the host; to offload in both, fork before the first loop";
        warn_once("fork", message);
    }
    Ok(Device::host())
}

/// Makes a device this thread's default until it is dropped.
pub(crate) struct DefaultScope {
    former: DefaultDevice,
    _on_this_thread: PhantomData<*const ()>,
}

impl DefaultScope {
    pub(crate) fn new(device: Device) -> Self {
        let chosen = device.offload().map_or(DefaultDevice::Host, |it| DefaultDevice::Offload(it));
        Self { former: chosen.install(), _on_this_thread: PhantomData }
    }
}

impl Drop for DefaultScope {
    fn drop(&mut self) {
        self.former.install();
    }
}
