//! Distributes a range of iterations over the threads of a team or a subgroup.

use crate::code::{Flow, Register};
use crate::number::Scalar;

/// A group of threads, as one of them sees it.
#[derive(Clone, Copy)]
pub struct ThreadGroup<'a> {
    /// This thread's number in the group.
    pub rank: Scalar<'a>,
    /// How many threads get work.
    pub width: Scalar<'a>,
    /// Whether the group also has idle threads, with ranks from `width` on.
    pub has_idlers: bool,
}

/// Which iterations a thread gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IterationOrder {
    /// Neighbouring threads get neighbouring iterations, so that their memory accesses coalesce.
    Interleaved,
    /// The same, with a copy of the body for the rounds in which all threads have work. Vector code
    /// needs no masks there.
    FullRoundsFirst,
    /// Each thread gets one contiguous run, and the runs are in the order of the ranks.
    Contiguous,
}

impl<'a> ThreadGroup<'a> {
    pub fn gets_work(self) -> Scalar<'a> {
        if self.has_idlers { self.rank.below(self.width) } else { self.rank.code.bool(true) }
    }

    /// Runs `body` on this thread's part of `0..count`, in ascending order.
    pub fn share(
        self,
        count: Scalar<'a>,
        order: IterationOrder,
        body: impl Fn(Scalar<'a>) -> Flow<()>,
    ) -> Flow<()> {
        let (code, rank, width) = (count.code, self.rank.cast(count.ty), self.width.cast(count.ty));
        if order == IterationOrder::Contiguous {
            let each = count.div_ceil(width);
            let start = (rank * each).min(count);
            return code.count(start, (start + each).min(count), body);
        }
        let base = Register::holding(count.like(0));
        if order == IterationOrder::FullRoundsFirst {
            let full = count - count.divided_by(width).1;
            code.repeat(|done| {
                code.when(full.at_most(base.get()), || code.leave(done))?;
                code.when(self.gets_work(), || body(base.get() + rank))?;
                base.set(base.get() + width);
                Ok(())
            })?;
            return code.when(self.gets_work() & (full + rank).below(count), || body(full + rank));
        }
        // A constant count gives every thread the same constant number of rounds, and one round
        // leaves no loop at all.
        code.repeat(|done| {
            let (number, next) = (base.get() + rank, base.get() + width);
            code.when(self.gets_work() & number.below(count), || body(number))?;
            code.when(count.at_most(width) | count.at_most(next), || code.leave(done))?;
            base.set(next);
            Ok(())
        })
    }
}
