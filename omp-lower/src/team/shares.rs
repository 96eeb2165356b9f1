//! The variables of an inner loop's `reduction` and `scan` clauses.
//!
//! Each thread has a share of one. The first thread's starts as the variable, and the others' as
//! the identity, so their total is right whether the threads share the loop or the first runs it.

use crate::code::{Flow, Leaves, Registers, Stop};
use crate::language::Frame;
use crate::memory::{Place, Value};
use omp_front::Type;
use omp_syntax::{Expr, Let, Pattern};

pub struct Share<'a> {
    place: Place<'a>,
    ty: Type,
    combine: Value<'a>,
    /// Whether several threads can each update a share.
    pub can_split: bool,
    /// Whether its operator may not commute.
    pub is_ordered: bool,
}

impl<'a> Frame<'a> {
    /// `let share = team_share(variable, identity, is_scanned, subtracts, is_ordered, combine)`.
    pub fn define_share(&self, binding: &Let, arguments: &[Expr]) -> Flow<()> {
        let (code, team) = (self.code, &self.kernel.team);
        let (
            &Pattern::Bind(local),
            [variable, identity, is_scanned, subtracts, is_ordered, combine],
        ) = (&binding.pattern, arguments)
        else {
            return Err(Stop::mismatch());
        };
        self.require_unison()?;
        let original = self.value(variable)?;
        let ty = original.plain_type().ok_or_else(Stop::mismatch)?;
        let (original, identity) = (original.leaves()?, self.value(identity)?.leaves()?);

        // One thread's part of a difference may be out of range while the whole is not.
        let may_overflow = self.checks_overflow() && original.iter().any(|leaf| !leaf.is_float());
        let can_split =
            self.known(is_scanned)? == 0 && !(may_overflow && self.known(subtracts)? != 0);
        let is_first = team.all().rank.equals(0);
        let start =
            original.into_iter().zip(identity).map(|(a, b)| is_first.select(a, b)).collect();
        code.in_unison(false, || self.define(local, Value::from_leaves(&ty, start)?))?;

        let (place, combine) = (self.local(local)?, self.value(combine)?);
        let is_ordered = self.known(is_ordered)? != 0;
        team.shares.borrow_mut().push(Share { place, ty, combine, can_split, is_ordered });
        Ok(())
    }

    /// Makes each thread's share the total of all.
    pub(super) fn total_up(&self, share: &Share<'a>) -> Flow<()> {
        let (team, ty) = (&self.kernel.team, &share.ty);
        let alarm = team.alarm()?;
        let combine = |earlier: Leaves<'a>, later: Leaves<'a>| {
            let result = Registers::holding(&earlier);
            let operands = vec![Value::from_leaves(ty, earlier)?, Value::from_leaves(ty, later)?];
            let run = || result.update(|_| self.apply(&share.combine, operands)?.leaves());
            team.watch(&alarm, || team.by_number().rank, || self.kernel.reports.muted(run))?;
            Ok(result.get())
        };
        let total = team.total(share.place.load()?.leaves()?, &combine)?;
        team.heed(&alarm)?;
        share.place.store(Value::from_leaves(ty, total)?)
    }
}
