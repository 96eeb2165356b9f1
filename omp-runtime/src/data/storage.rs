//! The device memory that stands for a range of host addresses, and the transfers between the two.

use super::{ArrayName, HostSlice, HostSliceMut};
use crate::device::{Device, OpenDevice};
use crate::error::Result;
use crate::memory::DeviceBuffer;
use crate::observe::{self, Direction, EventKind, ObservedArray, Stopwatch};
use omp_backend::Pointer;
use std::ops::Range;

/// Device addresses equal the host's modulo this, so that a wide access that is aligned in a whole
/// array is aligned in the copy of any part of it.
const ALIGNMENT: usize = 16;

pub(super) struct DeviceStorage {
    pub(super) open: &'static OpenDevice,
    pub(super) buffer: DeviceBuffer,
    /// The host address that the buffer's first byte stands for.
    origin: usize,
}

impl DeviceStorage {
    /// Allocates storage for `addresses`, with unspecified contents.
    pub(super) fn new(device: &'static OpenDevice, addresses: &Range<usize>) -> Result<Self> {
        let origin = addresses.start / ALIGNMENT * ALIGNMENT;
        let buffer = device.pool.allocate(addresses.end - origin)?;
        Ok(Self { open: device, buffer, origin })
    }

    /// Storage in another library's memory, which is only as aligned as an element needs.
    pub(super) fn foreign(
        open: &'static OpenDevice,
        buffer: DeviceBuffer,
        addresses: &Range<usize>,
    ) -> Self {
        Self { open, buffer, origin: addresses.start }
    }

    /// Where a host address would be on the device, even one outside the storage.
    pub(super) fn pointer(&self, address: usize) -> Pointer {
        self.buffer.pointer().offset_by((address as i64).wrapping_sub(self.origin as i64))
    }

    /// Where host addresses inside the storage are in its buffer.
    pub(super) fn offsets(&self, addresses: &Range<usize>) -> Range<usize> {
        addresses.start - self.origin..addresses.end - self.origin
    }

    pub(super) fn zero(&self, addresses: &Range<usize>) -> Result<()> {
        self.buffer.fill(self.offsets(addresses).start, addresses.len(), 0)
    }

    /// Uploads `addresses`. A copy without a `name` is the checker's, and is neither counted nor
    /// logged.
    pub(super) fn upload(
        &self,
        name: Option<ArrayName>,
        from: HostSlice<'_>,
        addresses: &Range<usize>,
    ) -> Result<()> {
        self.copy(name, addresses, Direction::ToDevice, |offset| {
            self.buffer.upload(offset, from.bytes(addresses))
        })
    }

    /// # Safety
    /// At `addresses`, the storage holds valid values of `to`'s element type.
    pub(super) unsafe fn download(
        &self,
        name: Option<ArrayName>,
        to: &mut HostSliceMut<'_>,
        addresses: &Range<usize>,
    ) -> Result<()> {
        self.copy(name, addresses, Direction::ToHost, |offset| {
            // SAFETY: our caller guarantees that the downloaded bytes are valid values for `to`.
            self.buffer.download(offset, unsafe { to.bytes_mut(addresses) })
        })
    }

    fn copy(
        &self,
        name: Option<ArrayName>,
        addresses: &Range<usize>,
        direction: Direction,
        copy: impl FnOnce(usize) -> Result<()>,
    ) -> Result<()> {
        if addresses.is_empty() {
            return Ok(());
        }
        let stopwatch = Stopwatch::start();
        copy(self.offsets(addresses).start)?;
        if let Some(name) = name {
            stopwatch.include(self.open)?;
            count_copy(self.open.device, name, addresses, direction, stopwatch);
        }
        Ok(())
    }
}

/// Adds a copy to the thread's totals, and emits its event.
pub(super) fn count_copy(
    device: Device,
    name: ArrayName,
    addresses: &Range<usize>,
    direction: Direction,
    stopwatch: Stopwatch,
) {
    device.count(|stats| match direction {
        Direction::ToDevice => stats.bytes_to_device += addresses.len() as u64,
        Direction::ToHost => stats.bytes_to_host += addresses.len() as u64,
    });
    let array = ObservedArray::new(name, addresses);
    observe::emit(device, || EventKind::Copied { array, direction, time: stopwatch.read() });
}
