//! Detects host code that walks through an entry element by element, and computes its shortcuts.
//!
//! The first accesses transfer exactly their own elements. After many, whole blocks are cheaper.

use super::{EntryState, PresentEntry};
use crate::data::part::HostPart;
use crate::data::shortcut::{MirrorView, Permission, Shortcut};
use crate::range_set::{RangeSet, encloses};
use omp_backend::thresholds::Threshold;
use std::ops::Range;

/// The host is walking an array after at least `FEWEST_STEPS` accesses, and at least one for each
/// `SHARE` elements.
const FEWEST_STEPS: Threshold = Threshold { real: 1024, lowered: 3 };
const SHARE: usize = 2048;

impl PresentEntry {
    /// Whether the host has used many elements since the device last used any.
    pub(in crate::data) fn is_walked(&self) -> bool {
        self.is_walked_in(&self.state.lock())
    }

    fn is_walked_in(&self, state: &EntryState) -> bool {
        state.steps >= FEWEST_STEPS.get().max((self.extent.len / SHARE) as u64)
    }

    /// Whether the mirror has all the device's results at these addresses.
    pub(in crate::data) fn is_cached(&self, addresses: &Range<usize>) -> bool {
        let state = self.state.lock();
        let is_cached = |part| state.mirror.as_ref().is_some_and(|it| it.cached.covers(&part));
        state.ahead.within(addresses).iter().all(is_cached)
    }

    /// Counts a completed host access to `part`, and returns a shortcut for the range around it.
    /// Once writes are walking the array, all of it but the results is marked as changed by the
    /// host.
    pub(in crate::data) fn step(&self, part: &HostPart<'_>, is_write: bool) -> Option<Shortcut> {
        let state = &mut *self.state.lock();
        state.steps += 1;
        if is_write && self.is_walked_in(state) {
            for current in state.ahead.gaps(&self.extent.addresses()).iter() {
                state.behind.insert(current);
            }
        }
        self.shortcut_in(state, part, is_write)
    }

    pub(in crate::data) fn shortcut(
        &self,
        part: &HostPart<'_>,
        is_write: bool,
    ) -> Option<Shortcut> {
        self.shortcut_in(&mut self.state.lock(), part, is_write)
    }

    fn shortcut_in(
        &self,
        state: &mut EntryState,
        part: &HostPart<'_>,
        is_write: bool,
    ) -> Option<Shortcut> {
        let (all, used) = (self.extent.addresses(), &part.addresses);
        if is_write {
            let newer = state.behind.around(used)?;
            // Leave out exposed ranges: a write there must take the slow path, to record that
            // references into the mirror are dead.
            let exposed = state.mirror.as_ref().map(|it| &it.exposed);
            let hidden = exposed.unwrap_or(&RangeSet::default()).gap_around(used, &newer)?;
            return Some(Shortcut::new(hidden, Permission::Newer));
        }
        if let Some(current) = state.ahead.gap_around(used, &all) {
            return Some(Shortcut::new(current, Permission::Current));
        }
        let mirror = state.mirror.as_mut().filter(|_| used.len() == self.innermost.bytes())?;
        let cached = mirror.cached.around(used).filter(|it| encloses(&all, it))?;
        mirror.exposed.insert(cached.clone());
        let start = mirror.replica.pointer(&cached).cast_const();
        let view =
            MirrorView { start, type_name: part.type_name, size: used.len(), anchor: used.start };
        Some(Shortcut::mirrored(cached, view))
    }
}
