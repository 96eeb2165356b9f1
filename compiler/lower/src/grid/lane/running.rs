//! A block's running total, which a group's lanes update in the order of their iterations.
//!
//! A sum of integers is one atomic. For any other operator, all lanes first try their terms on the
//! total together, which mostly settles a search for the best. From the first lane that changes it,
//! the lanes join a queue. The loop over that queue is the same in all lanes, and so is scalar code.

use super::product;
use super::scratch::Scratch;
use crate::code::{Flow, Register, RegisterList, Scalars};
use crate::grid::{ThreadShare, TotalKind};
use crate::language::Frame;
use crate::memory::{AtomicOp, MemoryPlace, MemoryRegion, Place, Value};
use crate::number::{Combine, Scalar, U32, U64};
use crate::{BufferRole, Cause, Combiner};
use omp_ir::Capabilities;

// The rows of the scratch memory. The queue's operands and results follow.
const CHANGES: usize = 0;
const QUEUED: usize = 1;
/// A checked product has a tally here in place of a total.
pub const TALLY: usize = 2;
const OPERANDS: usize = 3;
/// The word at `QUEUED` has the queue's length in this many low bits, and its first lane above.
const LENGTH_BITS: i64 = 16;

pub struct RunningTotal<'f, 'a> {
    frame: &'f Frame<'a>,
    number: usize,
    share: &'f ThreadShare<'a>,
    pub place: Place<'a>,
}

impl<'f, 'a> RunningTotal<'f, 'a> {
    pub fn new(frame: &'f Frame<'a>, number: usize, share: &'f ThreadShare<'a>) -> Flow<Self> {
        if share.combiner != Combiner::User && TotalKind::of(&share.ty) != TotalKind::Primitive {
            return Err(
                Cause::NoLanes("a total of several numbers that keeps its terms in order").into()
            );
        }
        let kernel = &frame.kernel;
        let buffer = kernel.inputs.buffer(BufferRole::Running(number), "total", true);
        let ty = kernel.request.reductions[number].ty.clone();
        let place = Place::Memory(MemoryPlace::start(frame.code, MemoryRegion::Buffer(buffer), ty));
        Ok(Self { frame, number, share, place })
    }

    /// Applies the iteration's updates, and gives the total before them. `contribution` is their
    /// result from the identity, which serves only if the operator is exact.
    pub fn advance(&self, contribution: Scalars<'a>) -> Flow<Scalars<'a>> {
        if !self.share.is_exact() || self.share.is_checked {
            return self.in_turn(&self.share.lane_updates.terms());
        }
        if self.share.combiner == Combiner::Sum && contribution[0].width() >= 32 {
            let add = AtomicOp::Add(contribution[0]);
            return Ok(vec![self.place.atomically(add, &Capabilities::FULL)?]);
        }
        self.in_turn(&[vec![self.frame.code.bool(true)], contribution].concat())
    }

    /// `terms` has a flag for each term, which says whether it counts, and then the term's leaves.
    fn in_turn(&self, terms: &[Scalar<'a>]) -> Flow<Scalars<'a>> {
        let (code, leaves) = (self.frame.code, self.share.identity.len());
        let rows = OPERANDS + terms.len() + leaves.max(product::WORDS);
        let scratch = Scratch::new(self.frame, self.number, rows);
        let old = self.load(&scratch)?;
        let (tried, changes) = (RegisterList::holding(&old), Register::holding(code.bool(true)));
        let attempt = || {
            self.apply(&tried, terms)?;
            let pairs = old.iter().zip(tried.get());
            changes.set(pairs.fold(code.bool(false), |any, (&a, b)| any | differ(a, b)));
            Ok(())
        };
        self.frame.kernel.reports.catch(attempt, || Ok(()))?;

        let (before, first, zero) =
            (RegisterList::holding(&old), code.usize(0), code.constant(U32, 0));
        scratch.write(CHANGES, first, zero)?;
        let earlier = scratch.add_in_order(CHANGES, changes.get().cast(U32))?;
        code.when(changes.get() | earlier.differs(0), || {
            before.update(|old| self.queue(&scratch, old, terms, earlier.equals(0)))
        })?;
        Ok(before.get())
    }

    /// The queued lanes are neighbours, unless one between them has panicked. What the later ones
    /// then get doesn't matter.
    fn queue(
        &self,
        scratch: &Scratch<'a>,
        old: Scalars<'a>,
        terms: &[Scalar<'a>],
        is_first: Scalar<'a>,
    ) -> Flow<Scalars<'a>> {
        let (code, reports) = (self.frame.code, self.frame.kernel.reports);
        let (first, results) = (code.usize(0), OPERANDS + terms.len());
        let write = |row, lane, values: &[Scalar<'a>]| {
            (row..).zip(values).try_for_each(|(row, &value)| scratch.write(row, lane, value))
        };
        let read = |row, lane, like: &[Scalar<'a>]| -> Scalars<'a> {
            (row..).zip(like).map(|(row, like)| scratch.read(row, lane, like.ty)).collect()
        };
        write(OPERANDS, scratch.lane, terms)?;
        scratch.write(QUEUED, first, code.constant(U32, 0))?;
        let entry = is_first.select(scratch.lane.cast(U32) << LENGTH_BITS, 0) + 1;
        let length_of = |queued: Scalar<'a>| queued & ((1 << LENGTH_BITS) - 1);
        let own = length_of(scratch.add_in_order(QUEUED, entry)?);

        let (total, queued) = (RegisterList::holding(&old), scratch.read(QUEUED, first, U32));
        let (head, length) = (queued >> LENGTH_BITS, length_of(queued));
        let failed = Register::holding(length.greatest());
        code.labelled(|stop| {
            code.count(length.like(0), length, |position| {
                let (lane, so_far) = (super::lane_of(head + position), total.get());
                if self.share.scanned {
                    write(results, lane, &so_far)?;
                }
                let apply = || self.apply(&total, &read(OPERANDS, lane, terms));
                reports.catch(apply, || {
                    total.set(&so_far);
                    failed.set(position);
                    code.leave(stop)
                })
            })
        })?;
        self.store(scratch, total.get())?;
        if self.share.combiner == Combiner::User {
            // The lane whose terms have panicked does so again, and those after it don't matter.
            code.when(own.at_least(failed.get()), || {
                code.when(own.equals(failed.get()), || self.apply(&total, terms))?;
                reports.resume()
            })?;
        }
        Ok(read(results, scratch.lane, &old))
    }

    fn load(&self, scratch: &Scratch<'a>) -> Flow<Scalars<'a>> {
        if !self.share.is_checked {
            return self.place.load()?.leaves();
        }
        Ok((0..product::WORDS)
            .map(|it| scratch.read(TALLY, self.frame.code.usize(it), U64))
            .collect())
    }

    fn store(&self, scratch: &Scratch<'a>, leaves: Scalars<'a>) -> Flow<()> {
        if !self.share.is_checked {
            let ty = &self.frame.kernel.request.reductions[self.number].ty;
            return self.place.store(Value::from_leaves(ty, leaves)?);
        }
        (0..).zip(leaves).try_for_each(|(it, word)| scratch.write(TALLY, word.code.usize(it), word))
    }

    fn apply(&self, total: &RegisterList<'a>, terms: &[Scalar<'a>]) -> Flow<()> {
        terms.chunks(1 + self.share.identity.len()).try_for_each(|term| {
            let combine = |total| match self.share.combiner {
                Combiner::User => {
                    self.frame.combine_as_declared(self.number, total, term[1..].into())
                }
                _ if self.share.is_checked => product::multiply(total, term[1]),
                combiner => Ok(combiner.apply_to_leaves(total, term[1..].into())),
            };
            self.frame.code.when(term[0], || total.update(combine))
        })
    }
}

/// Whether two numbers have different bits.
pub fn differ<'a>(a: Scalar<'a>, b: Scalar<'a>) -> Scalar<'a> {
    if a.is_float() { a.bits().differs(b.bits()) } else { a.differs(b) }
}
