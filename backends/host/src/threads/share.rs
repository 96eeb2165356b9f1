//! One thread's part of a loop, which others may steal from.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::sync::AtomicU64;

/// A range of units that nobody has claimed. It is aligned to two cache lines, against false
/// sharing.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct WorkShare(AtomicU64);

/// The end to claim from. Thieves take the back, so the owner keeps the data that it had last time.
#[derive(Clone, Copy)]
pub(crate) enum ShareEnd {
    Front,
    Back,
}

impl WorkShare {
    pub fn assign(&self, units: Range<u32>) {
        self.0.store(pack(units), Relaxed);
    }

    /// Claims `amount(left)` units, where `left` is the number still unclaimed.
    pub fn claim(&self, end: ShareEnd, amount: impl Fn(u32) -> u32) -> Option<Range<u32>> {
        let mut claimed = 0..0;
        let update = |packed: u64| {
            let (front, back) = (packed as u32, (packed >> 32) as u32);
            let amount = amount(back - front).min(back - front);
            let rest;
            (claimed, rest) = match end {
                ShareEnd::Front => (front..front + amount, front + amount..back),
                ShareEnd::Back => (back - amount..back, front..back - amount),
            };
            (amount > 0).then(|| pack(rest))
        };
        self.0.fetch_update(Relaxed, Relaxed, update).ok().map(|_| claimed)
    }
}

fn pack(units: Range<u32>) -> u64 {
    u64::from(units.start) | u64::from(units.end) << 32
}
