//! Each thread's totals on each device.

use std::cell::{Cell, RefCell};

/// What one thread has done on one device.
///
/// ```
/// # use omp_runtime as omp;
/// let device = omp::default_device();
/// let _values = omp::Mapped::to(vec![0u8; 100]);
/// assert_eq!(device.stats().bytes_to_device, if device.is_host() { 0 } else { 100 });
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The marked loops that ran.
    pub launches: u64,
    /// Those of them that used the host's vector code, for all their iterations or for some.
    pub vector_launches: u64,
    /// The bytes of mapped arrays that were copied to the device.
    pub bytes_to_device: u64,
    /// The bytes of mapped arrays that were copied from the device.
    pub bytes_to_host: u64,
}

thread_local! {
    /// The host's totals. A thread-local without a destructor is quicker to reach.
    static HOST: Cell<Stats> = const { Cell::new(Stats { launches: 0, vector_launches: 0, bytes_to_device: 0, bytes_to_host: 0 }) };
    /// The offload devices' totals, by device id. Work done by thread-local destructors that run
    /// after this one's is not counted.
    static TOTALS: RefCell<Vec<Stats>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn of(device: usize) -> Stats {
    if device == 0 {
        return HOST.get();
    }
    let totals = TOTALS.try_with(|totals| totals.borrow().get(device).copied());
    totals.ok().flatten().unwrap_or_default()
}

#[inline(always)]
pub(super) fn update(device: usize, update: impl FnOnce(&mut Stats)) {
    if device == 0 {
        let mut totals = HOST.get();
        update(&mut totals);
        return HOST.set(totals);
    }
    let _ = TOTALS.try_with(|totals| {
        let mut totals = totals.borrow_mut();
        if totals.len() <= device {
            totals.resize(device + 1, Stats::default());
        }
        update(&mut totals[device]);
    });
}
