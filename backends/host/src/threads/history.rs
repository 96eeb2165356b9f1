//! The measured cost of a loop, from which its next launch is scheduled.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::clock::Ticks;

/// The measured cost of one loop's iterations. Each loop keeps its own in a `static`.
#[derive(Debug, Default)]
pub struct History {
    /// The ticks that an iteration takes, as the bits of an `f32`. Zero before the first launch.
    cost: AtomicU32,
    /// Counts the launches that could go untimed. Threads may lose each other's counts.
    untimed: AtomicU32,
}

impl History {
    /// The history of a loop that has never run.
    pub const fn new() -> Self {
        Self { cost: AtomicU32::new(0), untimed: AtomicU32::new(0) }
    }

    /// The time that one thread would take for `iterations`, if the loop has been timed.
    #[inline]
    pub(crate) fn estimate(&self, iterations: u64) -> Option<Ticks> {
        let cost = self.cost.load(Relaxed);
        (cost != 0).then(|| (f32::from_bits(cost) * iterations as f32) as Ticks)
    }

    /// Whether to time this launch, though the cost is not expected to have changed.
    #[inline]
    pub(crate) fn is_due(&self) -> bool {
        let untimed = self.untimed.load(Relaxed).wrapping_add(1);
        self.untimed.store(untimed, Relaxed);
        untimed.is_multiple_of(32)
    }

    pub(crate) fn record(&self, iterations: u64, time: Ticks) {
        self.cost.store((time.max(1) as f32 / iterations as f32).to_bits(), Relaxed);
    }
}
