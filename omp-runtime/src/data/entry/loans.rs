//! Loans: the ranges of an entry to which host code holds a `&mut`.
//!
//! Writes through that reference can't be seen. So each loop uploads a lent range before it runs,
//! and downloads it afterwards.

use super::PresentEntry;
use crate::data::{ArrayName, HostSlice};
use crate::range_set::RangeSet;
use crate::warning::warn_once;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// How many avoidable round trips an array makes before the user is warned.
const ROUND_TRIPS_BEFORE_WARNING: u32 = 4;

static REVOCATIONS: AtomicU64 = AtomicU64::new(0);

/// The number of revocations so far. A loan is known to stand if this hasn't changed since.
#[inline]
pub(in crate::data) fn revocations() -> u64 {
    REVOCATIONS.load(Relaxed)
}

impl PresentEntry {
    /// Lends a range whose current values are on the host. `held` is what the same lender holds
    /// already, and gets the rest.
    pub(in crate::data) fn lend(
        &self,
        addresses: &Range<usize>,
        held: &mut RangeSet,
        is_by_owner: bool,
    ) {
        let (mut state, addresses) = (self.state.lock(), self.clip(addresses));
        let mut new = held.gaps(&addresses);
        if !is_by_owner {
            // A `&mut` into what an owner has lent came from that owner, whose loan outlasts it.
            state.lent_by_owner.within(&addresses).iter().for_each(|it| new.remove(it));
        }
        let within = |set: &RangeSet, it: &Range<usize>| Vec::from_iter(set.within(it).iter());
        let mut shared: Vec<_> = new.iter().flat_map(|it| within(&state.lent, &it)).collect();
        for depth in 0.. {
            if shared.is_empty() {
                break;
            } else if depth == state.lent_again.len() {
                state.lent_again.push(RangeSet::default());
            }
            let layer = &mut state.lent_again[depth];
            let deeper = shared.iter().flat_map(|it| within(layer, it)).collect();
            std::mem::replace(&mut shared, deeper).into_iter().for_each(|it| layer.insert(it));
        }
        new.iter().for_each(|it| held.insert(it));
        if is_by_owner {
            state.lent_by_owner.insert(addresses.clone());
        }
        state.lent.insert(addresses.clone());
        state.forget_values(&addresses);
        state.fall_behind(addresses);
    }

    /// Ends one lender's loan.
    pub(in crate::data) fn end_loan(&self, addresses: Range<usize>, is_by_owner: bool) {
        let state = &mut *self.state.lock();
        if is_by_owner {
            state.lent_by_owner.remove(addresses.clone());
        }
        let mut left = RangeSet::from(addresses);
        for layer in state.lent_again.iter_mut().rev().chain([&mut state.lent]) {
            for part in Vec::from_iter(left.iter()) {
                layer.within(&part).iter().for_each(|it| left.remove(it));
                layer.remove(part);
            }
        }
    }

    /// Ends loans without telling their `Lender`, because another library is about to write the
    /// device's copy.
    pub(in crate::data) fn revoke_loans(&self, addresses: &Range<usize>) {
        self.state.lock().lent_again.iter_mut().for_each(|it| it.remove(addresses.clone()));
        self.end_loan(addresses.clone(), true);
        REVOCATIONS.fetch_add(1, Relaxed);
    }

    pub(in crate::data) fn lent_within(&self, addresses: &Range<usize>) -> RangeSet {
        self.state.lock().lent.within(addresses)
    }

    /// Warns if loops keep getting an owner's array through `Deref` or `DerefMut`.
    pub(in crate::data) fn count_round_trip(&self, given: HostSlice<'_>, used: &Range<usize>) {
        if !matches!(self.name, ArrayName::Mapped(_) | ArrayName::Resident(_)) {
            return;
        }
        let mut state = self.state.lock();
        let was_fetched = given.is_copy() && std::mem::take(&mut state.reads) > 0;
        if was_fetched || state.lent_by_owner.meets(used) {
            state.round_trips = state.round_trips.saturating_add(1);
        }
        if state.round_trips == ROUND_TRIPS_BEFORE_WARNING {
            let message = format_args!(
                "{} is copied again and again, because loops get it by dereferencing, which gives \
                 the host its current values. Pass `device()` or `device_mut()` to `#[target]` \
                 functions instead.",
                self.name
            );
            warn_once("round trips", message);
        }
    }
}
