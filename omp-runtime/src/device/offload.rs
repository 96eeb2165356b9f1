//! A device other than the host, before and after it is opened.

use super::reports::CleanChannels;
use super::{Backend, Device};
use crate::data::PresentTable;
use crate::device::{PendingLoops, WaitFor};
use crate::error::{Error, Result};
use crate::exit::{DriverAccess, expect_handlers};
use crate::memory::Pool;
use crate::runtime::Runtime;
use omp_backend::fork::get_or_init;
use omp_backend::{Adapter, Bytes, DeviceInfo, Queue};
use std::panic::RefUnwindSafe;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A device that a back end found. It lives as long as the process.
pub(crate) struct Offload {
    pub(super) id: usize,
    pub(super) backend: Backend,
    /// The device's index among those of its back end.
    pub(super) index: usize,
    adapter: Box<dyn Adapter>,
    open: OnceLock<Result<OpenDevice>>,
}

/// A device's queue, memory and mapped data.
pub(crate) struct OpenDevice {
    pub(crate) device: Device,
    pub(crate) pool: Pool,
    /// Host memory that the device can write.
    pub(crate) mapped: Pool,
    pub(crate) clean_channels: CleanChannels,
    pub(crate) table: PresentTable,
    pub(crate) pending: PendingLoops,
}

// Users catch a kernel's panic and go on using the device. That is sound because no user code runs
// while one of the device's locks is held.
impl RefUnwindSafe for Offload {}
impl RefUnwindSafe for Pool {}

impl Offload {
    pub(crate) fn register(backend: Backend, index: usize, adapter: Box<dyn Adapter>) -> Device {
        // The host is 0.
        static NEXT_ID: AtomicUsize = AtomicUsize::new(1);

        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let offload = Self { id, backend, index, adapter, open: OnceLock::new() };
        Device(Some(Box::leak(Box::new(offload))))
    }

    pub(crate) fn info(&self) -> &DeviceInfo {
        self.adapter.info()
    }

    /// Opens the device on first use. A failure is remembered, so falling back stays cheap.
    pub(crate) fn open(&'static self) -> Result<&'static OpenDevice> {
        let open = get_or_init(&self.open, || {
            let device = Device(Some(self));
            expect_handlers();
            let mut queue = DriverAccess::to(&*self.adapter)
                .open()
                .map_err(|cause| Error::Open { device, cause })?;
            queue.set_host_copy(copy_on_team);
            let pool = Pool::new(queue, self.info());
            Ok(OpenDevice {
                device,
                mapped: pool.of_mapped_memory(),
                pool,
                clean_channels: CleanChannels::default(),
                table: PresentTable::default(),
                pending: PendingLoops::default(),
            })
        });
        open.as_ref().map_err(Clone::clone)
    }

    pub(crate) fn if_open(&'static self) -> Option<&'static OpenDevice> {
        self.open.get()?.as_ref().ok()
    }
}

fn copy_on_team(to: &mut Bytes, from: &Bytes) {
    let threads = Runtime::get().map_or(1, |runtime| runtime.settings.num_threads.get());
    omp_host::copy(to, from, threads);
}

impl OpenDevice {
    pub(crate) fn queue(&self) -> DriverAccess<'_, dyn Queue> {
        self.pool.queue()
    }

    /// Waits for this thread's `nowait` loops and those that `awaited` selects, then prints their
    /// output and raises the first panic.
    pub(crate) fn report(&self, awaited: &WaitFor) -> Result<()> {
        self.pending.report(self, awaited)
    }

    /// Waits for all earlier work, and reports its failure.
    pub(crate) fn wait(&self) -> Result<()> {
        self.report(&WaitFor::OwnLoops)?;
        Ok(self.queue().wait()?)
    }
}
