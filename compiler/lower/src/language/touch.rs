//! What happens where a loop's body reaches into an array that the loop writes: the access takes
//! its claims, or is marked for the race check.

use super::Frame;
use crate::BufferRole;
use crate::claims::{READ, SCOUTED, SHARED, STATE_BITS, WRITTEN};
use crate::code::{Flow, Mark, MemoryId, Register};
use crate::lowered::Argument;
use crate::memory::{MemoryRegion, Place};
use crate::message::MessageSite;
use crate::number::{Scalar, U32, U64};
use omp_front::Type;
use omp_ir::{Address, Atomic, Cell, Op};
use omp_plan::AccessKind;
use omp_syntax::{Touch, TouchKind};

impl<'a> Frame<'a> {
    pub(super) fn touch(&self, place: &Place<'a>, touch: &Touch) -> Flow<()> {
        let captured = &self.kernel.request.captures[touch.capture as usize];
        let part =
            touch.fields.iter().try_fold(place.clone(), |it, name| self.field(&it, name).ok());
        let (first, len) = match part.as_ref().unwrap_or(place) {
            Place::Memory(memory) => (memory, None),
            Place::Slice(first, len) => (first, Some(*len)),
            _ => return Ok(()),
        };
        let (MemoryRegion::Buffer(buffer), size @ 1..) = (&first.region, first.ty.bytes()) else {
            return Ok(());
        };
        let is_claimed = matches!(touch.kind, TouchKind::ClaimedRead | TouchKind::ClaimedWrite);
        let kind = match touch.kind {
            // The closure never runs in parallel on a held struct, so its borrows don't matter.
            _ if captured.is_held() || self.kernel.ignores_borrows => return Ok(()),
            _ if is_claimed && !self.kernel.is_race_check => {
                let (start, writes) = (
                    first.offset.divided_by(first.offset.like(size as i64)).0,
                    touch.kind == TouchKind::ClaimedWrite,
                );
                return match self.kernel.inputs.array_number(&first.region) {
                    Some(array) if !self.kernel.reports.is_muted() => {
                        self.claim_all((array, captured.name), start, len, writes)
                    }
                    _ => Ok(()),
                };
            }
            _ if !self.kernel.is_race_check => return Ok(()),
            TouchKind::Write => AccessKind::Write,
            TouchKind::Atomic => AccessKind::Atomic,
            TouchKind::Read | TouchKind::ClaimedRead | TouchKind::ClaimedWrite => AccessKind::Read,
        };
        let any = len.and_then(|len| {
            Some(first.indexed(self.code.mark(Mark::Counter, &[len.like(0), len])?, len, false))
        });
        // An `ndarray` is also reached through views, which are no touches.
        let has_views = matches!(captured.ty, Type::Record(_)) && !is_claimed;
        let memory =
            if has_views { MemoryId::Buffer(*buffer) } else { MemoryId::Borrowed(*buffer) };
        let access = Mark::Access { memory, size, kind };
        self.code.mark(access, &[any.as_ref().unwrap_or(first).offset]);
        Ok(())
    }

    /// Takes the claims on `len` elements of an array, or on one, unless the host has scouted them.
    fn claim_all(
        &self,
        (array, name): (usize, &'static str),
        start: Scalar<'a>,
        len: Option<Scalar<'a>>,
        writes: bool,
    ) -> Flow<()> {
        let base = self.load_claim(self.claim_cell(array, self.code.usize(0)));
        let claim = |element| self.claim((array, name), base, element, writes);
        self.code.when(base.differs(i64::from(SCOUTED)), || match len {
            Some(len) => self.code.count(start, start + len, claim),
            None => claim(start),
        })
    }

    fn claim_cell(&self, array: usize, position: Scalar<'a>) -> Address {
        let buffer = self.kernel.inputs.buffer(BufferRole::Claims(array), "claims", true);
        Address::Buffer { buffer, offset: (position * 4).id, cell: Cell::I32 }
    }

    /// A device's claims start as zeros, and it may not read them without an atomic.
    fn load_claim(&self, cell: Address) -> Scalar<'a> {
        match self.kernel.request.is_for_lanes() {
            true => self.code.op(U32, Op::Load(cell)),
            false => self.code.constant(U32, 0),
        }
    }

    /// Takes the claim on an element of an array, or panics.
    fn claim(
        &self,
        (array, name): (usize, &'static str),
        base: Scalar<'a>,
        element: Scalar<'a>,
        writes: bool,
    ) -> Flow<()> {
        let (code, kernel) = (self.code, &self.kernel);
        let cell = |position| self.claim_cell(array, position);
        let (address, spare) = (cell(element + 1), || {
            cell(kernel.inputs.argument(Argument::Length(array)) + element + 1)
        });
        let iteration = kernel.reports.iteration.get().cast(U32);
        let (me, bits) = (base + iteration + 1, i64::from(STATE_BITS));
        let (mine, owner) =
            (|state: u32| me << bits | i64::from(state), |claim: Scalar<'a>| claim >> bits);
        let has_state =
            |claim: Scalar<'a>, state: u32| (claim & ((1 << bits) - 1)).equals(i64::from(state));

        let seen = Register::holding(self.load_claim(address));
        let replace = |new: Scalar<'a>| {
            let expected = seen.get();
            let found = code.op_once(
                U32,
                Op::CompareExchange { address, expected: expected.id, new: new.id },
            )?;
            seen.set(found.equals(expected).select(new, found));
            Ok(())
        };
        code.when(owner(seen.get()).at_most(base), || {
            replace(mine(if writes { WRITTEN } else { READ }))
        })?;
        let is_conflict = if writes {
            code.when(seen.get().equals(mine(READ)), || replace(mine(WRITTEN)))?;
            seen.get().differs(mine(WRITTEN))
        } else {
            let is_others = |state| has_state(seen.get(), state) & owner(seen.get()).differs(me);
            code.when(is_others(READ), || {
                code.op_once(U32, Op::Atomic(Atomic::Exchange, spare(), seen.get().id))?;
                replace(mine(SHARED))
            })?;
            is_others(WRITTEN)
        };
        code.when(is_conflict, || {
            let first_reader = code.op_once(U32, Op::Atomic(Atomic::Or, spare(), me.like(0).id))?;
            let other =
                owner(owner(seen.get()).equals(me).select(first_reader, seen.get())) - base - 1;
            let site = MessageSite::Conflict {
                array: name,
                raise: self.callable.description.raise,
                line: self.line.get(),
            };
            kernel.reports.fail(site, &[element, iteration.cast(U64), other.cast(U64)])
        })
    }
}
