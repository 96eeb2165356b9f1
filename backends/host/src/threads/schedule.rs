//! Whether a loop is worth sharing, and among how many threads.

use std::ops::Range;

use super::clock::{self, MICROSECOND, Ticks};
use super::job::TeamJob;
use super::membership::{Membership, is_in_loop};
use super::team::{self, Team};
use super::{Distribution, History};
use crate::lanes::LANES;
use omp_backend::thresholds::{Crossing, Threshold};

/// The least work that pays for handing it to a thread that is spinning.
const WORTH_A_THREAD: Threshold = Threshold { real: (3 * MICROSECOND).div_ceil(4), lowered: 1 };
/// A steady loop with less work than this many such shares is timed both alone and shared.
const MARGINAL_SHARES: u64 = 8;
/// The least work that pays for waking threads.
const WORTH_WAKING: Ticks = 40 * MICROSECOND;
/// If the timed start of an inline run takes this long, the loop has become worth sharing.
const LONG_PROBE: Threshold = Threshold { real: WORTH_WAKING / 4, lowered: 0 };
/// The least work that pays for using more threads than there are cores.
const WORTH_SWITCHING: Threshold = Threshold { real: 1000 * MICROSECOND, lowered: 0 };

/// A loop with its types erased: the interface between compiled code and the threads that run it.
/// Reductions gather in numbered result slots, which are combined in order.
pub(crate) trait Work: Sync {
    /// Makes the slots `1..=partials`. Slot 0 is always there.
    fn reserve(&mut self, partials: usize);

    /// How many iterations are best run together.
    fn group(&self) -> u64 {
        1
    }

    /// Runs whole blocks of iterations. If `slot` is 0, all their results go there, and otherwise
    /// each block's goes to its own slot from `slot` on. A loop without blocks uses only `slot`.
    ///
    /// # Safety
    ///
    /// No other thread may be using those slots.
    unsafe fn run(&self, iterations: Range<u64>, slot: usize);
}

/// The numbers that decide how a [`Work`] is run.
#[derive(Clone, Copy)]
pub(crate) struct Schedule<'a> {
    pub iterations: u64,
    /// The size of a reduction's blocks, if it needs them to be reproducible.
    pub block: Option<u64>,
    /// Whether every iteration is cheap and costs about the same.
    pub is_steady: bool,
    pub threads: usize,
    pub distribution: Option<Distribution>,
    pub history: &'a History,
}

impl Schedule<'_> {
    #[inline]
    pub fn run(&self, work: &mut dyn Work) {
        let threads = if is_in_loop() { 1 } else { self.threads.max(1) };
        let _membership = Membership::enter(0, threads);
        let estimate = self.history.estimate(self.iterations);
        if threads == 1 || self.iterations <= 1 {
            // The time also tells whether vector code is worth a try.
            let is_timed = self.iterations > 1 && (estimate.is_none() || self.history.is_due());
            return if is_timed {
                self.timed(work, 0)
            } else {
                run_inline(work, 0..self.iterations)
            };
        }
        let is_short =
            self.distribution.is_none() && estimate.is_some_and(|it| it < 2 * WORTH_A_THREAD.get());
        if is_short && self.is_steady && !self.history.is_due() {
            return run_inline(work, 0..self.iterations);
        }
        self.choose(work, estimate);
    }

    fn choose(&self, work: &mut dyn Work, estimate: Option<Ticks>) {
        match estimate {
            _ if self.distribution.is_some() => self.share(work, 0, None),
            Some(estimate) if estimate < 2 * WORTH_A_THREAD.get() => self.probe(work),
            Some(estimate) if estimate < WORTH_WAKING && !team::is_in_demand() => self.probe(work),
            Some(time) if self.is_steady && time < MARGINAL_SHARES * WORTH_A_THREAD.get() => {
                self.history.run_marginal(self.iterations, |is_shared| {
                    let start = clock::now();
                    if is_shared {
                        self.share(work, 0, estimate)
                    } else {
                        self.timed(work, 0)
                    }
                    clock::since(start)
                });
            }
            estimate => self.share(work, 0, estimate),
        }
    }

    /// Runs inline, but times the start: the body's cost may have grown since the last launch.
    fn probe(&self, work: &mut dyn Work) {
        let eighth = self.iterations.div_ceil(8);
        let probed = match self.block {
            Some(block) => eighth.next_multiple_of(block).min(self.iterations),
            None if self.iterations >= 2 * LANES as u64 => eighth.next_multiple_of(LANES as u64),
            None => eighth,
        };
        let start = clock::now();
        run_inline(work, 0..probed);
        let elapsed = clock::since(start);
        if elapsed > LONG_PROBE.get() && probed < self.iterations {
            self.history.record(probed, elapsed);
            return self.share(work, probed, self.history.estimate(self.iterations - probed));
        }
        run_inline(work, probed..self.iterations);
        // The expensive iterations may come after the start, so one launch in eight is timed in
        // full. A very short time is mostly overhead, and would mislead a longer launch.
        if (start >> 8).is_multiple_of(8) {
            let elapsed = clock::since(start);
            if elapsed > WORTH_A_THREAD.get() / 2 {
                self.history.record(self.iterations, elapsed);
            }
        }
    }

    /// Runs the iterations from `first` on inline, and records their time.
    #[inline(never)]
    fn timed(&self, work: &mut dyn Work, first: u64) {
        let start = clock::now();
        run_inline(work, first..self.iterations);
        self.history.record(self.iterations - first, clock::since(start));
    }

    /// Shares the iterations from `first` on. With no estimate, it assumes that the loop is long.
    #[inline(never)]
    fn share(&self, work: &mut dyn Work, first: u64, estimate: Option<Ticks>) {
        let iterations = first..self.iterations;
        let pieces = (self.iterations - first).div_ceil(self.block.unwrap_or(1));
        let wanted = pieces.min(useful_threads(estimate)).min(self.threads as u64) as usize;
        let Some(mut team) = (wanted > 1).then(Team::acquire).flatten() else {
            return self.timed(work, first);
        };
        let members = team.grow(wanted);
        Crossing::Shared.note(self.distribution.is_none() && estimate.is_some());
        let job = TeamJob::new(work, iterations, self, estimate, team.shares(members));
        let busy = team.run(members, &job);
        job.finish();
        self.history.record(self.iterations - first, busy);
    }
}

#[inline]
fn run_inline(work: &mut dyn Work, iterations: Range<u64>) {
    // SAFETY: `work` is borrowed exclusively, so no other thread uses slot 0.
    unsafe { work.run(iterations, 0) }
}

fn useful_threads(estimate: Option<Ticks>) -> u64 {
    match estimate {
        // A thread count that is a power of two seldom changes between launches, so data stays in
        // the same core's cache.
        Some(estimate) if estimate < WORTH_SWITCHING.get() => {
            (1 << (estimate / WORTH_A_THREAD.get()).max(1).ilog2()).min(team::cores() as u64)
        }
        _ => u64::MAX,
    }
}
