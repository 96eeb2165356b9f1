//! The runtime side of `#[target_data]`: enters a region's variables, and matches them to their
//! mappings at its exit, even if they have been swapped.

use super::host_slice::HostExtent;
use super::mapped_fields::MappedField;
use super::present_table::EntryReference;
use super::residence::Residence;
use super::{ArrayName, HostSlice, HostSliceMut, MapType, coherence};
use crate::device::{DefaultScope, Device, default_device};
use crate::error::{Error, OrPanic, Result};
use crate::observe::{Scope, Trigger};
use crate::range_set::{encloses, intersection};
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::panic::Location;
use std::sync::Arc;

thread_local! {
    /// The mappings of all this thread's regions. It is one list because a variable of an inner
    /// region may be swapped with one of an outer region. It has no destructor, so it is still
    /// usable while the thread's other locals are destroyed.
    static HOLDS: RefCell<ManuallyDrop<Vec<Hold>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
    /// How many variables have left a region with other storage than they entered with, or without
    /// being exited.
    static STRAYS: Cell<u64> = const { Cell::new(0) };
    static NEXT_REGION: Cell<u64> = const { Cell::new(0) };
}

/// The mapping of one variable of a region, with the storage that the variable had on entry.
struct Hold {
    region: u64,
    name: ArrayName,
    map_type: MapType,
    always: bool,
    extent: HostExtent,
    residence: Residence,
    stage: HoldStage,
}

impl Hold {
    #[inline]
    fn is_on(&self, addresses: &Range<usize>) -> bool {
        let held = self.extent.addresses();
        let are_empty = held.is_empty() && addresses.is_empty();
        self.stage != HoldStage::Exited && (are_empty || !intersection(&held, addresses).is_empty())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum HoldStage {
    Entered,
    /// The program has replaced the storage, so the variable may exit with any other storage.
    Replaced,
    Exited,
}

/// One execution of a data region. Generated code calls `enter` for each variable, runs the block,
/// calls `exit` or `exit_mut` with each variable's value at that point, and then calls `finish`.
///
/// As in OpenMP, a construct counts as one reference however often it names an array, so the order
/// of its clauses doesn't matter.
#[doc(hidden)]
pub struct Region {
    id: u64,
    device: Device,
    location: &'static Location<'static>,
    pub(super) fields: Vec<MappedField>,
    _default: Option<DefaultScope>,
    _on_this_thread: PhantomData<*const ()>,
}

impl Region {
    /// Begins a region with the values of its `device` and `if` clauses.
    #[must_use]
    #[track_caller]
    pub fn new(device: Option<Device>, enabled: bool) -> Self {
        let given = if enabled { device } else { Some(Device::host()) };
        let default = given.map(DefaultScope::new);
        Self {
            id: NEXT_REGION.replace(NEXT_REGION.get() + 1),
            device: default_device(),
            location: Location::caller(),
            fields: Vec::new(),
            _default: default,
            _on_this_thread: PhantomData,
        }
    }

    #[track_caller]
    pub fn enter(
        &mut self,
        name: &'static str,
        map_type: MapType,
        always: bool,
        slice: HostSlice<'_>,
    ) {
        let _scope = Scope::new(Trigger::region(self.location));
        let (name, extent) = (ArrayName::Variable(name), slice.extent());
        let residence = Residence::enter(self.device, name, map_type, always, slice).or_panic();
        let hold = Hold {
            region: self.id,
            name,
            map_type,
            always,
            extent,
            residence,
            stage: HoldStage::Entered,
        };
        HOLDS.with_borrow_mut(|holds| self.add(holds, hold, slice)).or_panic();
    }

    /// Ends the mapping of a name whose map type copies nothing back.
    #[track_caller]
    pub fn exit(
        &mut self,
        name: &'static str,
        map_type: MapType,
        _always: bool,
        slice: HostSlice<'_>,
    ) {
        assert!(!map_type.copies_back(), "copying `{name}` back needs `exit_mut`");
        self.exit_unwritten(name, slice.extent());
    }

    #[track_caller]
    pub(super) fn exit_unwritten(&mut self, name: &'static str, extent: HostExtent) {
        HOLDS.with_borrow_mut(|holds| self.claim(holds, name, extent)).or_panic();
    }

    #[track_caller]
    pub fn exit_mut(
        &mut self,
        name: &'static str,
        map_type: MapType,
        always: bool,
        mut slice: HostSliceMut<'_>,
    ) {
        let _scope = Scope::new(Trigger::region(self.location));
        let addresses = slice.extent().addresses();
        let mut exit = |holds: &mut [Hold]| {
            let index = self.claim(holds, name, slice.extent())?;
            coherence::note_exclusive(&addresses);
            let hold = &holds[index];
            // A name whose storage was replaced has nothing to copy back.
            let same =
                |it: &&EntryReference| it.entry.check_holds(hold.name, slice.extent()).is_ok();
            let Some(reference) = hold.residence.reference().filter(same) else { return Ok(()) };
            let is_last = self.is_last(holds, reference);
            if map_type.copies_back() && (always || is_last) {
                // As in OpenMP, `tofrom` brings an array back whole.
                match map_type.copies_in() && reference.entry.has_results_in(&addresses) {
                    true => reference.entry.download(&mut slice, &addresses)?,
                    false => reference.entry.download_changes(&mut slice)?,
                }
            } else if is_last && crate::observe::checks() {
                reference.entry.with_shadow(|shadow| shadow.restore(&mut slice, &addresses));
            }
            Ok(())
        };
        HOLDS.with_borrow_mut(|holds| exit(holds)).or_panic();
    }

    /// Releases the region's arrays, and waits for the loops that use them.
    #[track_caller]
    pub fn finish(self) {
        let holds = self.release().or_panic();
        let adopt = |hold: &Hold| {
            let device = hold.residence.reference()?.device;
            device.pending.adopt_writers_of(&hold.extent.addresses());
            Some(device)
        };
        let mut devices: Vec<_> = holds.iter().filter_map(adopt).collect();
        devices.dedup_by_key(|open| open.device);
        devices.iter().try_for_each(|open| open.wait()).or_panic();
    }

    /// Records a hold. If an earlier clause made the array present without its values, and this
    /// one asks for them, they are copied now.
    fn add(&self, holds: &mut Vec<Hold>, hold: Hold, slice: HostSlice<'_>) -> Result<()> {
        if let Some(reference) = hold.residence.reference()
            && hold.map_type.copies_in()
            && !hold.always
        {
            let addresses = hold.extent.addresses();
            let earlier = || self.holds_on(holds, reference);
            let copied = |other: &Hold| {
                other.map_type.copies_in() && encloses(&other.extent.addresses(), &addresses)
            };
            let count = earlier().count();
            if count > 0 && count + 1 == reference.count() && !earlier().any(copied) {
                coherence::update_entry(&reference.entry, slice, &addresses)?;
            }
        }
        holds.push(hold);
        Ok(())
    }

    /// Finds the hold on the storage that `name` has at the exit, marks it as exited, and returns
    /// its index.
    fn claim(&self, holds: &mut [Hold], name: &'static str, extent: HostExtent) -> Result<usize> {
        let name = ArrayName::Variable(name);
        let held =
            |hold: &Hold| hold.stage != HoldStage::Exited && hold.extent.is_same_storage(extent);
        let own = |hold: &Hold| hold.region == self.id;
        let index = holds.iter().position(|hold| own(hold) && held(hold));
        if index.is_none_or(|index| holds[index].name != name) {
            STRAYS.set(STRAYS.get() + 1);
        }
        let replaced = |hold: &Hold| own(hold) && hold.stage == HoldStage::Replaced;
        let index = index.or_else(|| holds.iter().rposition(held));
        let index = index.or_else(|| holds.iter().position(replaced));
        let index = index.ok_or(Error::Moved { name })?;
        if !own(&holds[index]) {
            // The name was swapped with one of an outer region, so the regions swap holds too. If
            // this region needs the one that it gives away, a later name claims it back.
            let spare = holds.iter().position(|hold| own(hold) && hold.stage != HoldStage::Exited);
            let spare = spare.ok_or(Error::Moved { name })?;
            let [outer, inner] =
                holds.get_disjoint_mut([index, spare]).expect("their regions differ");
            std::mem::swap(&mut outer.extent, &mut inner.extent);
            std::mem::swap(&mut outer.residence, &mut inner.residence);
            outer.stage = std::mem::replace(&mut inner.stage, HoldStage::Exited);
            return Ok(spare);
        }
        holds[index].stage = HoldStage::Exited;
        Ok(index)
    }

    /// Removes the region's holds from the thread's list. It is an error if that loses results.
    fn release(&self) -> Result<Vec<Hold>> {
        HOLDS.with_borrow_mut(|holds| {
            let lost = self.lost_results(holds);
            let released: Vec<_> = holds.extract_if(.., |hold| hold.region == self.id).collect();
            if released.iter().any(|hold| hold.stage != HoldStage::Exited) {
                STRAYS.set(STRAYS.get() + 1);
            }
            if holds.is_empty() {
                holds.shrink_to_fit();
            }
            lost.map_or(Ok(released), |name| Err(Error::ResultsLost { name }))
        })
    }

    /// A name that was not exited, and whose exit could have copied results back. Names may have
    /// been swapped, so the results may be in any of the region's arrays of its type.
    fn lost_results(&self, holds: &[Hold]) -> Option<ArrayName> {
        let pending = || {
            holds.iter().filter(|hold| hold.region == self.id && hold.stage != HoldStage::Exited)
        };
        let loses = |wanted: &Hold| {
            let alike = pending().filter(|hold| hold.extent.has_type_of(wanted.extent));
            alike.filter_map(|hold| hold.residence.reference()).any(|reference| {
                reference.entry.has_results() && (wanted.always || self.is_last(holds, reference))
            })
        };
        pending().find(|hold| hold.map_type.copies_back() && loses(hold)).map(|hold| hold.name)
    }

    /// Whether the end of this region takes the entry's count to zero.
    fn is_last(&self, holds: &[Hold], reference: &EntryReference) -> bool {
        self.holds_on(holds, reference).count() == reference.count()
    }

    /// This region's holds on the same entry.
    fn holds_on<'a>(
        &self,
        holds: &'a [Hold],
        reference: &EntryReference,
    ) -> impl Iterator<Item = &'a Hold> {
        holds.iter().filter(move |hold| {
            let same = |other: &EntryReference| Arc::ptr_eq(&other.entry, &reference.entry);
            hold.region == self.id && hold.residence.reference().is_some_and(same)
        })
    }
}

/// Ends this thread's mappings of storage that is about to be freed or resized, and those of a
/// `Resident`.
pub(super) fn forget_storage(addresses: &Range<usize>) {
    forget_storage_if(addresses, |_| true);
}

/// [`forget_storage`], for addresses that may run past the storage into an array of another type.
pub(super) fn forget_storage_of(addresses: &Range<usize>, element: &str) {
    forget_storage_if(addresses, |it| super::type_names::without_arrays(it.type_name) == element);
}

fn forget_storage_if(addresses: &Range<usize>, is_meant: impl Fn(HostExtent) -> bool) {
    for_holds_on(addresses, |hold| {
        if is_meant(hold.extent) {
            (hold.stage, hold.residence) = (HoldStage::Replaced, Residence::Host)
        }
    });
    // The `Resident` is borrowed now. It maps its new storage when it is next used. An empty vector
    // may still have the storage that it mapped.
    for entry in coherence::entries(&(addresses.start..addresses.end.max(addresses.start + 1))) {
        if matches!(entry.name, ArrayName::Resident(_)) && is_meant(entry.extent) {
            entry.storage.open.table.evict(&entry);
        }
    }
}

/// Records that mapped storage was moved out of its variable, which may then exit with other
/// storage.
pub(super) fn allow_replacing(addresses: &Range<usize>) {
    for_holds_on(addresses, |hold| hold.stage = HoldStage::Replaced);
}

/// Whether one of this thread's regions maps some of these addresses.
pub(super) fn is_held(addresses: &Range<usize>) -> bool {
    let has = |hold: &Hold| !intersection(&hold.extent.addresses(), addresses).is_empty();
    HOLDS.with_borrow(|holds| holds.iter().any(|hold| hold.stage != HoldStage::Exited && has(hold)))
}

/// Whether one of this thread's regions holds this storage. Unlike [`is_held`], an empty range
/// matches the hold of an empty array.
#[inline]
pub(super) fn is_on(addresses: &Range<usize>) -> bool {
    HOLDS.with_borrow(|holds| holds.iter().any(|hold| hold.is_on(addresses)))
}

/// The count of `STRAYS`. If it is unchanged across a region, each of the region's variables ended
/// with its own storage.
pub(super) fn strays() -> u64 {
    STRAYS.get()
}

/// Whether this thread is in no region.
#[inline]
pub(super) fn holds_nothing() -> bool {
    HOLDS.with_borrow(|holds| holds.is_empty())
}

/// Whether a mapped variable can legitimately have this storage: it is empty, or is held, or the
/// runtime saw some variable's storage being replaced.
pub(super) fn may_be_held(addresses: &Range<usize>) -> bool {
    addresses.is_empty()
        || is_held(addresses)
        || HOLDS.with_borrow(|holds| holds.iter().any(|hold| hold.stage == HoldStage::Replaced))
}

fn for_holds_on(addresses: &Range<usize>, change: impl Fn(&mut Hold)) {
    let is_on = |hold: &&mut Hold| hold.is_on(addresses);
    HOLDS.with_borrow_mut(|holds| holds.iter_mut().filter(is_on).for_each(change));
}

impl Drop for Region {
    fn drop(&mut self) {
        if let Err(error) = self.release()
            && !std::thread::panicking()
        {
            error.raise();
        }
    }
}
