//! Device memory that mirrors a range of host addresses.

use super::{HostSlice, HostSliceMut, Name};
use crate::device::{Device, OpenDevice};
use crate::error::Result;
use crate::memory::DeviceBuffer;
use crate::observe::{self, Array, Direction, Kind, Stopwatch};
use omp_backend::Pointer;
use std::ops::Range;

/// Device addresses equal the host's modulo this, so that a wide access that is aligned in a whole
/// array is aligned in the copy of any part of it.
const ALIGNMENT: usize = 16;

pub(super) struct Storage {
    pub(super) open: &'static OpenDevice,
    pub(super) buffer: DeviceBuffer,
    /// The host address that the buffer's first byte stands for.
    origin: usize,
}

impl Storage {
    /// Its contents are unspecified.
    pub(super) fn new(device: &'static OpenDevice, addresses: &Range<usize>) -> Result<Self> {
        let origin = addresses.start / ALIGNMENT * ALIGNMENT;
        let buffer = device.pool.allocate(addresses.end - origin)?;
        Ok(Self { open: device, buffer, origin })
    }

    /// Other code's memory. Its address is only as aligned as an element needs.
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

    /// A copy with no name is the checker's own, which is neither counted nor observed.
    pub(super) fn upload(
        &self,
        name: Option<Name>,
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
        name: Option<Name>,
        to: &mut HostSliceMut<'_>,
        addresses: &Range<usize>,
    ) -> Result<()> {
        self.copy(name, addresses, Direction::ToHost, |offset| {
            // SAFETY: the caller vouches for the values that are written.
            self.buffer.download(offset, unsafe { to.bytes_mut(addresses) })
        })
    }

    fn copy(
        &self,
        name: Option<Name>,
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

/// Adds a copy to the thread's totals, and tells of it.
pub(super) fn count_copy(
    device: Device,
    name: Name,
    addresses: &Range<usize>,
    direction: Direction,
    stopwatch: Stopwatch,
) {
    device.count(|stats| match direction {
        Direction::ToDevice => stats.bytes_to_device += addresses.len() as u64,
        Direction::ToHost => stats.bytes_to_host += addresses.len() as u64,
    });
    let array = Array::new(name, addresses);
    observe::emit(device, || Kind::Copied { array, direction, time: stopwatch.read() });
}
