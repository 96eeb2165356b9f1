//! The variables of an inner loop's `reduction` and `scan` clauses.
//!
//! Each thread has a share of one. The first thread's starts as the variable, and the others' as
//! the identity, so their total is right whether the threads share the loop or the first runs it.

use super::faults::Alarm;
use super::{Lanes, Order};
use crate::Combiner;
use crate::code::{Flow, Leaves, Registers, Stop};
use crate::grid::{Excursion, Name, Share, in_order};
use crate::language::Frame;
use crate::memory::{Place, Value};
use crate::number::Combine;
use crate::number::Scalar;
use omp_front::Type;
use omp_syntax::{Expr, Let, Pattern};
use std::rc::Rc;

pub struct InnerShare<'a> {
    place: Place<'a>,
    ty: Type,
    original: Leaves<'a>,
    identity: Leaves<'a>,
    combiner: Combiner,
    is_scanned: bool,
    /// The closure that calls the user's `combine`.
    combine: Value<'a>,
}

impl<'a> InnerShare<'a> {
    /// Whether each thread must have one run of the iterations.
    fn is_ordered(&self) -> bool {
        self.is_scanned || self.combiner == Combiner::User
    }

    fn store(&self, leaves: Leaves<'a>) -> Flow<()> {
        self.place.store(Value::from_leaves(&self.ty, leaves)?)
    }
}

type Iterate<'f, 'a> = &'f dyn Fn(Scalar<'a>) -> Flow<()>;

impl<'a> Frame<'a> {
    /// `let share = team_share(variable, identity, operator, is_scanned, combine)`.
    pub fn define_share(&self, binding: &Let, arguments: &[Expr]) -> Flow<()> {
        let (&Pattern::Bind(local), [variable, identity, operator, is_scanned, combine]) =
            (&binding.pattern, arguments)
        else {
            return Err(Stop::mismatch());
        };
        self.require_unison()?;
        let original = self.value(variable)?;
        let ty = original.plain_type().ok_or_else(Stop::mismatch)?;
        let (original, identity) = (original.leaves()?, self.value(identity)?.leaves()?);
        let start = Value::from_leaves(&ty, self.only_in_first(&original, &identity))?;
        self.code.in_unison(false, || self.define(local, start))?;

        let (place, combine) = (self.local(local)?, self.value(combine)?);
        let combiner = Combiner::ALL[self.known(operator)? as usize];
        let is_scanned = self.known(is_scanned)? != 0;
        let share = InnerShare { place, ty, original, identity, combiner, is_scanned, combine };
        self.kernel.team.shares.borrow_mut().push(share);
        Ok(())
    }

    fn only_in_first(&self, value: &Leaves<'a>, identity: &Leaves<'a>) -> Leaves<'a> {
        let is_first = self.kernel.team.all().rank.equals(0);
        value
            .iter()
            .zip(identity)
            .map(|(&value, &identity)| is_first.select(value, identity))
            .collect()
    }

    /// Has the threads share `count` iterations. `run` is given them, and must watch for panics.
    pub(super) fn share_iterations(
        &self,
        (inner, alarm): (&[InnerShare<'a>], &Alarm<'a>),
        count: Scalar<'a>,
        iterate: Iterate<'_, 'a>,
        run: impl FnOnce(Lanes<'a>, Order) -> Flow<()>,
    ) -> Flow<()> {
        let (kernel, team) = (&self.kernel, &self.kernel.team);
        let share = |it: &InnerShare<'a>| {
            let (name, operator) = (Name::Local(it.place.clone()), (it.combiner, it.is_scanned));
            Share::new(self.code, kernel.request, name, operator, it.identity.clone())
        };
        let shares = inner.iter().map(share).collect::<Flow<Vec<_>>>()?;
        let scanned: Vec<_> = inner.iter().zip(&shares).filter(|(it, _)| it.is_scanned).collect();
        let totals = kernel.accumulators.shares.with(&shares, || {
            let totals = self.start_scans(&scanned, alarm, count, iterate)?;
            match inner.iter().any(InnerShare::is_ordered) {
                true => run(team.all(), Order::Contiguous),
                false => run(team.by_number(), Order::Interleaved),
            }
            .map(|()| totals)
        })?;
        for ((inner, _), total) in scanned.iter().zip(totals) {
            inner.store(self.only_in_first(&total, &inner.identity))?;
        }
        for (inner, share) in inner.iter().zip(&shares) {
            let Some(excursion) = &share.excursion else { continue };
            excursion.note_value(inner.original[0]);
            let words = team.total(excursion.words(), &|a, b| excursion.combine(a, b))?;
            in_order::demand(kernel.reports, Excursion::is_doubtful(&words))?;
        }
        Ok(())
    }

    /// Gives each thread the running totals before its run of the iterations. Gives the last ones.
    fn start_scans(
        &self,
        scanned: &[(&InnerShare<'a>, &Rc<Share<'a>>)],
        alarm: &Alarm<'a>,
        count: Scalar<'a>,
        iterate: Iterate<'_, 'a>,
    ) -> Flow<Vec<Leaves<'a>>> {
        if scanned.is_empty() {
            return Ok(Vec::new());
        }
        let (team, shares): (_, Vec<_>) =
            (&self.kernel.team, scanned.iter().map(|it| it.1.clone()).collect());
        let sums: Vec<_> = scanned.iter().map(|(it, _)| Registers::holding(&it.identity)).collect();
        let add = |number| {
            let contributions = self.first_pass(&shares, || iterate(number))?;
            scanned.iter().zip(&sums).zip(contributions).try_for_each(|(((it, _), sum), later)| {
                sum.update(|earlier| self.combine_inner(it, alarm, earlier, later))
            })
        };
        self.code.in_unison(false, || team.all().share(count, Order::Contiguous, add))?;
        let start = |((inner, _), sum): (&(&InnerShare<'a>, _), &Registers<'a>)| {
            let combine = |a, b| self.combine_inner(inner, alarm, a, b);
            inner.store(team.prefix(sum.get(), inner.original.clone(), &combine)?)?;
            combine(inner.original.clone(), team.total(sum.get(), &combine)?)
        };
        let totals = scanned.iter().zip(&sums).map(start).collect();
        self.code.barrier();
        totals
    }

    /// The built-in operators wrap, since a share may be out of range while the total is not.
    fn combine_inner(
        &self,
        share: &InnerShare<'a>,
        alarm: &Alarm<'a>,
        earlier: Leaves<'a>,
        later: Leaves<'a>,
    ) -> Flow<Leaves<'a>> {
        if share.combiner != Combiner::User {
            return Ok(share.combiner.apply_to_leaves(earlier, later));
        }
        let (team, ty, result) = (&self.kernel.team, &share.ty, Registers::holding(&earlier));
        let operands = vec![Value::from_leaves(ty, earlier)?, Value::from_leaves(ty, later)?];
        let run = || result.update(|_| self.apply(&share.combine, operands)?.leaves());
        team.watch(alarm, || team.by_number().rank, || self.kernel.reports.muted(run))?;
        Ok(result.get())
    }

    /// Makes each thread's share the total of all.
    pub(super) fn total_up(&self, share: &InnerShare<'a>) -> Flow<()> {
        let (team, alarm) = (&self.kernel.team, &self.kernel.team.alarm()?);
        let combine = |a, b| self.combine_inner(share, alarm, a, b);
        let total = team.total(share.place.load()?.leaves()?, &combine)?;
        team.heed(alarm)?;
        share.store(total)
    }
}
