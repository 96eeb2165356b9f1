//! Tells the caller of a fault. See [`Ending`](crate::Ending).

use super::Vectorizer;
use crate::frame;
use crate::ir::*;
use omp_ir::{Binary, Compare, Type};

impl Vectorizer<'_> {
    fn word_at(&mut self, position: usize) -> Access {
        Access::single(self.out.frame(8 * position), 8)
    }

    /// Starts the group over: in a slower version if there is one, and else in the caller.
    pub fn replay(&mut self) {
        if self.restart.is_none() {
            let (team, word) = (self.held(self.source.team), self.word_at(frame::REPLAY));
            let team = self.out.cast(team, Type::I64);
            self.out.store(word, team);
        }
        self.out.jump(self.restart.unwrap_or(self.exit));
    }

    /// Keeps the report of the lowest lane that is on, unless an earlier iteration has made one.
    pub fn report(&mut self, words: &[(u32, Value)]) {
        let done = self.out.open_block();
        let lane = (self.lanes > 1).then(|| {
            let bits = self.out.bits(self.mask());
            self.out.lowest_bit(bits)
        });
        let lowest = |this: &mut Self, value| {
            let vector = this.vector(value);
            let element = lane.map_or(vector, |lane| {
                let vector = this.spread(0, vector);
                this.element_of(vector, lane)
            });
            this.out.cast(element, Type::I64)
        };
        let (team, faulted) = (lowest(self, self.source.team), self.word_at(frame::FAULTED));
        let team = self.out.binary_with(Binary::Shl, team, frame::LANE_BITS.into());
        let rank = lane.map_or(team, |lane| self.out.or(team, lane));
        let earlier = self.out.load(Ty::scalar(Type::I64), faulted);
        let is_later = self.out.compare(Compare::LeU, earlier, rank);
        self.out.jump_if(is_later, done);
        self.out.store(faulted, rank);
        for &(offset, word) in words {
            let (word, to) =
                (lowest(self, word), self.word_at(self.frame.report.start + offset as usize / 8));
            self.out.store(to, word);
        }
        self.out.close_block();
        if lane.is_none() {
            self.out.jump(self.exit);
        }
    }

    /// Ends the call after a group in which a lane has reported a fault.
    pub fn stop_if_faulted(&mut self, body: &[Node]) {
        let mut reports = false;
        visit(body, &mut |node| reports |= matches!(node, Node::Report(_)));
        if reports {
            let word = self.word_at(frame::FAULTED);
            let faulted = self.out.load(Ty::scalar(Type::I64), word);
            let has_faulted = self.out.compare_with(Compare::Ne, faulted, frame::NO_TEAM);
            self.out.jump_if(has_faulted, self.exit);
        }
    }
}
