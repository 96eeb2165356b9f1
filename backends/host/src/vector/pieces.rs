//! Cuts a thread's iterations into pieces, gives each a way to run, and times them for the contest.

use super::contest::{Extent, Judge, Piece, Way};
use super::{Contest, VectorLoop};
use crate::thread_num;
use crate::threads::clock::{self, Ticks};

/// The iterations that threads take together while the code's own group isn't known.
pub(super) const LIKELY_GROUP: u64 = 32;

#[derive(Clone, Copy)]
pub(super) struct Pieces<'a> {
    pub vector: &'a dyn VectorLoop,
    pub extent: Extent,
    /// The size of the blocks that pieces are made of, if there are any.
    pub block: Option<u64>,
    pub is_first_pass: bool,
}

/// A piece that is about to run.
pub(super) struct NextPiece {
    pub way: Way,
    pub length: u64,
    /// When it began, if it is timed.
    began: Option<Ticks>,
    /// Whether there was vector code then.
    is_ready: bool,
}

impl Pieces<'_> {
    fn contest(&self) -> &Contest {
        if self.is_first_pass { self.vector.first_pass_contest() } else { self.vector.contest() }
    }

    /// The next piece, of at most `left` iterations.
    pub fn next(&self, left: u64) -> NextPiece {
        let (contest, group) = (self.contest(), self.vector.group());
        let is_ready = group.is_some();
        let required = self.vector.is_required().then_some(Way::Vector);
        if let Some(way) = required.or_else(|| contest.winner(is_ready)) {
            return NextPiece { way, length: left, began: None, is_ready };
        }
        let next = (thread_num() == 0).then(|| contest.judge()).flatten().map(|it| it.next());
        let (way, length) = match next {
            _ if !is_ready => (Way::Closure, None),
            Some(next) => next,
            None => (Judge::MEANWHILE, None),
        };
        let unit = self.block.or(group).unwrap_or(LIKELY_GROUP);
        let length =
            length.unwrap_or_else(|| contest.piece_length()).next_multiple_of(unit).min(left);
        NextPiece { way, length, began: next.map(|_| clock::now()), is_ready }
    }

    /// Notes that a piece has run.
    pub fn finish(&self, NextPiece { way, length, began, is_ready }: NextPiece) {
        let Some(began) = began else { return };
        let piece = Piece { way, iterations: length, time: clock::since(began) };
        let contest = self.contest();
        let Some(mut judge) = contest.judge() else { return };
        if !is_ready && contest.warm(&mut judge, piece) {
            drop(judge);
            self.vector.compile();
        } else if is_ready
            && let Some((winner, speedup)) = contest.score(&mut judge, piece, self.extent)
            && !self.is_first_pass
        {
            drop(judge);
            self.vector.announce(winner == Way::Vector, speedup);
        }
    }
}
