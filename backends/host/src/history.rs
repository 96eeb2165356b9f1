//! What a loop has cost so far.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::clock::Ticks;

/// The measured cost of one loop's iterations. Each loop keeps its own in a `static`.
#[derive(Debug, Default)]
pub struct History {
    /// The ticks that an iteration takes, as the bits of an `f32`. Zero before the first launch.
    cost: AtomicU32,
}

impl History {
    /// The history of a loop that has never run.
    pub const fn new() -> Self {
        Self { cost: AtomicU32::new(0) }
    }

    /// The time that one thread would take.
    pub(crate) fn estimate(&self, iterations: u64) -> Option<Ticks> {
        let cost = self.cost.load(Relaxed);
        (cost != 0).then(|| (f32::from_bits(cost) * iterations as f32) as Ticks)
    }

    pub(crate) fn record(&self, iterations: u64, time: Ticks) {
        self.cost.store((time.max(1) as f32 / iterations as f32).to_bits(), Relaxed);
    }
}
