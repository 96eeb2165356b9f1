//! A device's present arrays, with OpenMP's reference counts.

use super::entry::PresentEntry;
use super::host_slice::HostExtent;
use super::storage::DeviceStorage;
use super::{ArrayName, HostSlice, MapType, activity, coherence};
use crate::device::OpenDevice;
use crate::error::{Error, Result};
use crate::observe::{self, EventKind, ObservedArray, Scope, Trigger};
use crate::range_set::encloses;
use omp_backend::Mutex;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// The arrays that are present on one device. Its lock is never held during a copy or an
/// allocation. Empty arrays are never entered.
#[derive(Default)]
pub(crate) struct PresentTable {
    slots: Mutex<TableSlots>,
    /// Stranded arrays: those that were mapped, but stay on the host since the device had no room.
    stranded: Mutex<Vec<Range<usize>>>,
}

/// Entries that don't overlap, by their first address.
#[derive(Default)]
struct TableSlots(BTreeMap<usize, TableSlot>);

struct TableSlot {
    entry: Arc<PresentEntry>,
    references: usize,
}

impl TableSlots {
    fn overlapping(&mut self, addresses: Range<usize>) -> impl Iterator<Item = &mut TableSlot> {
        let Range { start, end } = addresses;
        let before_end = self.0.range_mut(..end).rev().map(|(_, slot)| slot);
        before_end.take_while(move |slot| start < end && start < slot.entry.extent.addresses().end)
    }

    fn add(&mut self, entry: &Arc<PresentEntry>) {
        self.0.insert(entry.extent.address, TableSlot { entry: Arc::clone(entry), references: 1 });
        activity::note_change();
    }

    /// The entry's slot, unless the entry was evicted.
    fn of(&mut self, entry: &Arc<PresentEntry>) -> Option<&mut TableSlot> {
        self.0.get_mut(&entry.extent.address).filter(|slot| Arc::ptr_eq(&slot.entry, entry))
    }
}

impl PresentTable {
    /// The entries that have any of these addresses. Each stays allocated while it is held.
    pub(super) fn overlapping(&self, addresses: Range<usize>) -> Vec<Arc<PresentEntry>> {
        let mut entries: Vec<_> =
            self.slots.lock().overlapping(addresses).map(|slot| Arc::clone(&slot.entry)).collect();
        entries.retain(|entry| self.survives(entry));
        entries
    }

    /// The gap between entries that contains `address`, which must lie in no entry.
    pub(super) fn gap_around(&self, address: usize) -> Range<usize> {
        let slots = self.slots.lock();
        let below = slots.0.range(..address).next_back();
        let start = below.map_or(0, |(_, slot)| slot.entry.extent.addresses().end);
        start..slots.0.range(address..).next().map_or(usize::MAX, |(&start, _)| start)
    }

    /// The entry that holds all of `extent`, or `None` if none holds any of it.
    pub(super) fn find(
        &self,
        name: ArrayName,
        extent: HostExtent,
    ) -> Result<Option<Arc<PresentEntry>>> {
        let entry = self.overlapping(extent.addresses()).pop();
        entry.map(|entry| entry.check_holds(name, extent).map(|()| entry)).transpose()
    }

    pub(crate) fn contains(&self, extent: HostExtent) -> bool {
        matches!(self.find(ArrayName::ArgumentOf("is_present"), extent), Ok(Some(_)))
    }

    /// Whether `extent` would be present, had the device had room. `map(present: ..)` accepts that.
    pub(super) fn is_stranded(&self, extent: HostExtent) -> bool {
        self.stranded.lock().iter().any(|stranded| encloses(stranded, &extent.addresses()))
    }

    /// Waits for an entry's first copy, and evicts the entry if that failed.
    fn survives(&self, entry: &Arc<PresentEntry>) -> bool {
        let ready = entry.wait_until_ready();
        if !ready {
            self.evict(entry);
        }
        ready
    }

    /// Adds an entry that stays until it is evicted, unless some of its array is present.
    pub(super) fn pin(&self, entry: &Arc<PresentEntry>) -> Result<()> {
        let mut slots = self.slots.lock();
        if let Some(slot) = slots.overlapping(entry.extent.addresses()).next() {
            return Err(Error::AlreadyPresent { name: entry.name, present: slot.entry.name });
        }
        slots.add(entry);
        Ok(())
    }

    /// An entry's reference count.
    pub(super) fn references(&self, entry: &Arc<PresentEntry>) -> usize {
        self.slots.lock().of(entry).map_or(0, |slot| slot.references)
    }

    /// Removes an entry, whatever its count.
    pub(super) fn evict(&self, entry: &Arc<PresentEntry>) {
        let mut slots = self.slots.lock();
        if slots.of(entry).is_some() {
            slots.0.remove(&entry.extent.address);
        }
    }
}

/// A counted reference to an entry. Dropping the last one removes the entry, and copies nothing.
pub(super) struct EntryReference {
    pub(super) device: &'static OpenDevice,
    pub(super) entry: Arc<PresentEntry>,
    /// The array and the construct that the "unmap" event names.
    array: ObservedArray,
    cause: Trigger,
}

impl EntryReference {
    /// Counts a reference to the entry that holds `extent`, if there is one.
    pub(super) fn existing(
        device: &'static OpenDevice,
        name: ArrayName,
        extent: HostExtent,
    ) -> Result<Option<Self>> {
        while let Some(entry) = device.table.find(name, extent)? {
            // Another thread may have dropped the last reference since.
            let mut slots = device.table.slots.lock();
            if let Some(slot) = slots.of(&entry) {
                slot.references += 1;
                let (array, references) = (ObservedArray::whole(name, extent), slot.references);
                drop(slots);
                observe::emit(device.device, || EventKind::Mapped { array, references });
                return Ok(Some(Self { device, entry, array, cause: observe::cause() }));
            }
        }
        Ok(None)
    }

    /// Makes a non-empty array present. Gives `None` if another thread has entered some of it
    /// first.
    pub(super) fn create(
        device: &'static OpenDevice,
        name: ArrayName,
        slice: HostSlice<'_>,
        map_type: MapType,
    ) -> Result<Option<Self>> {
        let extent = slice.extent();
        let entry = Arc::new(PresentEntry::new(
            name,
            extent,
            DeviceStorage::new(device, &extent.addresses())?,
        ));
        let elsewhere = coherence::results_in(&slice.part());
        let mut slots = device.table.slots.lock();
        if slots.overlapping(extent.addresses()).next().is_some() {
            return Ok(None);
        }
        device.pending.forget_writes_to(&extent.addresses());
        slots.add(&entry);
        let array = ObservedArray::whole(name, extent);
        let reference = Self { device, entry, array, cause: observe::cause() };
        reference.entry.initialize(slice, map_type, elsewhere, || {
            drop(slots);
            observe::emit(device.device, || EventKind::Mapped { array, references: 1 });
        })?;
        Ok(Some(reference))
    }

    /// The entry's reference count.
    pub(super) fn count(&self) -> usize {
        self.device.table.references(&self.entry)
    }
}

impl Drop for EntryReference {
    fn drop(&mut self) {
        let mut slots = self.device.table.slots.lock();
        let Some(slot) = slots.of(&self.entry) else { return };
        slot.references -= 1;
        let references = slot.references;
        if references == 0 {
            slots.0.remove(&self.entry.extent.address);
        }
        drop(slots);
        let _scope = Scope::new(self.cause);
        observe::emit(self.device.device, || EventKind::Unmapped { array: self.array, references });
    }
}

/// Lists an array as stranded on the host until it is dropped.
pub(super) struct Stranded {
    table: &'static PresentTable,
    addresses: Range<usize>,
}

impl Stranded {
    pub(super) fn new(table: &'static PresentTable, extent: HostExtent) -> Self {
        table.stranded.lock().push(extent.addresses());
        Self { table, addresses: extent.addresses() }
    }
}

impl Drop for Stranded {
    fn drop(&mut self) {
        let mut stranded = self.table.stranded.lock();
        if let Some(index) = stranded.iter().position(|addresses| *addresses == self.addresses) {
            stranded.swap_remove(index);
        }
    }
}
