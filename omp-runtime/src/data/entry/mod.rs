//! One present array, and which side has the newer values.

mod loans;
mod transfer;
mod walks;

pub(super) use loans::revocations;

use super::activity::{self, Activity};
use super::host_slice::Extent;
use super::mirror::Mirror;
use super::storage::Storage;
use super::{HostSlice, MapType, Name};
use crate::check::{Mapping, Origin, Shadow};
use crate::error::{Error, Result};
use crate::observe;
use crate::range_set::{RangeSet, encloses, intersection};
use omp_backend::Mutex;
use omp_front::Type;
use std::ops::Range;

/// Once it is ready, the storage always holds valid values of the element type: zeros, the host's
/// values, or what a kernel stored.
pub(super) struct Entry {
    pub(super) name: Name,
    pub(super) extent: Extent,
    pub(super) storage: Storage,
    innermost: Type,
    /// Locked during every copy, so other threads wait for the copy to end.
    state: Mutex<State>,
    _activity: Activity,
}

#[derive(Default)]
struct State {
    /// Whether the first copy succeeded.
    ready: bool,
    /// Where the host or another device has newer values.
    behind: RangeSet,
    /// Where it has newer values than the host. No other device's entry says so of the same bytes.
    ahead: RangeSet,
    /// The part of `behind` that host code may write at any time, through a `&mut` that it holds.
    lent: RangeSet,
    /// Whether its `Mapped` or `Resident` has lent it.
    is_lent_by_owner: bool,
    /// The part of `behind` that still has the zeros which it began with.
    blank: RangeSet,
    mirror: Option<Mirror>,
    /// How often the host has asked for results since a loop last wrote any.
    reads: u64,
    /// How often host code has used a part since the device last used any.
    steps: u64,
    /// How often a loop has come straight after a copy that it didn't need.
    round_trips: u32,
    /// Under `OMP_CHECK`, unless the memory is other code's.
    shadow: Option<Box<Shadow>>,
}

impl Entry {
    pub(super) fn new(name: Name, extent: Extent, storage: Storage) -> Self {
        let (innermost, state) = (extent.innermost_type(), Mutex::default());
        Self { name, extent, storage, innermost, state, _activity: Activity::begin() }
    }

    /// An entry whose storage has its values already, and newer ones than the host.
    pub(super) fn filled(name: Name, extent: Extent, storage: Storage) -> Self {
        let entry = Self::new(name, extent, storage);
        *entry.state.lock() =
            State { ready: true, ahead: extent.addresses().into(), ..State::default() };
        entry
    }

    /// Copies the array in if the map type says so, and otherwise leaves that to the loops that read
    /// it. Threads that find the entry after `publish` has run wait until this is done.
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
    pub(super) fn check_holds(&self, name: Name, extent: Extent) -> Result<()> {
        if !encloses(&self.extent.addresses(), &extent.addresses()) {
            return Err(Error::PartialOverlap { name, present: self.name });
        }
        self.check_type(name, extent)
    }

    pub(super) fn check_type(&self, name: Name, extent: Extent) -> Result<()> {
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

    /// Gives `None` unless the entry is checked.
    pub(super) fn with_shadow<R>(&self, work: impl FnOnce(&mut Shadow) -> R) -> Option<R> {
        self.state.lock().shadow.as_deref_mut().map(work)
    }

    /// Shows the checker the device's values at `addresses`, which are those of whole elements.
    pub(super) fn inspect(
        &self,
        addresses: &Range<usize>,
        look: impl FnOnce(HostSlice<'_>, Option<&mut Shadow>),
    ) -> Result<()> {
        let (mut state, mut bytes) = (self.state.lock(), Box::new_uninit_slice(addresses.len()));
        self.storage.buffer.download(self.storage.offsets(addresses).start, &mut bytes)?;
        // SAFETY: the storage holds valid values of the entry's type.
        let values = unsafe { HostSlice::of_part(self.extent, addresses.start, &bytes) };
        look(values, state.shadow.as_deref_mut());
        Ok(())
    }

    /// Notes that the device has written. What is lent stays the host's, and is copied back at once.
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

    /// Notes that the host's values are the ones that count, on the word of a `&`.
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

    /// Notes a `&mut` to these addresses, which ends all shared borrows of them.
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

    pub(super) fn results_within(&self, addresses: &Range<usize>) -> RangeSet {
        self.state.lock().ahead.within(addresses)
    }

    /// The parts of `addresses` for which the device needs a copy.
    pub(super) fn behind_within(&self, addresses: &Range<usize>) -> RangeSet {
        self.state.lock().behind.within(addresses)
    }
}

impl State {
    fn forget_values(&mut self, addresses: &Range<usize>) {
        if let Some(mirror) = &mut self.mirror {
            mirror.cached.remove(addresses.clone());
            mirror.hide(addresses);
        }
    }

    fn fall_behind(&mut self, addresses: Range<usize>) {
        if let Some(shadow) = &mut self.shadow {
            shadow.note_write(&addresses, Origin::Host);
        }
        self.ahead.remove(addresses.clone());
        self.behind.insert(addresses);
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.state.lock().mirror.take().into_iter().for_each(Mirror::retire);
    }
}
