//! Rows whose starts are any formula of the one axis, as in `packed[i * (i + 1) / 2 + j]`.
//!
//! Such a formula is a counter without a limit, which no sweep can be told apart by. This test
//! evaluates it for each trip instead, and requires each trip's cells to lie past the last trip's.

use super::apart::{HUGE, SIGNED};
use super::form::{Fit, Polynomial, SymbolicForm};
use super::forms::{Forms, Precision};
use super::iteration::MarkedIteration;
use super::numbers::FormEvaluator;
use super::sweep::Sweep;
use crate::code::{Flow, Mark, Register};
use crate::number::{Scalar, U64};
use omp_ir::{Op, Value};

/// The most operations in a formula, and the most trips that are worth interpreting.
const MAX_OPERATIONS: usize = 200;
const MAX_TRIPS: i64 = 1 << 20;
/// A limit and a step that are both below this have a product that doesn't wrap.
const MAX_FACTOR: i64 = 1 << 28;

impl MarkedIteration<'_, '_> {
    /// Whether `value` is computed from the axis and invariants alone.
    fn is_formula(&self, value: Value, budget: &mut usize) -> bool {
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        match (self.mark(value), self.op(value)) {
            (Some((mark, _)), _) => matches!(mark, Mark::Axis(_)),
            (_, Op::Constant(_) | Op::Argument(_)) => true,
            (_, op) => {
                self.can_move(op)
                    && op.operands().all(|it| {
                        !self.kernel.type_of(it).is_float() && self.is_formula(it, budget)
                    })
            }
        }
    }
}

impl Forms<'_, '_> {
    pub(super) fn formula(&mut self, value: Value) -> Option<Vec<SymbolicForm>> {
        let is_wanted = self.precision == Precision::Formulas && self.axes == 1;
        (is_wanted && self.iteration.is_formula(value, &mut { MAX_OPERATIONS })).then(|| {
            self.formulas.push((self.axes + self.limits.len(), value));
            vec![self.counter(&SymbolicForm::constant(-1))]
        })
    }
}

impl<'a> FormEvaluator<'_, 'a> {
    fn formula(&self, value: Value, trip: Scalar<'a>) -> Scalar<'a> {
        match self.forms.iteration.op(value) {
            _ if self.forms.iteration.mark(value).is_some() => trip,
            Op::Constant(constant) => self.constant(constant.signed()),
            op => self.apply(op, op.operands().map(|it| self.formula(it, trip)).collect()),
        }
    }

    /// The value of `number` in a trip, if it depends on no inner counter.
    fn in_trip(&self, number: &Polynomial, trip: Scalar<'a>) -> Option<Scalar<'a>> {
        let (base, steps) = number.split();
        steps.iter().try_fold(self.value(&base), |sum, (&counter, step)| {
            let formula = self.forms.formulas.iter().find(|it| it.0 == counter);
            let count = if counter == 0 { trip } else { self.formula(formula?.1, trip) };
            Some(sum + self.value(step) * count)
        })
    }

    /// The cells of a sweep in one trip: whether there are any, where they start and where they
    /// end. It ends past [`HUGE`] if a number is too large.
    fn cells(&self, sweep: &Sweep, trip: Scalar<'a>) -> Option<[Scalar<'a>; 3]> {
        let start = self.value(&sweep.base)
            + self.value(&sweep.axes[0]) * trip
            + self.in_trip(&sweep.formulas, trip)?;
        let (has_any, length) = self.extent(&sweep.inner, sweep.size, trip)?;
        Some([
            has_any,
            start,
            start.cast(U64).min(start.cast(U64).like(HUGE)).cast(SIGNED) + length,
        ])
    }

    /// Whether counters with these steps and limits have any value in a trip, and how far they
    /// move, plus `size`. That is [`HUGE`] if a number is too large.
    fn extent(
        &self,
        inner: &[[Polynomial; 2]],
        size: i64,
        trip: Scalar<'a>,
    ) -> Option<(Scalar<'a>, Scalar<'a>)> {
        let (mut has_any, mut length) = (self.code.bool(true), self.constant(size));
        for [step, limit] in inner {
            let (limit, step) = (self.in_trip(limit, trip)?, self.value(step));
            let is_small = limit.cast(U64).at_most(MAX_FACTOR) & step.cast(U64).at_most(MAX_FACTOR);
            has_any = has_any & limit.differs(0);
            length = (length + is_small.select((limit - 1) * step, HUGE)).min(length.like(HUGE));
        }
        Some((has_any, length))
    }

    /// Whether an assumption holds in one trip, for all values of the inner counters.
    fn fits_in_trip(&self, Fit { number, range }: &Fit, trip: Scalar<'a>) -> Option<Scalar<'a>> {
        let (mut outer, mut inner) = (number.clone(), Vec::new());
        for (counter, step) in number.split().1 {
            if counter > 0 && self.forms.formulas.iter().all(|it| it.0 != counter) {
                outer = outer.substituted(counter, &Polynomial::default())?;
                inner.push([step, self.forms.limits[counter - 1].clone()]);
            }
        }
        let (low, (has_any, length)) = (self.in_trip(&outer, trip)?, self.extent(&inner, 0, trip)?);
        let is_within = low.at_least(*range.start())
            & low.at_most(HUGE)
            & length.below(HUGE)
            & (low + length).at_most(*range.end());
        Some(!has_any | is_within)
    }

    /// Whether each of `count` trips touches only cells past those of all earlier ones.
    pub(super) fn rows_ascend(&self, sweeps: &[Sweep], count: Scalar<'a>) -> Flow<Scalar<'a>> {
        let code = self.code;
        if self.forms.formulas.is_empty() {
            return Ok(code.bool(false));
        }
        let has_formula = |fit: &&Fit| {
            let counters = fit.number.split().1;
            self.forms.formulas.iter().any(|it| counters.contains_key(&it.0))
        };
        let (by_trip, fits): (Vec<_>, Vec<_>) =
            sweeps.iter().flat_map(|sweep| &sweep.fits).partition(has_formula);
        let is_followed =
            fits.iter().fold(count.at_most(MAX_TRIPS), |all, fit| all & self.fits(fit));
        let (verdict, taken) =
            (Register::holding(is_followed), Register::holding(self.constant(0)));
        code.count(count.like(0), is_followed.select(count, 0), |trip| {
            let earlier = taken.get();
            for fit in &by_trip {
                verdict.set(
                    verdict.get()
                        & self.fits_in_trip(fit, trip.cast(SIGNED)).unwrap_or(code.bool(false)),
                );
            }
            for sweep in sweeps {
                let Some([has_any, start, end]) = self.cells(sweep, trip.cast(SIGNED)) else {
                    verdict.set(code.bool(false));
                    break;
                };
                verdict.set(verdict.get() & (!has_any | start.at_least(earlier) & end.below(HUGE)));
                taken.set(has_any.select(end, 0).max(taken.get()));
            }
            Ok(())
        })?;
        Ok(verdict.get())
    }
}
