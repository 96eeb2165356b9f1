//! Sharing device memory with other code: OpenMP's `use_device_ptr` and `is_device_ptr`.

use super::entry::PresentEntry;
use super::storage::DeviceStorage;
use super::{ArrayName, HostSlice, coherence};
use crate::check::WrittenBy;
use crate::device::WaitFor;
use crate::device::{Device, OpenDevice};
use crate::error::{Error, OrPanic, Result};
use crate::memory::DeviceBuffer;
use crate::observe::Scope;
use omp_front::DeviceCopy;
use std::ptr;
use std::sync::Arc;

impl Device {
    /// Where a present array lies on this device, for other code to read. `None` if it is absent,
    /// or is empty. On the host it is the slice's own address.
    ///
    /// This waits for earlier loops, so the values are current. As with `as_ptr`, it is using the
    /// pointer that is `unsafe`: it is valid only on this device and while the array is present,
    /// and the other code must finish before a loop or an update next writes the array. On CUDA it
    /// belongs to the primary context, which cuBLAS uses too. On Vulkan it belongs to a logical
    /// device that no other code has, so it serves only for [`associate`](Self::associate).
    ///
    /// ```
    /// # use omp_runtime as omp;
    /// let values = omp::Mapped::to(vec![1.0f32; 100]);
    /// let start = omp::default_device().pointer(values.device()).unwrap();
    /// let tail = omp::default_device().pointer(&values.device()[10..]);
    /// assert_eq!(tail, Some(start.wrapping_add(10)));
    /// ```
    ///
    /// # Panics
    /// If only part of `slice` is present, if the device fails, or if a `nowait` loop panicked.
    #[must_use]
    #[track_caller]
    pub fn pointer<T: DeviceCopy>(self, slice: &[T]) -> Option<*const T> {
        if self.is_host() {
            return (!slice.is_empty()).then_some(slice.as_ptr());
        }
        self.share("pointer", slice.into())
            .or_panic()
            .map(|(_, at)| ptr::with_exposed_provenance(at))
    }

    /// Like [`pointer`](Self::pointer), but other code may write valid values through the result.
    /// That code must finish before this program next uses the array.
    ///
    /// The array counts as changed on the device, so [`Mapped::host`](crate::Mapped::host) fetches
    /// it. Take the pointer anew for each change.
    ///
    /// ```
    /// # use omp_runtime as omp;
    /// let mut values = [1, 2, 3];
    /// let pointer = omp::Device::host().pointer_mut(&mut values).unwrap();
    /// // SAFETY: the host's memory is the array itself.
    /// unsafe { pointer.write(7) };
    /// assert_eq!(values, [7, 2, 3]);
    /// ```
    ///
    /// # Panics
    /// If only part of `slice` is present, if the device fails, or if a `nowait` loop panicked.
    #[must_use]
    #[track_caller]
    pub fn pointer_mut<T: DeviceCopy>(self, slice: &mut [T]) -> Option<*mut T> {
        if self.is_host() {
            return (!slice.is_empty()).then_some(slice.as_mut_ptr());
        }
        let slice = HostSlice::from(&*slice);
        let (entry, address) = self.share("pointer_mut", slice).or_panic()?;
        entry.revoke_loans(&slice.extent().addresses());
        coherence::note_write(&slice.extent().addresses(), Some(&entry));
        entry.with_shadow(|shadow| {
            shadow.note_write(&slice.extent().addresses(), WrittenBy::Device)
        });
        Some(ptr::with_exposed_provenance_mut(address))
    }

    /// Runs `work` with `memory` as this device's copy of `slice`, and this device as the default.
    ///
    /// Loops then read and write `memory` in place, and only an update copies anything. All those
    /// loops have finished when this returns. The host device has no separate storage, so there
    /// `memory` is copied to `slice` first, and `slice` back to `memory` afterwards.
    ///
    /// ```
    /// # use omp_runtime as omp;
    /// let device = omp::default_device();
    /// // Another library's allocation would do as well.
    /// let mut owner = omp::Mapped::to(vec![7u32; 100]);
    /// let memory = device.pointer_mut(owner.device_mut()).unwrap();
    /// let mut values = vec![0; 100];
    /// // SAFETY: `owner` keeps 100 values there, and is not used meanwhile.
    /// unsafe { device.associate(&mut values, memory, omp::update_host) };
    /// assert_eq!(values, [7; 100]);
    /// ```
    ///
    /// # Safety
    /// `memory` is aligned, lies in one allocation on this device, and holds `slice.len()` valid
    /// values. Other code has finished with it, and leaves it and the rest of its first and last
    /// four-byte words alone until this returns. On Vulkan it comes from
    /// [`pointer_mut`](Self::pointer_mut).
    ///
    /// # Panics
    /// If any of `slice` is present already, if the device fails, or if a `nowait` loop panicked.
    #[track_caller]
    pub unsafe fn associate<T: DeviceCopy, R>(
        self,
        slice: &mut [T],
        memory: *mut T,
        work: impl FnOnce(&mut [T]) -> R,
    ) -> R {
        let (len, extent) = (slice.len(), HostSlice::from(&*slice).extent());
        if extent.is_empty() {
            return self.install(|| work(slice));
        }
        let Some(offload) = self.offload() else {
            // SAFETY: our caller guarantees that `memory` holds `len` valid values on this device,
            // which is the host, and `slice` has the same length.
            unsafe { memory.copy_to(slice.as_mut_ptr(), len) };
            let result = self.install(|| work(slice));
            // SAFETY: our caller guarantees that no other code uses those `len` values until we
            // return.
            unsafe { memory.copy_from(slice.as_ptr(), len) };
            return result;
        };
        let open = offload.open().and_then(OpenDevice::with_addresses).or_panic();
        let addresses = extent.addresses();
        // SAFETY: `with_addresses` checked the queue. Our caller keeps `memory` allocated until we
        // return, and `Association` evicts the entry before that.
        let buffer = unsafe { DeviceBuffer::foreign(&open.pool, memory.addr(), addresses.len()) };
        let storage = DeviceStorage::foreign(open, buffer, &addresses);
        let entry =
            Arc::new(PresentEntry::filled(ArrayName::ArgumentOf("associate"), extent, storage));
        open.table.pin(&entry).or_panic();
        let association = Association { open, entry };
        let result = self.install(|| work(slice));
        coherence::update_entry(&association.entry, (&*slice).into(), &addresses).or_panic();
        open.report(&WaitFor::WritersOf(addresses)).and_then(|()| open.wait()).or_panic();
        result
    }

    /// Brings a present array up to date on the device, and gives its entry and its address.
    #[track_caller]
    fn share(
        self,
        function: &'static str,
        slice: HostSlice<'_>,
    ) -> Result<Option<(Arc<PresentEntry>, usize)>> {
        let extent = slice.extent();
        let Some(open) = self.offload().and_then(|it| it.if_open()) else { return Ok(None) };
        let Some(entry) = open.table.find(ArrayName::ArgumentOf(function), extent)? else {
            return Ok(None);
        };
        open.with_addresses()?.report(&WaitFor::WritersOf(extent.addresses()))?;
        let _scope = Scope::of_call(function);
        coherence::update_entry(&entry, slice, &extent.addresses())?;
        entry.with_shadow(|shadow| shadow.note_use());
        open.wait()?;
        let pointer = entry.storage.pointer(extent.address);
        Ok(Some((entry, pointer.address() as usize)))
    }
}

impl OpenDevice {
    fn with_addresses(&self) -> Result<&Self> {
        let fits = self.queue().allocations_are_addresses() && usize::BITS >= u64::BITS;
        fits.then_some(self).ok_or(Error::NoAddresses { device: self.device })
    }
}

/// Evicts the entry over foreign memory and waits for the device, even after a panic or if a
/// reference to the entry was leaked.
struct Association {
    open: &'static OpenDevice,
    entry: Arc<PresentEntry>,
}

impl Drop for Association {
    fn drop(&mut self) {
        self.open.table.evict(&self.entry);
        // An error can be ignored, since a device that has failed no longer touches the memory.
        _ = self.open.queue().wait();
    }
}
