//! OpenMP's `target update nowait`.

use super::update::locate;
use super::{HostSlice, HostSliceMut, coherence};
use crate::device::WaitFor;
use crate::error::OrPanic;
use crate::observe::{Scope, Trigger};
use omp_front::DeviceCopy;
use std::{panic, thread};

/// [`update_device`](crate::update_device), without waiting for the device.
///
/// The values are copied out before it returns, so the host may change them at once. They reach the
/// device after the loops that were started earlier, and before those that are started later. A
/// large array may still have to wait, since the runtime buffers only a few megabytes.
///
/// ```
/// # use omp_runtime as omp;
/// let mut values = omp::Mapped::to(vec![0; 1000]);
/// values.device_mut()[7] = 1;
/// omp::update_device_nowait(&values.device()[7..8]);
/// omp::taskwait();
/// assert_eq!(values[7], 1);
/// ```
///
/// # Panics
/// If only part of `slice` is present, or if the device fails.
#[track_caller]
pub fn update_device_nowait<T: DeviceCopy>(slice: &[T]) {
    let slice = HostSlice::from(slice);
    if let Some((open, entry)) = locate("update_device_nowait", slice.extent()).or_panic() {
        let _scope = Scope::of_call("update_device_nowait");
        let upload = coherence::overwrite_entry(&entry, slice);
        upload.and_then(|()| Ok(open.queue().flush()?)).or_panic();
    }
}

/// [`update_host`](crate::update_host), while the calling thread does other `work`.
///
/// Another thread waits for earlier `nowait` loops and copies the array, which stays borrowed until
/// both the copy and `work` are done.
///
/// ```
/// # use omp_runtime as omp;
/// let mut values = omp::Mapped::to(vec![1, 2, 3]);
/// let total = omp::update_host_during(values.device_mut(), || (1..=100).sum::<u32>());
/// assert_eq!((values[2], total), (3, 5050));
/// ```
///
/// # Panics
/// If only part of `slice` is present, if the device fails, or if an earlier `nowait` loop
/// panicked.
#[track_caller]
pub fn update_host_during<T: DeviceCopy, R>(slice: &mut [T], work: impl FnOnce() -> R) -> R {
    let mut slice = HostSliceMut::from(slice);
    let extent = slice.extent();
    let Some((open, entry)) = locate("update_host_during", extent).or_panic() else {
        return work();
    };
    let cause = Trigger::call("update_host_during");
    let (result, copied) = thread::scope(|scope| {
        let copier = scope.spawn(|| {
            let _scope = Scope::new(cause);
            let download = entry.download(&mut slice, &extent.addresses());
            download.map(|()| open.device.stats().bytes_to_host)
        });
        (work(), copier.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    });
    open.report(&WaitFor::WritersOf(extent.addresses())).or_panic();
    let bytes = copied.or_panic();
    coherence::fetch(&mut slice.part()).or_panic();
    open.device.count(|stats| stats.bytes_to_host += bytes);
    result
}
