//! A launch that has both a closure and vector code, as the [`Work`] that threads run.

use super::contest::{Extent, Way};
use super::pieces::{LIKELY_GROUP, Pieces};
use super::{Call, Totals, VectorLoop};
use crate::lanes::{LANES, LaneUse};
use crate::reduction::PartialResults;
use crate::threads::{Schedule, Work, clock};
use crate::{Grouping, Reducer};
use std::ops::Range;

/// The closure's work, and the slots that both ways put their results in.
pub(crate) trait ClosureWork<A, R>: Work {
    fn results(&self) -> &PartialResults<A, R>;
}

/// It is compiled once for each accumulator type, and not for each body.
pub(crate) struct VectorWork<'a, A, R> {
    closure: &'a mut dyn ClosureWork<A, R>,
    pieces: Pieces<'a>,
    /// The length of a row, if collapsed loops have several.
    row: Option<u64>,
}

impl<'a, A: Copy + Send, R: Reducer<A>> VectorWork<'a, A, R> {
    #[inline(never)]
    pub fn run(
        closure: &'a mut dyn ClosureWork<A, R>,
        vector: &'a dyn VectorLoop,
        counts: &[u64],
        (schedule, streams): (Schedule<'_>, bool),
    ) {
        let Schedule { iterations, block, threads, .. } = schedule;
        vector.contest().begin(iterations);
        let pieces =
            Pieces { vector, extent: Extent { iterations, threads }, block, is_first_pass: false };
        let is_on_trial =
            vector.group().is_some() && vector.contest().is_on_trial(iterations, streams);
        let began = is_on_trial.then(clock::now);
        schedule.run(&mut Self { closure, pieces, row: counts[1..].last().copied() });
        let verdict =
            began.and_then(|it| vector.contest().try_launch(iterations, clock::since(it)));
        verdict.inspect(|&(winner, speedup)| vector.announce(winner == Way::Vector, speedup));
    }

    /// Runs a block with the vector code, and groups its terms as the closure would.
    ///
    /// # Safety
    /// No other thread may run the block or use the slot.
    unsafe fn run_block(&self, block: Range<u64>, slot: usize) {
        // SAFETY: our caller guarantees that the block and the slot are this thread's.
        unsafe {
            let (total, reached) = if const { matches!(R::GROUPING, Grouping::Blocks) } {
                self.in_order(block.clone())
            } else {
                self.in_lanes(block.clone())
            };
            self.closure.results().add(slot, total);
            if reached < block.end {
                let _alone = self.pieces.vector.lock_replays();
                self.closure.run(reached..block.end, slot);
            }
        }
    }

    /// Gives the block's total, and how far the code got.
    ///
    /// # Safety
    /// No other thread may run the block.
    unsafe fn in_order(&self, block: Range<u64>) -> (A, u64) {
        let mut total = R::identity();
        let address = &raw mut total;
        let field = |later| R::field(address, later);
        // SAFETY: the block is ours to run, and the total is on this thread's stack.
        let reached =
            unsafe { self.pieces.vector.run(block, Call::plain(Totals::Running(&field))) };
        (total, reached)
    }

    /// Like [`Self::in_order`], with the same demand on its caller.
    unsafe fn in_lanes(&self, block: Range<u64>) -> (A, u64) {
        let (mut lanes, mut used) = (R::lanes(), LaneUse::new(block.end - block.start));
        let (address, row) = (&raw mut lanes, self.row.filter(|_| R::GROUPING == Grouping::Lanes));
        // SAFETY: the block is ours to run, and the lanes are on this thread's stack.
        let reached =
            unsafe { self.pieces.sweep(block, row, &mut used, &|it| R::address(address, it)) };
        (used.fold::<A, R>(&mut lanes), reached)
    }
}

impl<A: Copy + Send, R: Reducer<A>> Work for VectorWork<'_, A, R> {
    fn reserve(&mut self, partials: usize) {
        self.closure.reserve(partials);
    }

    fn group(&self) -> u64 {
        self.pieces.vector.group().unwrap_or(LIKELY_GROUP)
    }

    unsafe fn run(&self, iterations: Range<u64>, slot: usize) {
        // SAFETY: our caller guarantees that no other thread uses the slots, which the pieces share
        // out as one call would.
        self.pieces.run(iterations, slot, &|way, piece, slot| unsafe {
            match way {
                Way::Closure => self.closure.run(piece, slot),
                Way::Vector => self.run_block(piece, slot),
            }
        });
    }
}

/// Runs iterations with their first slot. The vector code gets one block at a time, if that matters.
type Runner<'a> = dyn Fn(Way, Range<u64>, usize) + 'a;

impl Pieces<'_> {
    fn run(&self, Range { mut start, end }: Range<u64>, first_slot: usize, runner: &Runner<'_>) {
        let origin = start;
        while start < end {
            let turn = self.next(end - start);
            let is_cut = turn.way == Way::Vector && !self.vector.may_join_blocks();
            let step = self.block.filter(|_| is_cut).unwrap_or(u64::MAX);
            let stop = start + turn.length;
            while start < stop {
                let earlier = self
                    .block
                    .filter(|_| first_slot > 0)
                    .map_or(0, |block| (start - origin) / block);
                let last = start.saturating_add(step).min(stop);
                runner(turn.way, start..last, first_slot + earlier as usize);
                start = last;
            }
            self.finish(turn);
        }
    }

    /// Runs a block row by row, and gives how far it got.
    ///
    /// # Safety
    /// No other thread may run the block or use the lanes.
    unsafe fn sweep(
        &self,
        block: Range<u64>,
        row: Option<u64>,
        used: &mut LaneUse,
        lanes: &dyn Fn(usize) -> *mut u8,
    ) -> u64 {
        let mut start = block.start;
        while start < block.end {
            let end = row.map_or(block.end, |row| block.end.min(start - start % row + row));
            let rest = used.rest_of_row((end - start) % LANES as u64, row.is_some());
            // A rest that starts at lane 0 follows on from the lanes before it.
            let middle = if rest.start == 0 { end } else { end - rest.len() as u64 };
            for (part, first_lane) in [(start..middle, 0), (middle..end, rest.start)] {
                let call = Call::plain(Totals::Lanes(first_lane, lanes));
                // SAFETY: our caller guarantees that the block and the lanes are this thread's.
                let reached = unsafe { self.vector.run(part.clone(), call) };
                if reached < part.end {
                    return reached;
                }
            }
            start = end;
        }
        block.end
    }
}
