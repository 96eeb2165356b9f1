//! An entry of the present table: one array's device storage, and which side has the newer values.

mod loans;
mod transfer;
mod walks;

pub(super) use loans::revocations;

use super::activity::{self, Activity};
use super::host_slice::HostExtent;
use super::mirror::Mirror;
use super::storage::DeviceStorage;
use super::{ArrayName, HostSlice, MapType};
use crate::check::{Mapping, Shadow, WrittenBy};
use crate::error::{Error, Result};
use crate::observe;
use crate::range_set::{RangeSet, encloses, intersection};
use omp_backend::Mutex;
use omp_front::Type;
use std::ops::Range;

/// One present array. Once the entry is ready, its storage always holds valid values of the element
/// type: zeros, the host's values, or what a kernel stored.
pub(super) struct PresentEntry {
    pub(super) name: ArrayName,
    pub(super) extent: HostExtent,
    pub(super) storage: DeviceStorage,
    innermost: Type,
    /// Locked during every copy, so other threads wait for the copy to end.
    state: Mutex<EntryState>,
    _activity: Activity,
}

#[derive(Default)]
struct EntryState {
    /// Whether the first copy succeeded.
    ready: bool,
    /// Where the host or another device has newer values.
    behind: RangeSet,
    /// Where this device has newer values than the host. At most one entry is ahead at any byte.
    ahead: RangeSet,
    /// The part of `behind` that host code may write at any time, through a `&mut` that it holds.
    lent: RangeSet,
    /// The parts of `lent` that a second lender holds too, then those of a third, and so on.
    lent_again: Vec<RangeSet>,
    /// The parts of `lent` that a `Mapped` or a `Resident` has lent.
    lent_by_owner: RangeSet,
    /// The part of `behind` that still holds its initial zeros, so that zeros need no upload.
    blank: RangeSet,
    mirror: Option<Mirror>,
    /// How often the host has fetched results since a loop last wrote any. It drives read-ahead.
    reads: u64,
    /// The number of host accesses since the last upload or device write.
    steps: u64,
    /// How many launches have followed a copy that `device()` or `device_mut()` would have avoided.
    round_trips: u32,
    /// The checker's shadow, under `OMP_CHECK`. An entry over foreign memory has none.
    shadow: Option<Box<Shadow>>,
}

impl PresentEntry {
    pub(super) fn new(name: ArrayName, extent: HostExtent, storage: DeviceStorage) -> Self {
        let (innermost, state) = (extent.innermost_type(), Mutex::default());
        super::type_names::learn(&innermost);
        Self { name, extent, storage, innermost, state, _activity: Activity::begin() }
    }

    /// An entry whose storage is already filled, and counts as newer than the host's array.
    pub(super) fn filled(name: ArrayName, extent: HostExtent, storage: DeviceStorage) -> Self {
        let entry = Self::new(name, extent, storage);
        *entry.state.lock() =
            EntryState { ready: true, ahead: extent.addresses().into(), ..EntryState::default() };
        entry
    }

    /// Uploads the array if the map type copies in. Otherwise it zeroes the storage, and leaves
    /// uploads to the loops that read it. `publish` makes the entry visible to other threads, which
    /// then wait for this to finish.
    pub(super) fn initialize(
        &self,
        slice: HostSlice<'_>,
        map_type: MapType,
        newer_elsewhere: RangeSet,
        publish: impl FnOnce(),
    ) -> Result<()> {
        let (mut state, addresses) = (self.state.lock(), self.extent.addresses());
        publish();
        if map_type.copies_in() {
            self.storage.upload(Some(self.name), slice, &addresses)?;
            state.behind = newer_elsewhere;
        } else if !self.innermost.is_zeroable() {
            // The storage must hold valid values, and only the host's are at hand.
            self.storage.upload(Some(self.name), slice, &addresses)?;
            state.behind = addresses.into();
        } else {
            self.storage.zero(&addresses)?;
            (state.behind, state.blank) = (addresses.clone().into(), addresses.into());
        }
        if observe::checks() {
            let mapping = Mapping { name: self.name, place: observe::cause().place };
            state.shadow = Some(Box::new(Shadow::new(mapping, map_type, slice)));
        }
        state.ready = true;
        Ok(())
    }

    /// The element's type without array nesting.
    pub(super) fn innermost_type(&self) -> &Type {
        &self.innermost
    }

    /// Waits for the first copy, and says whether it succeeded.
    pub(super) fn wait_until_ready(&self) -> bool {
        self.state.lock().ready
    }

    /// Checks that an array that overlaps this one lies wholly in it, and is of its type.
    pub(super) fn check_holds(&self, name: ArrayName, extent: HostExtent) -> Result<()> {
        if !encloses(&self.extent.addresses(), &extent.addresses()) {
            return Err(Error::PartialOverlap { name, present: self.name });
        }
        self.check_type(name, extent)
    }

    pub(super) fn check_type(&self, name: ArrayName, extent: HostExtent) -> Result<()> {
        if self.extent.lines_up_with(extent) {
            return Ok(());
        }
        Err(Error::TypeMismatch {
            name,
            element: extent.type_name,
            present: self.name,
            present_element: self.extent.type_name,
        })
    }

    /// The part of `addresses` that the entry has. The methods below ignore the rest.
    pub(super) fn clip(&self, addresses: &Range<usize>) -> Range<usize> {
        intersection(&self.extent.addresses(), addresses)
    }

    /// Calls `work` with the entry's shadow, if it has one.
    pub(super) fn with_shadow<R>(&self, work: impl FnOnce(&mut Shadow) -> R) -> Option<R> {
        self.state.lock().shadow.as_deref_mut().map(work)
    }

    /// Downloads the device's values at `addresses` into a temporary buffer for the checker. The
    /// range covers whole elements.
    pub(super) fn inspect(
        &self,
        addresses: &Range<usize>,
        look: impl FnOnce(HostSlice<'_>, Option<&mut Shadow>),
    ) -> Result<()> {
        let (mut state, mut bytes) = (self.state.lock(), Box::new_uninit_slice(addresses.len()));
        self.storage.buffer.download(self.storage.offsets(addresses).start, &mut bytes)?;
        // SAFETY: `bytes` was just downloaded from the storage, which always holds valid values of
        // the entry's type.
        let values = unsafe { HostSlice::of_part(self.extent, addresses.start, &bytes) };
        look(values, state.shadow.as_deref_mut());
        Ok(())
    }

    /// Records a write by this device. Lent ranges don't become results, since the launch copies
    /// them back at once.
    pub(super) fn note_own_write(&self, addresses: &Range<usize>) {
        let (mut state, addresses) = (self.state.lock(), self.clip(addresses));
        state.forget_values(&addresses);
        for part in state.lent.gaps(&addresses).iter() {
            state.behind.remove(part.clone());
            state.ahead.insert(part);
        }
        state.blank.remove(addresses);
        (state.reads, state.steps) = (0, 0);
        activity::note_change();
    }

    /// Notes that the host or another device has written, through a `&mut`.
    pub(super) fn note_other_write(&self, addresses: &Range<usize>) {
        let (mut state, addresses) = (self.state.lock(), self.clip(addresses));
        state.forget_values(&addresses);
        state.fall_behind(addresses);
    }

    /// Declares the host's values the newest. The caller has only a `&`, so references into the
    /// mirror may be live, and an affected mirror is retired instead of being reused.
    pub(super) fn note_update(&self, addresses: &Range<usize>) {
        let (mut state, addresses) = (self.state.lock(), self.clip(addresses));
        state
            .mirror
            .take_if(|it| it.exposed.meets(&addresses))
            .into_iter()
            .for_each(Mirror::retire);
        state.forget_values(&addresses);
        state.ahead.remove(addresses.clone());
        state.blank.remove(addresses.clone());
        state.behind.insert(addresses);
    }

    /// Records a `&mut` to `addresses`, which proves that references into the mirror there are
    /// dead.
    pub(super) fn note_exclusive(&self, addresses: &Range<usize>) {
        if let Some(mirror) = &mut self.state.lock().mirror {
            mirror.hide(addresses);
        }
    }

    /// Whether the device has results that the host lacks.
    pub(super) fn has_results(&self) -> bool {
        !self.state.lock().ahead.is_empty()
    }

    pub(super) fn has_results_in(&self, addresses: &Range<usize>) -> bool {
        self.state.lock().ahead.meets(addresses)
    }

    /// Whether host code may hold references into the mirror of these addresses.
    pub(super) fn is_exposed_in(&self, addresses: &Range<usize>) -> bool {
        self.state.lock().mirror.as_ref().is_some_and(|it| it.exposed.meets(addresses))
    }

    pub(super) fn results_within(&self, addresses: &Range<usize>) -> RangeSet {
        self.state.lock().ahead.within(addresses)
    }

    /// The parts of `addresses` where the device's copy is out of date.
    pub(super) fn behind_within(&self, addresses: &Range<usize>) -> RangeSet {
        self.state.lock().behind.within(addresses)
    }
}

impl EntryState {
    /// Invalidates the mirror at `addresses`.
    fn forget_values(&mut self, addresses: &Range<usize>) {
        if let Some(mirror) = &mut self.mirror {
            mirror.cached.remove(addresses.clone());
            mirror.hide(addresses);
        }
    }

    fn fall_behind(&mut self, addresses: Range<usize>) {
        if let Some(shadow) = &mut self.shadow {
            shadow.note_write(&addresses, WrittenBy::Host);
        }
        self.ahead.remove(addresses.clone());
        self.behind.insert(addresses);
    }
}

impl Drop for PresentEntry {
    fn drop(&mut self) {
        self.state.lock().mirror.take().into_iter().for_each(Mirror::retire);
    }
}
