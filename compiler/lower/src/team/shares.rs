//! The variables of an inner loop's `reduction` and `scan` clauses.
//!
//! Each thread has a share of each variable. The first thread's share starts as the variable's
//! value, and the others as the identity. So their total is right whether the loop runs in parallel
//! or on the first thread alone.

use super::faults::FaultFlag;
use super::{IterationOrder, ThreadGroup};
use crate::code::{Flow, RegisterList, Scalars, Stop};
use crate::grid::{Excursion, ShareTarget, ThreadShare, TotalKind, differ, in_order};
use crate::language::Frame;
use crate::memory::{Place, Value};
use crate::{Cause, Combiner};
use std::cell::Cell;

use crate::number::Scalar;
use omp_front::Type;
use omp_syntax::{Expr, Let, Pattern};
use std::rc::Rc;

pub struct InnerShare<'a> {
    place: Place<'a>,
    ty: Type,
    original: Scalars<'a>,
    identity: Scalars<'a>,
    combiner: Combiner,
    is_scanned: bool,
    /// Present in the host's vector code.
    pub on_host: Option<HostOrder>,
    /// The closure that calls the user's `combine` or `+=`.
    combine: Value<'a>,
    /// For a sum of the program's own type, whether the threads may each take a part of it.
    may_be_joined: Cell<bool>,
}

/// How the host's closure takes a variable's terms. Its vector code must do the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HostOrder {
    /// It doesn't matter.
    Any,
    /// Each lane has its turn and starts from the identity. The variable's value comes in last.
    Spread,
    /// One after another, on the variable itself.
    Serial,
}

impl<'a> InnerShare<'a> {
    /// Whether the operands must keep their order, so that each thread needs a contiguous run of
    /// iterations.
    fn is_ordered(&self) -> bool {
        self.is_scanned || self.combiner == Combiner::User
    }

    fn store(&self, leaves: Scalars<'a>) -> Flow<()> {
        self.place.store(Value::from_leaves(&self.ty, leaves)?)
    }
}

type Iterate<'f, 'a> = &'f dyn Fn(Scalar<'a>) -> Flow<()>;

impl<'a> Frame<'a> {
    /// Lowers `let share = team_share(variable, identity, operator, is_scanned, is_spread, combine)`.
    pub fn define_share(&self, binding: &Let, arguments: &[Expr]) -> Flow<()> {
        let (&Pattern::Bind(local), [variable, identity, operator, is_scanned, is_spread, combine]) =
            (&binding.pattern, arguments)
        else {
            return Err(Stop::mismatch());
        };
        self.require_unison()?;
        let original = self.value(variable)?;
        let ty = original.plain_type().ok_or_else(Stop::mismatch)?;
        let (original, identity) = (original.leaves()?, self.value(identity)?.leaves()?);
        let combiner = Combiner::ALL[self.known(operator)? as usize];
        let (is_scanned, is_spread) = (self.known(is_scanned)? != 0, self.known(is_spread)? != 0);
        let rounds = identity.iter().any(|leaf| leaf.is_float());
        let may_overflow =
            matches!(combiner, Combiner::Sum | Combiner::Product) && self.checks_overflow();
        let on_host = self.kernel.request.is_for_lanes().then_some(match combiner {
            _ if rounds && is_spread => HostOrder::Spread,
            _ if rounds || is_scanned || may_overflow => HostOrder::Serial,
            Combiner::User => HostOrder::Serial,
            _ => HostOrder::Any,
        });
        let start = match on_host {
            Some(HostOrder::Spread) => identity.clone(),
            _ => self.only_in_first(&original, &identity),
        };
        let start = Value::from_leaves(&ty, start)?;
        self.code.in_unison(false, || self.define(local, start))?;

        let (place, combine) = (self.local(local)?, self.value(combine)?);
        let share = InnerShare {
            place,
            ty,
            original,
            identity,
            combiner,
            is_scanned,
            on_host,
            combine,
            may_be_joined: Cell::new(false),
        };
        if TotalKind::is_own_sum(combiner, &share.ty) {
            self.in_order_unless(!is_scanned, crate::SerialDependence::OwnSum)?;
        }
        self.kernel.team.shares.borrow_mut().push(share);
        Ok(())
    }

    /// Asks for a run in order if adding zeros changes the value that a sum of the program's own
    /// type starts from.
    fn confirm_identity(&self, share: &InnerShare<'a>) -> Flow<()> {
        let InnerShare { original, identity, .. } = share;
        if self.are_zeros(original) || self.kernel.request.is_in_order() {
            return Ok(());
        } else if self.kernel.request.is_for_lanes() {
            let construct = "an inner loop's sum of your own type that doesn't start from zero";
            return Err(Cause::NoLanes(construct).into());
        }
        let (team, reports) = (&self.kernel.team, self.kernel.reports);
        let fault_flag = &team.fault_flag()?;
        let sum = self.combine_inner(share, fault_flag, original.clone(), identity.clone())?;
        team.leave_if_faulted(fault_flag)?;
        let changes = original.iter().zip(sum).map(|(&before, after)| differ(before, after));
        self.kernel.accumulators.shares.checks_identity.set(true);
        in_order::demand(reports, changes.fold(self.code.bool(false), |any, it| any | it))
    }

    fn only_in_first(&self, value: &Scalars<'a>, identity: &Scalars<'a>) -> Scalars<'a> {
        let is_first = self.kernel.team.all().rank.equals(0);
        value
            .iter()
            .zip(identity)
            .map(|(&value, &identity)| is_first.select(value, identity))
            .collect()
    }

    /// Wraps a parallel inner loop of `count` iterations in its scans and overflow checks. `run`
    /// writes the loop itself, for the threads and the order that it is given, and must catch
    /// panics.
    pub(super) fn share_iterations(
        &self,
        (inner, fault_flag): (&[InnerShare<'a>], &FaultFlag<'a>),
        count: Scalar<'a>,
        iterate: Iterate<'_, 'a>,
        run: impl FnOnce(ThreadGroup<'a>, IterationOrder) -> Flow<()>,
    ) -> Flow<()> {
        let (kernel, team) = (&self.kernel, &self.kernel.team);
        let share = |it: &InnerShare<'a>| {
            let (name, operator) =
                (ShareTarget::Local(it.place.clone()), (it.combiner, it.is_scanned));
            ThreadShare::new(
                self.code,
                kernel.request,
                name,
                operator,
                (it.ty.clone(), it.identity.clone()),
            )
        };
        let shares = inner.iter().map(share).collect::<Flow<Vec<_>>>()?;
        let scanned: Vec<_> = inner.iter().zip(&shares).filter(|(it, _)| it.is_scanned).collect();
        let totals = kernel.accumulators.shares.with(&shares, || {
            let totals = self.start_scans(&scanned, fault_flag, count, iterate)?;
            match inner.iter().any(InnerShare::is_ordered) {
                true => run(team.all(), IterationOrder::Contiguous),
                false if kernel.request.is_for_lanes() => {
                    run(team.by_number(), IterationOrder::FullRoundsFirst)
                }
                false => run(team.by_number(), IterationOrder::Interleaved),
            }
            .map(|()| totals)
        })?;
        for ((inner, _), total) in scanned.iter().zip(totals) {
            inner.store(self.only_in_first(&total, &inner.identity))?;
        }
        for (inner, share) in inner.iter().zip(&shares) {
            inner.may_be_joined.set(share.addition.get().is_some());
            let Some(excursion) = &share.excursion else { continue };
            excursion.note_value(inner.original[0]);
            let words = team.total(excursion.words(), &|a, b| excursion.combine(a, b))?;
            in_order::demand(kernel.reports, Excursion::is_doubtful(&words))?;
        }
        Ok(())
    }

    /// The first pass of the loop's scans. Sets each thread's shares to the running totals before
    /// its run of iterations, and gives the grand totals.
    fn start_scans(
        &self,
        scanned: &[(&InnerShare<'a>, &Rc<ThreadShare<'a>>)],
        fault_flag: &FaultFlag<'a>,
        count: Scalar<'a>,
        iterate: Iterate<'_, 'a>,
    ) -> Flow<Vec<Scalars<'a>>> {
        if scanned.is_empty() {
            return Ok(Vec::new());
        }
        let (team, shares): (_, Vec<_>) =
            (&self.kernel.team, scanned.iter().map(|it| it.1.clone()).collect());
        let sums: Vec<_> =
            scanned.iter().map(|(it, _)| RegisterList::holding(&it.identity)).collect();
        let add = |number| {
            let contributions = self.first_pass(&shares, || iterate(number))?;
            scanned.iter().zip(&sums).zip(contributions).try_for_each(|(((it, _), sum), later)| {
                sum.update(|earlier| self.combine_inner(it, fault_flag, earlier, later))
            })
        };
        self.code.in_unison(false, || team.all().share(count, IterationOrder::Contiguous, add))?;
        let start = |((inner, _), sum): (&(&InnerShare<'a>, _), &RegisterList<'a>)| {
            let combine = |a, b| self.combine_inner(inner, fault_flag, a, b);
            inner.store(team.prefix(sum.get(), inner.original.clone(), &combine)?)?;
            combine(inner.original.clone(), team.total(sum.get(), &combine)?)
        };
        let totals = scanned.iter().zip(&sums).map(start).collect();
        self.code.barrier();
        totals
    }

    /// Combines two shares. The built-in operators wrap, since a share may be out of range while
    /// the total is not.
    fn combine_inner(
        &self,
        share: &InnerShare<'a>,
        fault_flag: &FaultFlag<'a>,
        earlier: Scalars<'a>,
        later: Scalars<'a>,
    ) -> Flow<Scalars<'a>> {
        if share.combiner != Combiner::User && TotalKind::of(&share.ty) != TotalKind::Own {
            return self.combine_built_in((share.combiner, &share.ty), earlier, later);
        }
        let (team, ty, result) = (&self.kernel.team, &share.ty, RegisterList::holding(&earlier));
        let operands = vec![Value::from_leaves(ty, earlier)?, Value::from_leaves(ty, later)?];
        let run = || result.update(|_| self.apply(&share.combine, operands)?.leaves());
        team.catch_per_thread(
            fault_flag,
            || team.by_number().rank,
            || self.kernel.reports.muted(run),
        )?;
        Ok(result.get())
    }

    /// Replaces each thread's share with the team's total.
    pub(super) fn total_up(&self, share: &InnerShare<'a>) -> Flow<()> {
        let (team, fault_flag) = (&self.kernel.team, &self.kernel.team.fault_flag()?);
        let combine = |a, b| self.combine_inner(share, fault_flag, a, b);
        let own = share.place.load()?.leaves()?;
        if TotalKind::is_own_sum(share.combiner, &share.ty) {
            match (share.may_be_joined.get(), share.on_host) {
                (true, _) => self.confirm_identity(share)?,
                (false, Some(HostOrder::Spread)) => {
                    return Err(
                        Cause::NoLanes("an inner loop's sum of your own type in order").into()
                    );
                }
                // The first thread has run the whole loop, and the others' zeros are no identity.
                (false, _) => return share.store(team.first_threads(&own)?),
            }
        }
        let total = match share.on_host {
            None => team.total(own, &combine)?,
            Some(HostOrder::Serial) => team.first_threads(&own)?,
            Some(HostOrder::Any) => team.fold_lanes(own, &combine)?,
            Some(HostOrder::Spread) => {
                combine(share.original.clone(), team.fold_lanes(own, &combine)?)?
            }
        };
        team.leave_if_faulted(fault_flag)?;
        share.store(total)
    }
}
