//! One block of a scan or an array reduction, in which the closure and the vector code take turns
//! on the same running totals.

use super::contest::{Extent, Way};
use super::pieces::{NextPiece, Pieces};
use super::{Call, Totals, VectorLoop};
use crate::Reducer;
use std::ops::Range;
use std::sync::RwLockWriteGuard;

/// Runs the vector code's pieces of a block, and hands out the closure's.
pub(crate) struct Relay<'a> {
    pieces: Option<Pieces<'a>>,
    rest: Range<u64>,
    copy: usize,
    /// The piece that the closure is running.
    handed_out: Option<NextPiece>,
    /// Held while the closure runs what the vector code has stopped short of.
    replay: Option<RwLockWriteGuard<'a, ()>>,
}

impl<'a> Relay<'a> {
    /// A relay for one pass of a launch, which has no block yet.
    #[inline]
    pub fn new(
        vector: Option<&'a dyn VectorLoop>,
        (iterations, threads): (u64, usize),
        is_first_pass: bool,
    ) -> Self {
        let extent = Extent { iterations, threads };
        let pieces = vector.map(|vector| Pieces { vector, extent, block: None, is_first_pass });
        Self { pieces, rest: 0..0, copy: 0, handed_out: None, replay: None }
    }

    /// Counts a launch that the vector code takes part in.
    pub fn begin(vector: &dyn VectorLoop, iterations: u64) {
        vector.contest().begin(iterations);
        vector.first_pass_contest().begin(iterations);
    }

    /// The relay for a block of this pass, which updates that copy of the reduced arrays.
    #[inline]
    pub fn of_block(&self, block: Range<u64>, copy: usize) -> Self {
        Self { pieces: self.pieces, rest: block, copy, handed_out: None, replay: None }
    }

    /// The next iterations for the closure, which must have run the last ones on `totals`.
    ///
    /// # Safety
    /// No other thread may run the block or use its copy of the reduced arrays.
    #[inline]
    pub unsafe fn next<A, R: Reducer<A>>(&mut self, totals: &mut A) -> Option<Range<u64>> {
        let Some(pieces) = self.pieces else {
            return Some(std::mem::take(&mut self.rest)).filter(|rest| !rest.is_empty());
        };
        let totals = &raw mut *totals;
        // SAFETY: the totals are borrowed, and our caller guarantees the rest.
        unsafe { self.run_vector_pieces(pieces, Totals::Running(&|it| R::field(totals, it))) }
    }

    /// # Safety
    /// As for [`Self::next`], and no other thread may use the totals.
    unsafe fn run_vector_pieces(
        &mut self,
        pieces: Pieces<'a>,
        totals: Totals<'_>,
    ) -> Option<Range<u64>> {
        self.replay = None;
        if let Some(turn) = self.handed_out.take() {
            pieces.finish(turn);
        }
        let call = Call { totals, copy: self.copy, is_first_pass: pieces.is_first_pass };
        while !self.rest.is_empty() {
            let turn = pieces.next(self.rest.end - self.rest.start);
            let piece = self.rest.start..self.rest.start + turn.length;
            self.rest.start = piece.end;
            if turn.way == Way::Closure {
                self.handed_out = Some(turn);
                return Some(piece);
            }
            // SAFETY: our caller guarantees that the block, the totals and the copy are ours.
            let reached = unsafe { pieces.vector.run(piece.clone(), call) };
            if reached < piece.end {
                self.replay = Some(pieces.vector.lock_replays());
                return Some(reached..piece.end);
            }
            pieces.finish(turn);
        }
        None
    }
}
