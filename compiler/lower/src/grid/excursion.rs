//! Whether a sum or a product of integers can overflow, in a build that checks for it.
//!
//! A thread's share may leave the type's range while the total doesn't, and the reverse. So shares
//! wrap, and the threads add up the sizes of their terms. If the total has room for all the rises
//! and for all the falls, no order overflows. Otherwise the loop is run again, in order.

use crate::Combiner;
use crate::code::{Code, Flow, Leaves, Registers};
use crate::number::{IntegerOp, Scalar, U64};
use omp_ir::Query;
use omp_syntax::Operator;

/// The words that stand for one: the rise, the fall, and the least room that was seen for each.
pub const WORDS: usize = 4;

/// How far terms move a total up and down. For a product, the rise is a factor. Both saturate.
#[derive(Clone, Copy)]
pub struct Movement<'a> {
    rise: Scalar<'a>,
    fall: Scalar<'a>,
}

/// What one thread has seen of one total, or of all the elements of an array.
pub struct Excursion<'a> {
    code: &'a Code,
    is_product: bool,
    words: Registers<'a>,
    /// The movement of the latest update.
    latest: Registers<'a>,
}

impl<'a> Excursion<'a> {
    pub fn new(code: &'a Code, combiner: Combiner) -> Self {
        let is_product = combiner == Combiner::Product;
        let words = [is_product.into(), 0, u64::MAX, u64::MAX].map(|it| code.constant(U64, it));
        let (words, latest) = (Registers::holding(&words), Registers::holding(&words[..2]));
        Self { code, is_product, words, latest }
    }

    fn still(&self) -> Movement<'a> {
        let [rise, fall] = [self.is_product.into(), 0].map(|it| self.code.constant(U64, it));
        Movement { rise, fall }
    }

    fn joined(&self, a: Movement<'a>, b: Movement<'a>) -> Flow<Movement<'a>> {
        let saturating = |op: IntegerOp, a: Scalar<'a>, b| {
            op.overflowing(a, b).map(|it| it.overflows.select(a.greatest(), it.wrapped))
        };
        let op = if self.is_product { IntegerOp::Mul } else { IntegerOp::Add };
        let rise = saturating(op, a.rise, b.rise)?;
        Ok(Movement { rise, fall: saturating(IntegerOp::Add, a.fall, b.fall)? })
    }

    /// Notes the terms of one update.
    pub fn note(&self, terms: &[(Operator, Scalar<'a>)]) -> Flow<()> {
        let (code, still) = (self.code, self.still());
        let update = terms.iter().try_fold(still, |so_far, &(operator, term)| {
            let (size, zero) = (magnitude(term), still.fall);
            let falls = term.below(0) ^ code.bool(operator == Operator::Sub);
            let (rise, fall) = match self.is_product {
                true => (size.max(still.rise), zero),
                false => (falls.select(zero, size), falls.select(size, zero)),
            };
            self.joined(so_far, Movement { rise, fall })
        })?;
        self.latest.set(&[update.rise, update.fall]);
        let add = || {
            let unlimited = still.fall.greatest();
            let update = vec![update.rise, update.fall, unlimited, unlimited];
            self.words.update(|words| self.combine(words, update))
        };
        // What a team does in unison counts once.
        if code.is_in_unison() {
            code.when(code.query(Query::Thread).equals(0), add)
        } else {
            add()
        }
    }

    /// Notes a value that the total has had, and gives whether the latest update takes that value
    /// out of range.
    pub fn note_value(&self, value: Scalar<'a>) -> Scalar<'a> {
        let [wide, most, least] = [value, value.greatest(), value.least()].map(|it| it.cast(U64));
        let (above, below) = match self.is_product {
            true => (most.divided_by(magnitude(value).max(most.like(1))).0, most.greatest()),
            false => (most - wide, wide - least),
        };
        let (words, latest) = (self.words.get(), self.latest.get());
        self.words.set(&[words[0], words[1], words[2].min(above), words[3].min(below)]);
        exceeds(latest[0], above) | exceeds(latest[1], below)
    }

    pub fn words(&self) -> Leaves<'a> {
        self.words.get()
    }

    /// The words of two threads together.
    pub fn combine(&self, a: Leaves<'a>, b: Leaves<'a>) -> Flow<Leaves<'a>> {
        let movement = |words: &Leaves<'a>| Movement { rise: words[0], fall: words[1] };
        let Movement { rise, fall } = self.joined(movement(&a), movement(&b))?;
        Ok(vec![rise, fall, a[2].min(b[2]), a[3].min(b[3])])
    }

    /// Whether a total with these words, which are those of all its threads, may have overflowed.
    pub fn is_doubtful(words: &[Scalar<'a>]) -> Scalar<'a> {
        exceeds(words[0], words[2]) | exceeds(words[1], words[3])
    }
}

fn magnitude(integer: Scalar<'_>) -> Scalar<'_> {
    let wide = integer.cast(U64);
    integer.below(0).select(-wide, wide)
}

fn exceeds<'a>(distance: Scalar<'a>, room: Scalar<'a>) -> Scalar<'a> {
    distance.above(room) | distance.equals(distance.greatest())
}

/// What the host has to know in order to join the teams' words.
#[derive(Clone, Copy, Debug)]
pub struct Watched {
    pub is_product: bool,
    /// The update of an element is checked against the value that it meets. That is enough if all
    /// updates go the same way.
    pub is_array: bool,
}

impl Watched {
    /// As [`Excursion::is_doubtful`], for each team's words.
    pub fn is_doubtful<'w>(self, teams: impl Iterator<Item = &'w [u64]>) -> bool {
        let join = if self.is_product { u64::saturating_mul } else { u64::saturating_add };
        let still = [self.is_product.into(), 0, u64::MAX, u64::MAX];
        let [rise, fall, above, below] = teams.fold(still, |a, b| {
            [join(a[0], b[0]), a[1].saturating_add(b[1]), a[2].min(b[2]), a[3].min(b[3])]
        });
        let exceeds = |distance, room| distance > room || distance == u64::MAX;
        let is_settled = self.is_array && (rise == 0 || fall == 0);
        !is_settled && (exceeds(rise, above) || exceeds(fall, below))
    }
}
