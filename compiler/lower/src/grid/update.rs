//! Lowers the statements that update a reduction or scan variable. The macro leaves them as the
//! user wrote them, so they are recognized here by their target.

use super::{ShareTarget, ThreadShare, TotalKind, totals};
use crate::code::{Flow, Stop};
use crate::language::{CodeOrigin, Frame};
use crate::memory::{Place, Value};
use crate::number::Combine;
use crate::number::Scalar;
use crate::{Cause, Combiner, SerialDependence};
use omp_front::{Callee, Fact};
use omp_syntax::{Call, Expr, Operation, Operator};
use std::rc::Rc;

/// `target op= operand`, or `target = first op operand op ..`.
pub(super) struct ShareUpdate<'e> {
    target: &'e Expr,
    first: Option<&'e Expr>,
    pub steps: Vec<(UpdateStep<'e>, &'e Expr)>,
}

#[derive(Clone, Copy)]
pub(super) enum UpdateStep<'e> {
    Operation(&'e Operation),
    Method(&'e Call),
    ShortCircuit,
}

impl UpdateStep<'_> {
    pub fn subtracts(self) -> bool {
        matches!(self, Self::Operation(operation) if operation.operator == Operator::Sub)
    }
}

impl<'e> ShareUpdate<'e> {
    fn of(expr: &'e Expr) -> Option<Self> {
        let (target, mut first) = match expr {
            Expr::Assign(target, source) => (&**target, source.uncoerced()),
            Expr::Operation(it) if it.assigns => {
                let steps = vec![(UpdateStep::Operation(it), it.right.as_ref()?)];
                return Some(Self { target: &it.left, first: None, steps });
            }
            _ => return None,
        };
        let mut steps = Vec::new();
        loop {
            let (step, left, right) = match first {
                Expr::Operation(it) => (UpdateStep::Operation(it), &it.left, it.right.as_ref()?),
                Expr::Call(it) if let [left, right] = &it.arguments[..] => {
                    (UpdateStep::Method(it), left, right)
                }
                Expr::And(left, right) | Expr::Or(left, right) => {
                    (UpdateStep::ShortCircuit, &**left, &**right)
                }
                _ => return Some(Self { target, first: Some(first), steps }),
            };
            steps.insert(0, (step, right));
            first = left;
        }
    }
}

impl<'a> Frame<'a> {
    /// Counts a `loop` or a `while`, which may never end.
    pub fn note_open_loop(&self) {
        let shares = &self.kernel.accumulators.shares;
        if !shares.known.borrow().is_empty() && self.origin == CodeOrigin::User {
            shares.open_loops.update(|count| count + 1);
        }
    }

    /// Lowers `expr` if reductions or scans need it treated specially, and otherwise gives `None`.
    /// Every expression passes through here.
    pub fn accumulation(&self, expr: &Expr) -> Option<Flow<Value<'a>>> {
        let shares = &self.kernel.accumulators.shares;
        if shares.known.borrow().is_empty() {
            return None;
        }

        if shares.is_first_pass() && is_captured_element(expr) {
            return Some(self.place(expr).and_then(|place| self.self_checked(|| place.load())));
        }
        let update = ShareUpdate::of(expr)?;
        let share = self.share_at(update.target).filter(|_| self.runs_in_parts())?;
        let is_foreign = |&(step, _): &(UpdateStep<'_>, _)| match self.step_callee(step) {
            Callee::BuiltIn => false,
            Callee::Declared(describe) if matches!(share.target, ShareTarget::Array(_)) => {
                !describe().module.starts_with("omp_front::complex")
            }
            _ => true,
        };
        if share.is_own_sum()
            && let Err(stop) = self.note_own_addition(&share, &update)
        {
            return Some(Err(stop));
        }
        let is_of_std = share.combiner != Combiner::User
            && !matches!(
                TotalKind::of(&share.ty),
                TotalKind::Complex | TotalKind::Vector | TotalKind::Own
            );
        let skips = update.steps.iter().any(|(step, _)| matches!(step, UpdateStep::ShortCircuit));
        let done = if is_of_std && update.steps.iter().any(is_foreign) {
            Err(Cause::NeedsOrder(SerialDependence::Operator).into())
        } else if self.kernel.request.is_for_lanes() {
            self.update_in_lanes(&share, &update)
                .map(|is_done| is_done.then_some(()))
                .transpose()?
        } else if share.scanned {
            shares.is_first_pass().then(|| self.contribute(&share, &update))?
        } else {
            (skips || share.excursion.is_some()).then(|| self.update_share(&share, &update))?
        };
        if share.scanned && shares.is_first_pass() {
            let has_looped = shares.open_loops.get() > shares.loops_before_first_pass.get();
            shares.loops_in_first_pass.update(|loops| loops || has_looped);
        }
        Some(done.map(|()| Value::UNIT))
    }

    fn share_at(&self, target: &Expr) -> Option<Rc<ThreadShare<'a>>> {
        let mut root = target;
        while let Expr::Index(index) = root {
            root = &index.base;
        }
        let known = self.kernel.accumulators.shares.known.borrow();
        let is_named = |share: &&Rc<ThreadShare<'a>>| match (&share.target, root) {
            (&ShareTarget::Accumulator(own, _), &Expr::Accumulator(number)) => {
                own == number as usize
            }
            (&ShareTarget::Array(own), &Expr::Capture(number)) => own == number as usize,
            (ShareTarget::Local(Place::Local(own)), &Expr::Local(local)) => {
                matches!(self.local(local), Ok(Place::Local(storage)) if storage.is(own))
            }
            _ => false,
        };
        known.iter().rfind(is_named).cloned()
    }

    pub(super) fn step_callee(&self, step: UpdateStep<'_>) -> Callee {
        match step {
            UpdateStep::Operation(&Operation { overload: Some(slot), .. })
            | UpdateStep::Method(&Call { callee: slot, .. }) => self.callee(slot),
            _ => Callee::BuiltIn,
        }
    }

    /// Applies one step of an update to `total`, with wrapping. The step's operand is appended to
    /// `terms`, for the overflow check.
    fn step(
        &self,
        combiner: Combiner,
        (step, operand): (UpdateStep<'_>, &Expr),
        total: Scalar<'a>,
        terms: &mut Vec<(Operator, Scalar<'a>)>,
    ) -> Flow<Scalar<'a>> {
        let UpdateStep::ShortCircuit = step else {
            let term = self.scalar(operand)?;
            if let UpdateStep::Operation(operation) = step {
                terms.push((operation.operator, term));
            }
            return Ok(if step.subtracts() { total - term } else { combiner.apply(total, term) });
        };
        let operand = || self.skippable(|| self.scalar(operand));
        match combiner {
            Combiner::All | Combiner::BitAnd => self.code.and(total, operand),
            _ => self.code.or(total, operand),
        }
    }

    fn update_share(&self, share: &ThreadShare<'a>, update: &ShareUpdate<'_>) -> Flow<()> {
        // Rust finds the place of `op=` first, unless both operands are primitives.
        let not_primitive = |slot| matches!(self.fact(slot), Fact::PrimitiveOperands(false));
        let finds_place_first = matches!(update.steps[..], [(UpdateStep::Operation(it), _)]
            if it.assigns && it.primitive_operands.is_some_and(not_primitive));
        let find = || Flow::Ok(self.place(update.target)?.peeled());
        let (early, mut terms) = (finds_place_first.then(find).transpose()?, Vec::new());
        let first = update.first.map_or(Ok(share.identity[0]), |first| self.scalar(first))?;
        let steps = |total, &step| self.step(share.combiner, step, total, &mut terms);
        let mut total = update.steps.iter().try_fold(first, steps)?;
        let target = early.map_or_else(find, Ok)?;
        if update.first.is_none() {
            total = share.combiner.apply(target.load()?.scalar()?, total);
        }
        if let Some(excursion) = &share.excursion {
            self.kernel.accumulators.shares.watches_overflow.set(true);
            excursion.note(&terms)?;
        }
        target.store(total.into())
    }

    /// Lowers an update in a scan's first pass, where it changes the iteration's contribution and
    /// not the running total. All operands are evaluated first, since one may jump out of the
    /// iteration.
    pub(super) fn contribute(&self, share: &ThreadShare<'a>, update: &ShareUpdate<'_>) -> Flow<()> {
        let ThreadShare { combiner, ref ty, ref identity, ref contribution, .. } = *share;
        if let (Combiner::User, Some(&(UpdateStep::Method(call), _))) =
            (combiner, update.steps.first())
        {
            let operands = update.steps.iter().map(|(_, operand)| self.value(operand));
            let combine = self.declared(self.callee(call.callee), &call.name)?;
            let combine = combine.ok_or_else(Stop::mismatch)?;
            return operands.collect::<Flow<Vec<_>>>()?.into_iter().try_for_each(|operand| {
                contribution.update(|total| {
                    let total = Value::from_leaves(&self.ty(call.result), total)?;
                    self.enter(combine, CodeOrigin::User, &call.name)?
                        .run(vec![total, operand])?
                        .leaves()
                })
            });
        }
        let own = update.steps.iter().try_fold(identity.clone(), |total, &(step, operand)| {
            if let (TotalKind::Primitive, &[total]) = (TotalKind::of(ty), &total[..]) {
                return Ok(vec![self.step(combiner, (step, operand), total, &mut Vec::new())?]);
            }
            let mut term = self.value(operand)?.direct()?.leaves()?;
            // A single number goes to each part of a vector, and to the real part of a complex total.
            let rest = if TotalKind::of(ty) == TotalKind::Vector {
                term[0]
            } else {
                identity[identity.len() - 1]
            };
            term.resize(identity.len(), rest);
            if step.subtracts() {
                term = totals::negated(ty, term);
            }
            self.combine_built_in((combiner, ty), total, term)
        })?;
        contribution.update(|earlier| self.combine_built_in((combiner, ty), earlier, own))
    }
}

/// Whether `expr` is `captured[k]` or a field of that, whose bounds check depends on `k` alone.
fn is_captured_element(expr: &Expr) -> bool {
    match expr {
        Expr::Field(base, _) => is_captured_element(base),
        Expr::Index(index) => matches!(index.base, Expr::Capture(_)),
        _ => false,
    }
}
