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
    /// Counts the launches that may or may not be worth sharing.
    marginal: AtomicU32,
    /// The least time for an iteration in the latest of those, alone and shared, like `cost`.
    least: [AtomicU32; 2],
}

/// Of this many marginal launches, the first few run alone, and the next few are shared.
const CYCLE: u32 = 1024;
const SAMPLES: u32 = 8;

impl History {
    /// The history of a loop that has never run.
    pub const fn new() -> Self {
        Self {
            cost: AtomicU32::new(0),
            untimed: AtomicU32::new(0),
            marginal: AtomicU32::new(0),
            least: [const { AtomicU32::new(0) }; 2],
        }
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

    /// Runs a launch that may not repay its hand-off, whose cost depends on where the cores lie.
    /// `run` is told whether to share it, and gives the time that it took.
    pub(crate) fn run_marginal(&self, iterations: u64, run: impl FnOnce(bool) -> Ticks) {
        let turn = self.marginal.load(Relaxed);
        self.marginal.store((turn + 1) % CYCLE, Relaxed);
        let Some(least) = self.least.get((turn / SAMPLES) as usize) else {
            // Positive floats are ordered as their bits are.
            run(self.least[1].load(Relaxed) < self.least[0].load(Relaxed));
            return;
        };
        let cost = (run(turn >= SAMPLES) as f32 / iterations as f32).to_bits();
        let is_first = turn.is_multiple_of(SAMPLES);
        least.store(if is_first { cost } else { cost.min(least.load(Relaxed)) }, Relaxed);
    }

    pub(crate) fn record(&self, iterations: u64, time: Ticks) {
        self.cost.store((time.max(1) as f32 / iterations as f32).to_bits(), Relaxed);
    }
}

#[test]
fn marginal_launches_mostly_take_the_faster_way() {
    let history = History::new();
    for shared_time in [300, 700, 400] {
        let mut shared = 0;
        for _ in 0..CYCLE {
            history.run_marginal(10, |is_shared| {
                shared += u32::from(is_shared);
                if is_shared { shared_time } else { 500 }
            });
        }
        assert_eq!(shared, if shared_time < 500 { CYCLE - SAMPLES } else { SAMPLES });
    }
}
