//! The copies between an entry and the host.

use super::{EntryState, PresentEntry};
use crate::check::{ArrayLeaves, note_delivery};
use crate::data::mirror::Mirror;
use crate::data::{ArrayName, HostSlice, HostSliceMut, activity};
use crate::error::Result;
use crate::range_set::RangeSet;
use omp_backend::thresholds::{Crossing, Threshold};
use std::ops::Range;

/// Read-ahead: this many fetches download exactly what the host asks for. After that the host seems
/// to be walking the array, and each fetch downloads a block twice as large as the last.
const EXACT_READS: Threshold = Threshold { real: 16, lowered: 1 };
const FIRST_BLOCK: Threshold = Threshold { real: 4096, lowered: 16 };
const MOST_DOUBLINGS: u64 = 16;

impl PresentEntry {
    /// Uploads the part of `addresses` that the device lacks. `from` has the current values.
    /// `is_update` says whether the user has asked for the copy.
    pub(in crate::data) fn upload_changes(
        &self,
        from: HostSlice<'_>,
        addresses: &Range<usize>,
        is_update: bool,
    ) -> Result<()> {
        assert!(self.extent.lines_up_with(from.extent()));
        let state = &mut *self.state.lock();
        for part in state.behind.within(addresses).iter() {
            if !(state.blank.covers(&part) && self.is_zero(from, &part)) {
                self.storage.upload(Some(self.name), from, &part)?;
            }
            let shadow = state.shadow.as_mut();
            if let Some(mended) = shadow.and_then(|it| it.uploaded(from, &part, is_update)) {
                self.storage.buffer.upload(self.storage.offsets(&part).start, &mended)?;
            }
            state.lent.gaps(&part).iter().for_each(|part| state.behind.remove(part));
            state.blank.remove(part);
            state.steps = 0;
            activity::note_change();
        }
        Ok(())
    }

    fn is_zero(&self, slice: HostSlice<'_>, addresses: &Range<usize>) -> bool {
        ArrayLeaves::of(self.extent).are_zero(slice, addresses)
    }

    /// Downloads `addresses`, except where the device's copy is out of date.
    pub(in crate::data) fn download(
        &self,
        to: &mut HostSliceMut<'_>,
        addresses: &Range<usize>,
    ) -> Result<()> {
        let (mut state, addresses) = (self.state.lock(), self.clip(addresses));
        let parts = state.behind.gaps(&addresses);
        self.download_locked(&mut state, to, &parts, addresses)
    }

    /// Downloads the part of `to` that the device has changed.
    pub(in crate::data) fn download_changes(&self, to: &mut HostSliceMut<'_>) -> Result<()> {
        let (mut state, addresses) = (self.state.lock(), self.clip(&to.extent().addresses()));
        let parts = state.ahead.within(&addresses);
        let is_walking = state.reads >= EXACT_READS.get();
        if !parts.is_empty() && addresses.len() < FIRST_BLOCK.bytes() && is_walking {
            self.cache(&mut state, &addresses)?;
        }
        state.reads += u64::from(!is_walking);
        self.download_locked(&mut state, to, &parts, addresses)
    }

    /// Downloads the part of a loop's results that is lent.
    pub(in crate::data) fn download_lent(
        &self,
        to: &mut HostSliceMut<'_>,
        written: &Range<usize>,
    ) -> Result<()> {
        let mut state = self.state.lock();
        let parts = state.lent.within(written);
        self.read(&state, Some(self.name), to, &parts)?;
        if let Some(shadow) = &mut state.shadow {
            parts.iter().for_each(|part| shadow.downloaded(to.as_shared(), &part));
        }
        Ok(())
    }

    /// Writes the device's results into a copy of the host's array. The original stays stale.
    pub(in crate::data) fn copy_results(&self, copy: &mut HostSliceMut<'_>) -> Result<()> {
        let (mut state, addresses) = (self.state.lock(), self.clip(&copy.extent().addresses()));
        self.cache(&mut state, &addresses)?;
        self.read(&state, Some(self.name), copy, &state.ahead.within(&addresses))
    }

    /// Fills the mirror with the current values of `host`, and returns a pointer to them that is
    /// valid for as long as `host` is borrowed. `host` must lie in the entry, and no other device
    /// may have results in it.
    pub(in crate::data) fn expose(&self, host: HostSlice<'_>) -> Result<*const u8> {
        let (state, addresses) = (&mut *self.state.lock(), host.extent().addresses());
        self.cache(state, &addresses)?;
        let mirror = state.mirror.as_mut().expect("caching makes the mirror");
        for hidden in mirror.exposed.gaps(&addresses).iter() {
            for part in state.ahead.gaps(&hidden).iter() {
                // SAFETY: `part` is outside `exposed`, so host code has no reference to these
                // bytes.
                unsafe { mirror.replica.bytes_mut(&part) }.copy_from_slice(host.bytes(&part));
                activity::note_change();
            }
        }
        mirror.exposed.insert(addresses.clone());
        Ok(mirror.replica.pointer(&addresses))
    }

    /// Downloads into the checking device's staging copy. The transfer is neither counted nor
    /// logged.
    pub(in crate::data) fn download_to_copy(&self, copy: &mut HostSliceMut<'_>) -> Result<()> {
        let state = self.state.lock();
        let parts = state.behind.gaps(&self.clip(&copy.extent().addresses()));
        self.read(&state, None, copy, &parts)
    }

    /// Uploads what a loop of the checking device has written to its staging copy.
    pub(in crate::data) fn upload_from_copy(
        &self,
        copy: HostSlice<'_>,
        addresses: &Range<usize>,
    ) -> Result<()> {
        assert!(self.extent.lines_up_with(copy.extent()));
        let _state = self.state.lock();
        self.storage.upload(None, copy, &self.clip(addresses))
    }

    /// Downloads the results at `addresses` into the mirror, reading ahead if the host is walking
    /// the array.
    fn cache(&self, state: &mut EntryState, addresses: &Range<usize>) -> Result<()> {
        let new = || Mirror::new(self.extent.addresses(), self.extent.align);
        let mirror = state.mirror.get_or_insert_with(new);
        let missing = |mirror: &Mirror, addresses: &Range<usize>| -> Vec<_> {
            let results = state.ahead.within(addresses);
            results
                .iter()
                .flat_map(|part| Vec::from_iter(mirror.cached.gaps(&part).iter()))
                .collect()
        };
        if missing(mirror, addresses).is_empty() {
            return Ok(());
        }
        let doublings = state.reads.checked_sub(EXACT_READS.get());
        Crossing::ReadAhead.note(doublings.is_some());
        let block = doublings.map_or(1, |times| FIRST_BLOCK.bytes() << times.min(MOST_DOUBLINGS));
        let around = addresses.start / block * block..addresses.end.next_multiple_of(block);
        for part in missing(mirror, &around) {
            // SAFETY: exposed results are always cached, and `part` is not cached, so host code has
            // no reference to these bytes.
            let bytes = unsafe { mirror.replica.bytes_mut(&part) };
            // SAFETY: the mirror's bytes are only ever read as values of the entry's type.
            let mut to = unsafe { HostSliceMut::of_part(self.extent, part.start, bytes) };
            // SAFETY: the storage holds valid values of the entry's type, which is also `to`'s.
            unsafe { self.storage.download(Some(self.name), &mut to, &part) }?;
            mirror.cached.insert(part);
        }
        state.reads += 1;
        if let Some(shadow) = &mut state.shadow {
            shadow.note_use();
            note_delivery();
        }
        Ok(())
    }

    /// Downloads `parts`, which include all results in `addresses`, and marks the host as current
    /// there.
    fn download_locked(
        &self,
        state: &mut EntryState,
        to: &mut HostSliceMut<'_>,
        parts: &RangeSet,
        addresses: Range<usize>,
    ) -> Result<()> {
        self.read(state, Some(self.name), to, parts)?;
        if let Some(shadow) = &mut state.shadow {
            parts.iter().for_each(|part| shadow.downloaded(to.as_shared(), &part));
            shadow.tidy(to, &addresses);
        }
        state.forget_values(&addresses);
        state.ahead.remove(addresses);
        Ok(())
    }

    /// Copies the device's values of `parts` to `to`, taking them from the mirror where it has
    /// them.
    fn read(
        &self,
        state: &EntryState,
        name: Option<ArrayName>,
        to: &mut HostSliceMut<'_>,
        parts: &RangeSet,
    ) -> Result<()> {
        assert!(self.extent.lines_up_with(to.extent()));
        for part in parts.iter() {
            let mut missing = RangeSet::from(part.clone());
            if let Some(Mirror { cached, replica, .. }) = &state.mirror {
                for part in cached.within(&part).iter() {
                    // SAFETY: cached bytes came from the storage, so they are valid values of the
                    // entry's type, which the assertion shows to match `to`.
                    unsafe { to.bytes_mut(&part) }.copy_from_slice(replica.bytes(&part));
                    missing.remove(part);
                }
            }
            for part in missing.iter() {
                // SAFETY: the storage holds valid values of the entry's type, which matches `to`'s.
                unsafe { self.storage.download(name, to, &part) }?;
            }
        }
        Ok(())
    }
}
