//! OpenMP's `target update`.

use super::entry::PresentEntry;
use super::host_slice::HostExtent;
use super::{ArrayName, HostSlice, HostSliceMut, coherence};
use crate::device::WaitFor;
use crate::device::{OpenDevice, current_device};
use crate::error::{OrPanic, Result};
use crate::observe::Scope;
use crate::runtime::Runtime;
use omp_front::DeviceCopy;
use std::sync::Arc;

/// Copies an array, or part of one, from the device where it is present. The default device is
/// tried first. Data that is present nowhere is left alone. So are the elements that the runtime
/// knows the host to have changed since they were last uploaded.
///
/// Call it before a plain function, which has neither `#[target]` nor `#[parallel]`, reads the
/// array.
///
/// ```
/// # use omp_runtime as omp;
/// let mut values = omp::Mapped::to(vec![1, 2, 3]);
/// let tail = &mut values.device_mut()[1..];
/// omp::update_host(tail);
/// assert_eq!(tail, [2, 3]);
/// ```
///
/// # Panics
/// If only part of `slice` is present, or if the device fails.
#[track_caller]
pub fn update_host<T: DeviceCopy>(slice: &mut [T]) {
    let mut slice = HostSliceMut::from(slice);
    let extent = slice.extent();
    let download = |entry: &PresentEntry| {
        entry.download(&mut slice, &extent.addresses())?;
        coherence::fetch(&mut slice.part())
    };
    update("update_host", extent, download).or_panic();
}

/// Copies an array, or part of one, to the device where it is present. The default device is tried
/// first. Data that is present nowhere is left alone.
///
/// Call it after a plain function, which has neither `#[target]` nor `#[parallel]`, has written the
/// array. It replaces any results that loops have left on the device.
///
/// ```
/// # use omp_runtime as omp;
/// let mut values = omp::Mapped::to(vec![0; 1000]);
/// values.device_mut()[7] = 1;
/// omp::update_device(&values.device()[7..8]);
/// assert_eq!(values.host()[7], 1);
/// ```
///
/// # Panics
/// If only part of `slice` is present, or if the device fails.
#[track_caller]
pub fn update_device<T: DeviceCopy>(slice: &[T]) {
    let slice = HostSlice::from(slice);
    let extent = slice.extent();
    update("update_device", extent, |entry| coherence::overwrite_entry(entry, slice)).or_panic();
}

#[track_caller]
fn update(
    function: &'static str,
    extent: HostExtent,
    copy: impl FnOnce(&PresentEntry) -> Result<()>,
) -> Result<()> {
    let Some((open, entry)) = locate(function, extent)? else { return Ok(()) };
    let _scope = Scope::of_call(function);
    open.report(&WaitFor::WritersOf(extent.addresses()))?;
    copy(&entry)?;
    open.wait()
}

/// The device and the entry that hold the argument of an update, trying the default device first.
pub(super) fn locate(
    function: &'static str,
    extent: HostExtent,
) -> Result<Option<(&'static OpenDevice, Arc<PresentEntry>)>> {
    let mut devices: Vec<_> = Runtime::get()?.registry.open_devices().collect();
    if devices.len() > 1 {
        let default = current_device().ok();
        devices.sort_by_key(|open| Some(open.device) != default);
    }
    for open in devices {
        if let Some(entry) = open.table.find(ArrayName::ArgumentOf(function), extent)? {
            return Ok(Some((open, entry)));
        }
    }
    Ok(None)
}
