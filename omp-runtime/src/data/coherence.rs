//! Keeps the host and the devices coherent: finds the newest values of a range, and copies them to
//! the side that is about to use it.
//!
//! The newest value of each byte is on the host, or else in exactly one device's entry. Values go
//! from one device to another through the host.

use super::entry::PresentEntry;
use super::host_code::opaque;
use super::mirror::{self, Replica};
use super::part::{HostPart, HostPartMut, has_values_of};
use super::shortcut::{self, Permission, Shortcut};
use super::{HostSlice, activity};
use crate::check::ArrayLeaves;
use crate::device::OpenDevice;
use crate::device::WaitFor;
use crate::error::Result;
use crate::range_set::{RangeSet, encloses, hull, intersection};
use crate::runtime::Runtime;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

/// The entries, on any device, that overlap `addresses`. If none does, this thread caches the
/// surrounding gap as a shortcut.
pub(super) fn entries(addresses: &Range<usize>) -> Vec<Arc<PresentEntry>> {
    if addresses.is_empty()
        || activity::is_idle()
        || shortcut::is_known(addresses, Permission::Absent)
    {
        return Vec::new();
    }
    let changes = activity::changes();
    // Nothing is present without a runtime.
    let tables = || Runtime::get().into_iter().flat_map(|it| it.registry.open_devices());
    let entries: Vec<_> = tables().flat_map(|it| it.table.overlapping(addresses.clone())).collect();
    if entries.is_empty() {
        let gaps = tables().map(|open| open.table.gap_around(addresses.start));
        let gap = gaps.fold(0..usize::MAX, |all, gap| intersection(&all, &gap));
        Shortcut::new(gap, Permission::Absent).remember(changes);
    }
    entries
}

/// Caches the shortcut that `find` computes, if exactly one entry holds `part` and no other entry
/// overlaps the shortcut's range.
pub(super) fn learn(part: &HostPart<'_>, find: impl FnOnce(&PresentEntry) -> Option<Shortcut>) {
    let changes = activity::changes();
    if let [entry] = &holders(part)[..]
        && !crate::observe::checks()
        && let Some(found) = find(entry)
        && entries(&found.addresses()).len() == 1
    {
        found.remember(changes);
    }
}

/// Counts a host access to `part`, and caches a shortcut for accesses to its neighbours.
pub(super) fn note_step(part: &HostPart<'_>, is_write: bool) {
    if !is_absent(&part.addresses) {
        shortcut::note_detour();
        learn(part, |entry| entry.step(part, is_write));
    }
}

pub(super) fn is_absent(addresses: &Range<usize>) -> bool {
    entries(addresses).is_empty()
}

/// The entries that have a copy of some of `part`.
pub(super) fn holders(part: &HostPart<'_>) -> Vec<Arc<PresentEntry>> {
    let mut entries = entries(&part.addresses);
    entries.retain(|entry| part.agrees_with(entry));
    entries
}

/// Like [`holders`], for addresses that may not be borrowed.
pub(super) fn holders_of_named(
    addresses: &Range<usize>,
    type_name: &'static str,
) -> Vec<Arc<PresentEntry>> {
    let mut entries = entries(addresses);
    entries.retain(|entry| has_values_of(entry, addresses, type_name));
    entries
}

/// The entries that have results in `part`, other than those on `except`. It first waits for the
/// `nowait` loops that write `part`, and raises their panics.
fn sources(part: &HostPart<'_>, except: Option<&OpenDevice>) -> Result<Vec<Arc<PresentEntry>>> {
    let mut entries = holders(part);
    entries.retain(|entry| {
        entry.has_results_in(&part.addresses)
            && except.is_none_or(|open| !ptr::eq(open, entry.storage.open))
    });
    let writers = WaitFor::WritersOf(part.addresses.clone());
    entries.iter().try_for_each(|entry| entry.storage.open.report(&writers))?;
    Ok(entries)
}

/// Where the host's values of `part` are stale.
pub(super) fn results_in(part: &HostPart<'_>) -> RangeSet {
    let mut results = RangeSet::default();
    for entry in holders(part) {
        entry.results_within(&part.addresses).iter().for_each(|range| results.insert(range));
    }
    results
}

/// Like [`is_stale`], for memory of any type.
pub(super) fn has_results_in(addresses: &Range<usize>) -> bool {
    entries(addresses).iter().any(|entry| entry.has_results_in(addresses))
}

/// Whether host code may hold references into a copy of some of these addresses.
pub(super) fn is_mirrored(addresses: &Range<usize>) -> bool {
    mirror::is_retained(addresses)
        || entries(addresses).iter().any(|it| it.is_exposed_in(addresses))
}

pub(super) fn is_stale(part: &HostPart<'_>) -> bool {
    holders(part).iter().any(|entry| entry.has_results_in(&part.addresses))
}

/// Whether `part` has a whole stale array inside it, which its type's name doesn't show. That is so
/// for a struct with a mapped field of a fixed size.
pub(super) fn encloses_stale_array(part: &HostPart<'_>) -> bool {
    let is_inside = |entry: &PresentEntry| encloses(&part.addresses, &entry.extent.addresses());
    let entries = entries(&part.addresses);
    entries.iter().any(|it| is_inside(it) && !part.agrees_with(it) && it.has_results())
}

/// Brings the host's values up to date.
pub(super) fn fetch(part: &mut HostPartMut<'_>) -> Result<()> {
    let mut sources = sources(part.as_shared(), None)?;
    // Under `OMP_CHECK`, also visit the entries without results, to remove their leftover poison.
    if crate::observe::checks() {
        sources = holders(part.as_shared());
    }
    sources.iter().try_for_each(|entry| entry.download_changes(&mut part.within(entry)))
}

/// Writes the devices' results, except those on `except`, into a copy of host values.
pub(super) fn copy_results(copy: &mut HostPartMut<'_>, except: Option<&OpenDevice>) -> Result<()> {
    let sources = sources(copy.as_shared(), except)?;
    sources.iter().try_for_each(|entry| entry.copy_results(&mut copy.within(entry)))
}

/// A pointer to a copy of the current values of `part`, which is valid for as long as `part` is
/// borrowed. Returns `None` if `part` itself is current.
pub(super) fn current(part: &HostPart<'_>) -> Result<Option<*const u8>> {
    match &sources(part, None)?[..] {
        [] => Ok(None),
        [entry] if part.lies_in(entry) => entry.expose(part.within(entry)).map(Some),
        sources @ [entry, ..] => {
            let addresses = &part.addresses;
            let array = entry.extent;
            let leaves = ArrayLeaves::of(array.at(&hull(&array.addresses(), addresses)));
            let values = |(_, copy): &(&str, Replica)| -> Vec<_> {
                // SAFETY: the replica is a copy of a part whose type matches this entry's, so it
                // holds valid values of the entry's type.
                let copy =
                    unsafe { HostSlice::of_part(array, addresses.start, copy.bytes(addresses)) };
                leaves.read(copy, addresses).map(|(_, value)| value).collect()
            };
            let copy = (array.type_name, copy_of(part, sources)?);
            let kept = mirror::retain_copy(addresses.clone(), copy, |a, b| {
                a.0 == b.0 && values(a) == values(b)
            });
            // SAFETY: `retain_copy` keeps the replica alive for as long as `part` is borrowed.
            Ok(Some(unsafe { (*kept).1.pointer(addresses) }))
        }
    }
}

/// Calls `work` with the current values of `slice` at `addresses`, in a temporary copy if the
/// host's are stale.
pub(crate) fn with_current<R>(
    slice: HostSlice<'_>,
    addresses: &Range<usize>,
    work: impl FnOnce(HostSlice<'_>) -> Result<R>,
) -> Result<R> {
    let part = slice.part().section(addresses);
    let sources = sources(&part, None)?;
    if sources.is_empty() {
        return work(slice);
    }
    let copy = copy_of(&part, &sources)?;
    // SAFETY: the replica is a copy of that part of `slice`, overwritten only with valid values
    // from entries of the same type.
    work(unsafe { HostSlice::of_part(slice.extent(), addresses.start, copy.bytes(addresses)) })
}

fn copy_of(part: &HostPart<'_>, sources: &[Arc<PresentEntry>]) -> Result<Replica> {
    let mut replica = Replica::new(&part.addresses, part.align);
    // SAFETY: the replica was just allocated, so no reference to it exists.
    unsafe { replica.bytes_mut(&part.addresses) }.copy_from_slice(part.bytes(&sources[0]));
    // SAFETY: the replica has the part's size, and is not used again until `copy` is gone.
    let mut copy = unsafe { part.copied_to(replica.pointer(&part.addresses)) };
    sources.iter().try_for_each(|entry| entry.copy_results(&mut copy.within(entry)))?;
    Ok(replica)
}

/// Brings an entry up to date at `addresses`, which lie in `slice`.
pub(super) fn update_entry(
    entry: &PresentEntry,
    slice: HostSlice<'_>,
    addresses: &Range<usize>,
) -> Result<()> {
    entry.behind_within(addresses).iter().try_for_each(|part| {
        with_current(slice, &part, |values| entry.upload_changes(values, &part, false))
    })
}

/// Declares the host's values the newest and uploads them, as `update_device` and `always` do.
pub(super) fn overwrite_entry(entry: &PresentEntry, slice: HostSlice<'_>) -> Result<()> {
    let addresses = slice.extent().addresses();
    // If `slice` lies in a mirror, the original is stale and must not be declared the newest.
    if slice.is_copy() {
        return update_entry(entry, slice, &addresses);
    }
    holders(&slice.part()).iter().for_each(|holder| holder.note_update(&addresses));
    entry.upload_changes(slice, &addresses, true)
}

/// Records a write to the storage of `writer`, or to the host's if that is `None`. The caller has a
/// `&mut` to `addresses`.
pub(super) fn note_write(addresses: &Range<usize>, writer: Option<&PresentEntry>) {
    writer.inspect(|entry| entry.note_own_write(addresses));
    let is_other =
        |entry: &&Arc<PresentEntry>| writer.is_none_or(|writer| !ptr::eq(writer, &***entry));
    entries(addresses).iter().filter(is_other).for_each(|entry| entry.note_other_write(addresses));
    mirror::release_retained(addresses);
    opaque::end_borrows(addresses);
}

/// Notes that the host writes `part`, through a `&mut`.
#[inline(never)]
pub(super) fn note_host_write(part: &HostPart<'_>) {
    if shortcut::is_known(&part.addresses, Permission::Newer) {
        return;
    }
    holders(part).iter().for_each(|entry| entry.note_other_write(&part.addresses));
    note_step(part, true);
    mirror::release_retained(&part.addresses);
}

/// Records a `&mut` to `addresses`, which proves that references into their mirrors are dead.
pub(super) fn note_exclusive(addresses: &Range<usize>) {
    entries(addresses).iter().for_each(|entry| entry.note_exclusive(addresses));
    mirror::release_retained(addresses);
}
