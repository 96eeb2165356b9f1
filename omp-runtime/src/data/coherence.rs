//! Brings one side up to date, wherever the newest values are.
//!
//! For each byte they are on the host, or else in exactly one device's entry. They go from one
//! device to another through the host.

use super::entry::Entry;
use super::mirror::{self, Replica};
use super::part::{Part, PartMut};
use super::shortcut::{self, Shortcut, Standing};
use super::{HostSlice, activity};
use crate::check::Leaves;
use crate::device::OpenDevice;
use crate::device::WaitFor;
use crate::error::Result;
use crate::range_set::{RangeSet, hull, intersection};
use crate::runtime::Runtime;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

/// The entries of all devices that have any of these addresses.
fn entries(addresses: &Range<usize>) -> Vec<Arc<Entry>> {
    if addresses.is_empty()
        || activity::is_idle()
        || shortcut::is_known(addresses, Standing::Absent)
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
        Shortcut::new(gap, Standing::Absent).remember(changes);
    }
    entries
}

/// Remembers what `find` says of the one entry that has `part`, unless another has some of that too.
pub(super) fn learn(part: &Part<'_>, find: impl FnOnce(&Entry) -> Option<Shortcut>) {
    let changes = activity::changes();
    if let [entry] = &holders(part)[..]
        && !crate::observe::checks()
        && let Some(found) = find(entry)
        && entries(&found.addresses()).len() == 1
    {
        found.remember(changes);
    }
}

/// Notes that host code has been served `part`, so that its neighbours may be served faster.
pub(super) fn note_step(part: &Part<'_>, is_write: bool) {
    if !is_absent(&part.addresses) {
        shortcut::note_detour();
        learn(part, |entry| entry.step(part, is_write));
    }
}

pub(super) fn is_absent(addresses: &Range<usize>) -> bool {
    entries(addresses).is_empty()
}

/// The entries that have a copy of some of `part`.
pub(super) fn holders(part: &Part<'_>) -> Vec<Arc<Entry>> {
    let mut entries = entries(&part.addresses);
    entries.retain(|entry| part.agrees_with(entry));
    entries
}

/// Those with results for `part`, once the `nowait` loops that write them have reported.
fn sources(part: &Part<'_>, except: Option<&OpenDevice>) -> Result<Vec<Arc<Entry>>> {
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
pub(super) fn results_in(part: &Part<'_>) -> RangeSet {
    let mut results = RangeSet::default();
    for entry in holders(part) {
        entry.results_within(&part.addresses).iter().for_each(|range| results.insert(range));
    }
    results
}

pub(super) fn is_stale(part: &Part<'_>) -> bool {
    holders(part).iter().any(|entry| entry.has_results_in(&part.addresses))
}

/// Brings the host's values up to date.
pub(super) fn fetch(part: &mut PartMut<'_>) -> Result<()> {
    let mut sources = sources(part.as_shared(), None)?;
    // Poison may be left where a device has no results.
    if crate::observe::checks() {
        sources = holders(part.as_shared());
    }
    sources.iter().try_for_each(|entry| entry.download_changes(&mut part.within(entry)))
}

/// Brings a copy of the host's values up to date, but for one device's results.
pub(super) fn copy_results(copy: &mut PartMut<'_>, except: Option<&OpenDevice>) -> Result<()> {
    let sources = sources(copy.as_shared(), except)?;
    sources.iter().try_for_each(|entry| entry.copy_results(&mut copy.within(entry)))
}

/// Where the current values of `part` can be read for as long as it is borrowed, unless they are
/// its own.
pub(super) fn current(part: &Part<'_>) -> Result<Option<*const u8>> {
    match &sources(part, None)?[..] {
        [] => Ok(None),
        [entry] if part.lies_in(entry) => entry.expose(part.within(entry)).map(Some),
        sources @ [entry, ..] => {
            let addresses = &part.addresses;
            let array = entry.extent;
            let leaves = Leaves::of(array.at(&hull(&array.addresses(), addresses)));
            let values = |(_, copy): &(&str, Replica)| -> Vec<_> {
                // SAFETY: it is a copy of a part that agrees with an entry of this type.
                let copy =
                    unsafe { HostSlice::of_part(array, addresses.start, copy.bytes(addresses)) };
                leaves.read(copy, addresses).map(|(_, value)| value).collect()
            };
            let copy = (array.type_name, copy_of(part, sources)?);
            let kept = mirror::retain_copy(addresses.clone(), copy, |a, b| {
                a.0 == b.0 && values(a) == values(b)
            });
            // SAFETY: it is kept for as long as `part` is borrowed.
            Ok(Some(unsafe { (*kept).1.pointer(addresses) }))
        }
    }
}

/// Shows `work` the current values that `slice` has at `addresses`.
pub(super) fn with_current<R>(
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
    // SAFETY: it is a copy of that part of the slice, with valid values stored over it.
    work(unsafe { HostSlice::of_part(slice.extent(), addresses.start, copy.bytes(addresses)) })
}

fn copy_of(part: &Part<'_>, sources: &[Arc<Entry>]) -> Result<Replica> {
    let mut replica = Replica::new(&part.addresses, part.align);
    // SAFETY: it is new.
    unsafe { replica.bytes_mut(&part.addresses) }.copy_from_slice(part.bytes(&sources[0]));
    // SAFETY: it is as large as the part, and is not used until `copy` is gone.
    let mut copy = unsafe { part.copied_to(replica.pointer(&part.addresses)) };
    sources.iter().try_for_each(|entry| entry.copy_results(&mut copy.within(entry)))?;
    Ok(replica)
}

/// Brings an entry up to date at `addresses`, which lie in `slice`.
pub(super) fn update_entry(
    entry: &Entry,
    slice: HostSlice<'_>,
    addresses: &Range<usize>,
) -> Result<()> {
    entry.behind_within(addresses).iter().try_for_each(|part| {
        with_current(slice, &part, |values| entry.upload_changes(values, &part, false))
    })
}

/// Takes the host's values as the newest, and copies them to an entry.
pub(super) fn overwrite_entry(entry: &Entry, slice: HostSlice<'_>) -> Result<()> {
    let addresses = slice.extent().addresses();
    // A mirror has the current values, and its original doesn't.
    if slice.is_stand_in() {
        return update_entry(entry, slice, &addresses);
    }
    holders(&slice.part()).iter().for_each(|holder| holder.note_update(&addresses));
    entry.upload_changes(slice, &addresses, true)
}

/// Notes a write through a `&mut`, to the `writer`'s storage or else to the host's.
pub(super) fn note_write(addresses: &Range<usize>, writer: Option<&Entry>) {
    writer.inspect(|entry| entry.note_own_write(addresses));
    let is_other = |entry: &&Arc<Entry>| writer.is_none_or(|writer| !ptr::eq(writer, &***entry));
    entries(addresses).iter().filter(is_other).for_each(|entry| entry.note_other_write(addresses));
    mirror::release_retained(addresses);
}

/// Notes that the host writes `part`, through a `&mut`.
#[inline(never)]
pub(super) fn note_host_write(part: &Part<'_>) {
    if shortcut::is_known(&part.addresses, Standing::Newer) {
        return;
    }
    holders(part).iter().for_each(|entry| entry.note_other_write(&part.addresses));
    note_step(part, true);
    mirror::release_retained(&part.addresses);
}

/// Notes a `&mut`, which ends all shared borrows of these addresses.
pub(super) fn note_exclusive(addresses: &Range<usize>) {
    entries(addresses).iter().for_each(|entry| entry.note_exclusive(addresses));
    mirror::release_retained(addresses);
}
