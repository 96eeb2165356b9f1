//! The `schedule` clause, which replaces stealing by one of OpenMP's fixed ways to deal out work.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::sync::AtomicU64;

/// How iterations are dealt to threads, in chunks of at least one iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    /// Round-robin. With no chunk size, each thread has one contiguous part.
    Static(Option<u64>),
    /// To whichever thread is free.
    Dynamic(u64),
    /// To whichever thread is free, in chunks that shrink to this size.
    Guided(u64),
}

/// Hands out the units of one job under a `schedule` clause.
pub(crate) struct Dealer {
    distribution: Distribution,
    /// The iterations in a unit.
    grain: u64,
    units: u64,
    members: u64,
    next: AtomicU64,
}

impl Dealer {
    pub fn new(distribution: Distribution, grain: u64, units: u64, members: u64) -> Self {
        Self { distribution, grain, units, members, next: AtomicU64::new(0) }
    }

    /// Whether each member has units that no other would run.
    pub fn needs_everyone(&self) -> bool {
        matches!(self.distribution, Distribution::Static(_))
    }

    /// The units of a member's chunk number `turn`, counted from 0, if any are left for it.
    pub fn deal(&self, member: u64, turn: u64) -> Option<Range<u64>> {
        let in_units = |chunk: u64| chunk.div_ceil(self.grain).max(1);
        let (start, size) = match self.distribution {
            Distribution::Static(None) if turn > 0 => return None,
            Distribution::Static(None) => {
                let (size, longer) = (self.units / self.members, self.units % self.members);
                (member * size + member.min(longer), size + u64::from(member < longer))
            }
            Distribution::Static(Some(chunk)) => {
                ((turn * self.members + member).checked_mul(in_units(chunk))?, in_units(chunk))
            }
            Distribution::Dynamic(chunk) => self.claim(|_| in_units(chunk))?,
            Distribution::Guided(chunk) => {
                self.claim(|left| left.div_ceil(self.members).max(in_units(chunk)))?
            }
        };
        (start < self.units && size > 0).then(|| start..start.saturating_add(size).min(self.units))
    }

    fn claim(&self, size: impl Fn(u64) -> u64) -> Option<(u64, u64)> {
        let left = |start: u64| self.units.saturating_sub(start);
        let advance =
            |start: u64| (left(start) > 0).then(|| start.saturating_add(size(left(start))));
        let start = self.next.fetch_update(Relaxed, Relaxed, advance).ok()?;
        Some((start, size(left(start))))
    }
}
