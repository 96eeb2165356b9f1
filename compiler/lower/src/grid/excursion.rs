//! Detects overflow of an integer sum or product that threads compute in parts, in a build with
//! overflow checks.
//!
//! A thread's share may overflow while the total doesn't, and the reverse. So shares wrap, and the
//! threads track the total's *excursion*: how far all positive terms raise it, and how far all
//! negative terms lower it. If the type has room for both, no order of the terms overflows.
//! Otherwise the loop is run again, in order.

use crate::Combiner;
use crate::code::{Code, Flow, RegisterList, Scalars};
use crate::number::{IntegerOp, Scalar, U64};
use omp_ir::Query;
use omp_syntax::Operator;

/// The words of an excursion: the rise, the fall, and the least headroom seen above and below.
pub const WORDS: usize = 4;

/// How far terms move a total up and down. For a product, the rise is a factor. Both saturate.
#[derive(Clone, Copy)]
pub struct Movement<'a> {
    rise: Scalar<'a>,
    fall: Scalar<'a>,
}

/// One thread's record of the excursion of one total, or of all the elements of a reduced array.
pub struct Excursion<'a> {
    code: &'a Code,
    is_product: bool,
    words: RegisterList<'a>,
    /// The movement of the latest update.
    latest: RegisterList<'a>,
}

impl<'a> Excursion<'a> {
    pub fn new(code: &'a Code, combiner: Combiner) -> Self {
        let is_product = combiner == Combiner::Product;
        let words = [is_product.into(), 0, u64::MAX, u64::MAX].map(|it| code.constant(U64, it));
        let (words, latest) = (RegisterList::holding(&words), RegisterList::holding(&words[..2]));
        Self { code, is_product, words, latest }
    }

    /// The movement of no terms.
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
        // Every thread of a team makes an update in unison, so only the leader counts it.
        if code.is_in_unison() {
            code.when(code.query(Query::Thread).equals(0), add)
        } else {
            add()
        }
    }

    /// Records the headroom around a value that the total has had. Gives whether the latest update
    /// would overflow from that value.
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

    pub fn words(&self) -> Scalars<'a> {
        self.words.get()
    }

    /// Merges the excursions of two threads.
    pub fn combine(&self, a: Scalars<'a>, b: Scalars<'a>) -> Flow<Scalars<'a>> {
        let movement = |words: &Scalars<'a>| Movement { rise: words[0], fall: words[1] };
        let Movement { rise, fall } = self.joined(movement(&a), movement(&b))?;
        Ok(vec![rise, fall, a[2].min(b[2]), a[3].min(b[3])])
    }

    /// Whether a total may have overflowed, given the merged `words` of all its threads.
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

/// A total whose excursion the host checks, by merging the teams' words.
#[derive(Clone, Copy, Debug)]
pub struct CheckedTotal {
    pub is_product: bool,
    /// Whether the total is a reduced array. Each atomic update of an element is checked against
    /// the value that it finds, which is enough if all terms have one sign.
    pub is_array: bool,
}

impl CheckedTotal {
    /// The host's version of [`Excursion::is_doubtful`], given the words of each team.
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
