//! A launch that has both a closure and vector code, as the [`Work`] that threads run.

use super::VectorLoop;
use super::contest::{Extent, Judge, Piece, Way};
use crate::lanes::{LANES, LaneUse};
use crate::reduction::PartialResults;
use crate::threads::{Schedule, Work, clock};
use crate::{Grouping, Reducer, thread_num};
use std::ops::Range;

/// The iterations that threads take together while the code's own group isn't known.
const LIKELY_GROUP: u64 = 32;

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

/// What cuts a thread's iterations into pieces, and gives each a way.
struct Pieces<'a> {
    vector: &'a dyn VectorLoop,
    extent: Extent,
    block: Option<u64>,
}

impl<'a, A: Copy + Send, R: Reducer<A>> VectorWork<'a, A, R> {
    #[inline(never)]
    pub fn run(
        closure: &'a mut dyn ClosureWork<A, R>,
        vector: &'a dyn VectorLoop,
        counts: &[u64],
        schedule: Schedule<'_>,
    ) {
        let Schedule { iterations, block, threads, .. } = schedule;
        vector.contest().begin(iterations);
        let pieces = Pieces { vector, extent: Extent { iterations, threads }, block };
        schedule.run(&mut Self { closure, pieces, row: counts[1..].last().copied() });
    }

    /// Runs one block with the vector code, with the lanes that the closure would give it.
    ///
    /// # Safety
    /// No other thread may be using the slot.
    unsafe fn run_block(&self, block: Range<u64>, slot: usize) {
        let (mut lanes, mut used) = (R::lanes(), LaneUse::new(block.end - block.start));
        let (address, row) = (&raw mut lanes, self.row.filter(|_| R::GROUPING == Grouping::Lanes));
        // SAFETY: the block is ours to run, and the lanes are on this thread's stack.
        let reached = unsafe {
            self.pieces.sweep(block.clone(), row, &mut used, &|it| R::address(address, it))
        };
        // SAFETY: our caller guarantees that no other thread uses the slot.
        unsafe {
            self.closure.results().add(slot, used.fold::<A, R>(&mut lanes));
            if reached < block.end {
                self.closure.run(reached..block.end, slot);
            }
        }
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

/// Runs iterations with their first slot. The vector code gets one block at a time.
type Runner<'a> = dyn Fn(Way, Range<u64>, usize) + 'a;

impl Pieces<'_> {
    fn run(&self, Range { mut start, end }: Range<u64>, first_slot: usize, runner: &Runner<'_>) {
        let (contest, origin) = (self.vector.contest(), start);
        let run = |way, piece: Range<u64>| {
            let step = self.block.filter(|_| way == Way::Vector).unwrap_or(u64::MAX);
            let mut first = piece.start;
            while first < piece.end {
                let earlier = self
                    .block
                    .filter(|_| first_slot > 0)
                    .map_or(0, |block| (first - origin) / block);
                let last = first.saturating_add(step).min(piece.end);
                runner(way, first..last, first_slot + earlier as usize);
                first = last;
            }
        };
        if self.vector.is_required() {
            return run(Way::Vector, start..end);
        }
        while start < end {
            let group = self.vector.group();
            if let Some(winner) = contest.winner(group.is_some()) {
                return run(winner, start..end);
            }
            let next = (thread_num() == 0).then(|| contest.judge()).flatten().map(|it| it.next());
            let (way, length) = match next {
                _ if group.is_none() => (Way::Closure, None),
                Some(next) => next,
                None => (Judge::MEANWHILE, None),
            };
            let unit = self.block.or(group).unwrap_or(LIKELY_GROUP);
            let length = length
                .unwrap_or_else(|| contest.piece_length())
                .next_multiple_of(unit)
                .min(end - start);
            let began = clock::now();
            run(way, start..start + length);
            if next.is_some() {
                self.note(
                    Piece { way, iterations: length, time: clock::since(began) },
                    group.is_some(),
                );
            }
            start += length;
        }
    }

    fn note(&self, piece: Piece, is_ready: bool) {
        let contest = self.vector.contest();
        let Some(mut judge) = contest.judge() else { return };
        if !is_ready && contest.warm(&mut judge, piece) {
            drop(judge);
            self.vector.compile();
        } else if is_ready
            && let Some((winner, speedup)) = contest.score(&mut judge, piece, self.extent)
        {
            drop(judge);
            self.vector.announce(winner == Way::Vector, speedup);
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
                // SAFETY: our caller guarantees that the block and the lanes are this thread's.
                let reached = unsafe { self.vector.run(part.clone(), first_lane, lanes) };
                if reached < part.end {
                    return reached;
                }
            }
            start = end;
        }
        block.end
    }
}
