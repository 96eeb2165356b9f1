//! Device memory that mirrors a range of host addresses.

use super::{HostSlice, HostSliceMut};
use crate::device::{Device, OpenDevice};
use crate::error::Result;
use crate::memory::Buffer;
use omp_backend::Pointer;
use std::ops::Range;

/// Device addresses equal the host's modulo this, so that a wide access that is aligned in a whole
/// array is aligned in the copy of any part of it.
const ALIGNMENT: usize = 16;

pub(super) struct Storage {
    device: Device,
    pub(super) buffer: Buffer,
    /// The host address that the buffer's first byte stands for.
    origin: usize,
}

impl Storage {
    /// Its contents are unspecified.
    pub(super) fn new(device: &'static OpenDevice, addresses: &Range<usize>) -> Result<Self> {
        let origin = addresses.start / ALIGNMENT * ALIGNMENT;
        let buffer = device.pool.allocate(addresses.end - origin)?;
        Ok(Self { device: device.device, buffer, origin })
    }

    /// Other code's memory. Its address is only as aligned as an element needs.
    pub(super) fn foreign(device: Device, buffer: Buffer, addresses: &Range<usize>) -> Self {
        Self { device, buffer, origin: addresses.start }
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

    pub(super) fn upload(&self, from: HostSlice<'_>, addresses: &Range<usize>) -> Result<()> {
        if !addresses.is_empty() {
            self.buffer.upload(self.offsets(addresses).start, from.bytes(addresses))?;
            self.device.count(|stats| stats.bytes_to_device += addresses.len() as u64);
        }
        Ok(())
    }

    /// # Safety
    /// At `addresses`, the storage holds valid values of `to`'s element type.
    pub(super) unsafe fn download(
        &self,
        to: &mut HostSliceMut<'_>,
        addresses: &Range<usize>,
    ) -> Result<()> {
        if !addresses.is_empty() {
            // SAFETY: the caller vouches for the values that are written.
            let bytes = unsafe { to.bytes_mut(addresses) };
            self.buffer.download(self.offsets(addresses).start, bytes)?;
            self.device.count(|stats| stats.bytes_to_host += addresses.len() as u64);
        }
        Ok(())
    }
}
