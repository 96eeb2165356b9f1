//! Decides when a loop is compiled, and whether its vector code or its closure runs.
//!
//! A loop is compiled once its closure has taken about as long as compiling will, so that neither a
//! short loop nor a long one loses much. The two then run neighbouring pieces in turn, and each
//! pair of pieces is a vote. A close contest is later repeated as a [`Trial`]. Only the launching
//! thread keeps time.

use super::trial::Trial;
use crate::History;
use crate::threads::clock::{MICROSECOND, Ticks};
use omp_backend::thresholds::Threshold;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32};
use std::sync::{Mutex, MutexGuard};

/// How much slower the runtime and the compiler are in a build that isn't optimized.
const SLOWDOWN: u64 = if cfg!(debug_assertions) { 10 } else { 1 };
/// The time in the closure after which a loop is compiled.
const HOT: Threshold = Threshold { real: 1000 * MICROSECOND * SLOWDOWN, lowered: 0 };
/// A launch that is shorter than this stays with its closure.
const BRIEF: Threshold = Threshold { real: MICROSECOND * SLOWDOWN, lowered: 0 };
/// What a launch pays for preparing the vector code's arguments.
const PREPARATION: Ticks = MICROSECOND * SLOWDOWN / 3;
/// The time of a timed piece.
const PIECE: Threshold = Threshold { real: 20 * MICROSECOND * SLOWDOWN, lowered: 0 };
/// The lead that decides a contest. A longer launch can afford more votes: one for each such time.
const DECISIVE_LEADS: RangeInclusive<i32> = 3..=12;
const TIME_FOR_A_VOTE: Ticks = 500 * MICROSECOND * SLOWDOWN;
/// The most pairs for each vote of that lead.
const PAIRS_PER_VOTE: i32 = 3;
/// One pair with this speedup decides for the vector code.
const CLEAR_SPEEDUP: f32 = 1.5;
/// How many pieces may be too short to pair with the one that is waiting.
const PATIENCE: u32 = 8;
/// Contests are repeated at launches 4, 16 and so on, and then at this interval.
const LONGEST_INTERVAL: u32 = 1024;
/// From this launch on, a contest is a trial if the last speedup lay in this range, and the closure
/// takes less than this time. For a closure that streams, only the speedup counts.
const FIRST_TRIAL: u32 = 256;
const CLOSE_SPEEDUPS: Range<f32> = 0.3..CLEAR_SPEEDUP;
const LONGEST_TRIAL: Ticks = 500 * MICROSECOND * SLOWDOWN;

/// The two ways to run iterations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Closure,
    Vector,
}

/// What the launches of one loop have shown.
#[derive(Default)]
pub struct Contest {
    /// A [`Standing`].
    standing: AtomicU8,
    /// The logarithm of the trip count at which it was decided.
    size: AtomicU32,
    /// The launches of about that size that weren't brief. Threads may lose each other's counts.
    launches: AtomicU32,
    closure: History,
    judge: Mutex<Judge>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Open,
    ClosureLeads,
    VectorLeads,
    ClosureOnTrial,
    VectorOnTrial,
    /// There is no vector code.
    Never,
}

#[derive(Default)]
pub(super) struct Judge {
    /// The closure's time while there was no code.
    heat: Ticks,
    waiting: Option<Piece>,
    lead: i32,
    pairs: u32,
    passed_over: u32,
    trial: Trial,
    /// The last winner, and the vector code's speedup then.
    verdict: Option<(Way, f32)>,
}

/// Some iterations that were timed.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub way: Way,
    pub iterations: u64,
    pub time: Ticks,
}

/// The size of a launch.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub iterations: u64,
    pub threads: usize,
}

impl Contest {
    fn standing(&self) -> Standing {
        use Standing::*;
        [Open, ClosureLeads, VectorLeads, ClosureOnTrial, VectorOnTrial, Never]
            [usize::from(self.standing.load(Relaxed))]
    }

    /// Moves between the standings that timing decides.
    fn revise(&self, standing: Standing) {
        let is_open = |old| (old < Standing::Never as u8).then_some(standing as u8);
        _ = self.standing.try_update(Relaxed, Relaxed, is_open);
    }

    /// Ends the contest, for a loop that has no vector code.
    pub fn close(&self) {
        self.standing.store(Standing::Never as u8, Relaxed);
    }

    /// Notes a launch that could not use its vector code, so that those like it don't prepare any.
    pub fn concede(&self, iterations: u64) {
        self.size.store(iterations.max(1).ilog2(), Relaxed);
        self.revise(Standing::ClosureLeads);
    }

    /// Whether a launch should prepare its vector code. `history` has the recent cost of one of the
    /// loop's iterations.
    #[inline]
    pub fn is_wanted(&self, iterations: u64, history: Option<&History>) -> bool {
        if self.standing.load(Relaxed) == Standing::Never as u8 {
            return false;
        }
        // The history also notices if the body has become slower.
        let is_brief = self.closure.estimate(iterations).is_some_and(|it| it < BRIEF.get())
            && history.and_then(|it| it.estimate(iterations)).is_none_or(|it| it < 4 * BRIEF.get());
        iterations > 1 && !is_brief && self.is_worth_a_try(iterations)
    }

    #[inline(never)]
    fn is_worth_a_try(&self, iterations: u64) -> bool {
        if self.standing() == Standing::ClosureLeads {
            self.count(iterations);
        }
        self.standing() != Standing::ClosureLeads
    }

    /// Counts a launch that the vector code may take part in.
    pub(super) fn begin(&self, iterations: u64) {
        if self.standing() == Standing::VectorLeads {
            self.count(iterations);
        }
    }

    /// Opens the contest again if it is old, or was of another size.
    fn count(&self, iterations: u64) {
        let is_resized = self.size.load(Relaxed).abs_diff(iterations.max(1).ilog2()) > 2;
        let launches = if is_resized { 0 } else { self.launches.load(Relaxed).wrapping_add(1) };
        self.launches.store(launches, Relaxed);
        let is_due =
            [4, 16, 64, 256].contains(&launches) || launches.is_multiple_of(LONGEST_INTERVAL);
        if is_due || is_resized {
            self.revise(Standing::Open);
        }
    }

    /// The way to run, unless that is yet to be decided.
    pub(super) fn winner(&self, is_ready: bool) -> Option<Way> {
        match self.standing() {
            Standing::ClosureLeads | Standing::Never => Some(Way::Closure),
            Standing::VectorLeads | Standing::VectorOnTrial if is_ready => Some(Way::Vector),
            Standing::ClosureOnTrial if is_ready => Some(Way::Closure),
            _ => None,
        }
    }

    /// The iterations that the closure runs in the time of a piece.
    pub(super) fn piece_length(&self) -> u64 {
        const SAMPLE: u64 = 1 << 20;
        self.closure.estimate(SAMPLE).map_or(1, |time| SAMPLE * PIECE.get() / time.max(1)).max(1)
    }

    /// The right to time pieces, unless another launch has it.
    pub(super) fn judge(&self) -> Option<MutexGuard<'_, Judge>> {
        self.judge.try_lock().ok()
    }

    /// Notes the closure's time while there is no code, and gives whether it is time to compile.
    pub(super) fn warm(&self, judge: &mut Judge, piece: Piece) -> bool {
        self.closure.record(piece.iterations, piece.time);
        judge.heat += piece.time;
        let is_hot = judge.heat >= HOT.get();
        if is_hot {
            *judge = Judge { verdict: judge.verdict, ..Judge::default() };
            self.revise(Standing::Open);
        }
        is_hot
    }

    /// Notes a piece of the contest. Gives the winner and the speedup, if that is news.
    pub(super) fn score(
        &self,
        judge: &mut Judge,
        piece: Piece,
        extent: Extent,
    ) -> Option<(Way, f32)> {
        if piece.way == Way::Closure {
            self.closure.record(piece.iterations, piece.time);
        }
        let Some(first) = judge.waiting.filter(|first| first.way != piece.way) else {
            (judge.waiting, judge.passed_over) = (Some(piece), 0);
            return None;
        };
        if piece.iterations < first.iterations / 2 {
            judge.passed_over += 1;
            judge.waiting.take_if(|_| judge.passed_over == PATIENCE);
            return None;
        }
        let [closure, vector] =
            if piece.way == Way::Vector { [first, piece] } else { [piece, first] };
        let launch = |it: Piece| {
            it.time as f32 / it.iterations as f32 * extent.iterations as f32 / extent.threads as f32
        };
        let speedup = launch(closure) / (launch(vector) + PREPARATION as f32);
        let votes = (launch(closure) / TIME_FOR_A_VOTE as f32) as i32;
        let decisive = votes.clamp(*DECISIVE_LEADS.start(), *DECISIVE_LEADS.end());
        judge.lead += match speedup {
            CLEAR_SPEEDUP.. => decisive,
            1.0.. => 1,
            _ => -1,
        };
        (judge.waiting, judge.pairs) = (None, judge.pairs + 1);
        if judge.lead.abs() < decisive && (judge.pairs as i32) < PAIRS_PER_VOTE * decisive {
            return None;
        }
        let winner = if judge.lead > 0 { Way::Vector } else { Way::Closure };
        self.decide(judge, (winner, speedup), extent.iterations)
    }

    /// Whether to time a whole launch, and then pass it to [`Self::try_launch`]. `streams` says that
    /// the closure stores its outputs past the caches.
    pub(super) fn is_on_trial(&self, iterations: u64, streams: bool) -> bool {
        let is_frequent = || {
            self.launches.load(Relaxed) >= FIRST_TRIAL
                && self.closure.estimate(iterations).is_some_and(|it| it < LONGEST_TRIAL)
        };
        if self.standing() == Standing::Open
            && (streams || is_frequent())
            && let Some(mut judge) = self.judge()
            && judge.verdict.is_some_and(|(_, speedup)| CLOSE_SPEEDUPS.contains(&speedup))
        {
            judge.trial = if streams { Trial::of_streams() } else { Trial::default() };
            self.revise(Standing::VectorOnTrial);
        }
        matches!(self.standing(), Standing::VectorOnTrial | Standing::ClosureOnTrial)
    }

    /// Notes a launch of a trial. Gives the winner and the speedup, if that is news.
    pub(super) fn try_launch(&self, iterations: u64, time: Ticks) -> Option<(Way, f32)> {
        let mut judge = self.judge()?;
        let preparation = if judge.trial.way() == Way::Vector { PREPARATION } else { 0 };
        let Some(speedup) = judge.trial.note(iterations, time + preparation) else {
            let is_vector = judge.trial.way() == Way::Vector;
            self.revise(if is_vector { Standing::VectorOnTrial } else { Standing::ClosureOnTrial });
            return None;
        };
        let winner = if speedup > 1.0 { Way::Vector } else { Way::Closure };
        self.decide(&mut judge, (winner, speedup), iterations)
    }

    fn decide(
        &self,
        judge: &mut Judge,
        verdict: (Way, f32),
        iterations: u64,
    ) -> Option<(Way, f32)> {
        let is_vector = verdict.0 == Way::Vector;
        self.size.store(iterations.max(1).ilog2(), Relaxed);
        self.revise(if is_vector { Standing::VectorLeads } else { Standing::ClosureLeads });
        let before = std::mem::replace(judge, Judge { verdict: Some(verdict), ..Judge::default() });
        before.verdict.is_none_or(|it| it.0 != verdict.0).then_some(verdict)
    }
}

impl Judge {
    /// The way of the next piece, and its length if it has to match the one before it.
    pub fn next(&self) -> (Way, Option<u64>) {
        // The order alternates, since the second piece may find the caches warm.
        match self.waiting {
            Some(Piece { way: Way::Closure, iterations, .. }) => (Way::Vector, Some(iterations)),
            Some(Piece { iterations, .. }) => (Way::Closure, Some(iterations)),
            None => (if self.pairs.is_multiple_of(2) { Way::Vector } else { Way::Closure }, None),
        }
    }

    /// The way for threads that don't keep time.
    pub const MEANWHILE: Way = Way::Vector;
}
