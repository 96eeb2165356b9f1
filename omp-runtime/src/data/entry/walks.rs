//! Host code that uses an entry's elements one by one.
//!
//! A few of them move exactly. Once there have been many, whole blocks are cheaper.

use super::{Entry, State};
use crate::data::part::Part;
use crate::data::shortcut::{Reflection, Shortcut, Standing};
use crate::range_set::{RangeSet, encloses};
use omp_backend::thresholds::Threshold;
use std::ops::Range;

/// The host is walking an array once it has used this many elements, and this share of them.
const FEWEST_STEPS: Threshold = Threshold { real: 1024, lowered: 3 };
const SHARE: usize = 2048;

impl Entry {
    /// Whether the host has used many elements since the device last used any.
    pub(in crate::data) fn is_walked(&self) -> bool {
        self.is_walked_in(&self.state.lock())
    }

    fn is_walked_in(&self, state: &State) -> bool {
        state.steps >= FEWEST_STEPS.get().max((self.extent.len / SHARE) as u64)
    }

    /// Whether the mirror has all the device's results at these addresses.
    pub(in crate::data) fn is_cached(&self, addresses: &Range<usize>) -> bool {
        let state = self.state.lock();
        let is_cached = |part| state.mirror.as_ref().is_some_and(|it| it.cached.covers(&part));
        state.ahead.within(addresses).iter().all(is_cached)
    }

    /// Counts a use of `part` that has been served. Gives the range around it for which the next such
    /// use needs nothing of this entry.
    pub(in crate::data) fn step(&self, part: &Part<'_>, is_write: bool) -> Option<Shortcut> {
        let state = &mut *self.state.lock();
        state.steps += 1;
        if is_write && self.is_walked_in(state) {
            for current in state.ahead.gaps(&self.extent.addresses()).iter() {
                state.behind.insert(current);
            }
        }
        self.shortcut_in(state, part, is_write)
    }

    pub(in crate::data) fn shortcut(&self, part: &Part<'_>, is_write: bool) -> Option<Shortcut> {
        self.shortcut_in(&mut self.state.lock(), part, is_write)
    }

    fn shortcut_in(&self, state: &mut State, part: &Part<'_>, is_write: bool) -> Option<Shortcut> {
        let (all, used) = (self.extent.addresses(), &part.addresses);
        if is_write {
            let newer = state.behind.around(used)?;
            // A write must tell the mirror that what it has exposed there is no longer borrowed.
            let exposed = state.mirror.as_ref().map(|it| &it.exposed);
            let hidden = exposed.unwrap_or(&RangeSet::default()).gap_around(used, &newer)?;
            return Some(Shortcut::new(hidden, Standing::Newer));
        }
        if let Some(current) = state.ahead.gap_around(used, &all) {
            return Some(Shortcut::new(current, Standing::Current));
        }
        let mirror = state.mirror.as_mut().filter(|_| used.len() == self.innermost.bytes())?;
        let cached = mirror.cached.around(used).filter(|it| encloses(&all, it))?;
        mirror.exposed.insert(cached.clone());
        let start = mirror.replica.pointer(&cached).cast_const();
        let reflection =
            Reflection { start, type_name: part.type_name, size: used.len(), anchor: used.start };
        Some(Shortcut::mirrored(cached, reflection))
    }
}
