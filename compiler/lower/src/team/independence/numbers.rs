//! Evaluates an iteration's symbolic forms in the team's code, before the loop.

use super::apart::{Distance, HUGE, Motion, SIGNED, ScalarRange};
use super::division::Division;
use super::form::{Factor, Fit, Polynomial};
use super::forms::{AxisOrigin, Forms, Symbol};
use super::iteration::primitive_for;
use super::segments::OffsetArray;
use super::sweep::{InvariantGuard, Sweep};
use crate::code::Code;
use crate::number::{I32, Scalar, U32, U64};
use omp_ir::{Binary, Op, Type};

/// No loop gets through this many trips, so a step up to `HUGE / MAX_TRIPS` never wraps.
const MAX_TRIPS: i64 = 1 << 44;

pub struct FormEvaluator<'f, 'a> {
    pub code: &'a Code,
    pub forms: &'f Forms<'f, 'a>,
    symbols: Vec<Scalar<'a>>,
    /// The greatest value of each counter, or more than `HUGE` if that isn't known.
    lasts: Vec<Scalar<'a>>,
    /// For each axis, whether two iterations that agree on all later axes agree on it too.
    is_implied: Vec<Scalar<'a>>,
}

impl<'f, 'a> FormEvaluator<'f, 'a> {
    pub fn new(code: &'a Code, forms: &'f Forms<'f, 'a>, counts: &[Scalar<'a>]) -> Self {
        let last = |count: &Scalar<'a>| {
            (count.max(count.like(1)).min(count.like(MAX_TRIPS)) - 1).cast(SIGNED)
        };
        let lasts: Vec<_> = counts.iter().map(last).collect();
        let is_implied = lasts.iter().map(|last| last.equals(0)).collect();
        // Symbols and limits refer only to earlier ones, so they are evaluated in order.
        let mut numbers = Self { code, forms, symbols: Vec::new(), lasts, is_implied };
        for symbol in &forms.symbols {
            numbers.symbols.push(numbers.symbol(symbol));
        }
        for origin in &forms.origins {
            let last = match origin {
                AxisOrigin::Segments(load, _) => numbers.constant(load.most() as i64),
                AxisOrigin::Remainder(division) => numbers.divide_axis(division),
            };
            numbers.lasts.push(last);
            numbers.is_implied.push(last.equals(0));
        }
        for limit in &forms.limits {
            numbers.lasts.push(numbers.last_below(limit));
        }
        numbers
    }

    /// Makes an axis count quotients, and gives the greatest remainder.
    fn divide_axis(&mut self, Division { axis, start, divisor }: &Division) -> Scalar<'a> {
        let (divisor, last) = (self.divisor(divisor), self.lasts[*axis].cast(U64));
        let first = self.value(start).cast(U64).divided_by(divisor).1;
        self.lasts[*axis] = (first + last).divided_by(divisor).0.cast(SIGNED);
        self.is_implied[*axis] = last.below(divisor);
        (divisor - 1).cast(SIGNED)
    }

    /// A divisor that lets no sum wrap. A form that relies on it assumes that it is unchanged.
    fn divisor(&self, number: &Polynomial) -> Scalar<'a> {
        let divisor = self.value(number).cast(U64);
        divisor.max(divisor.like(1)).min(divisor.like(HUGE))
    }

    pub fn offset_arrays(&self) -> impl Iterator<Item = OffsetArray<'a>> {
        self.forms.origins.iter().filter_map(|origin| {
            let AxisOrigin::Segments(load, gap) = origin else { return None };
            let last = self.lasts[load.axis];
            // The trips may go down, but the integers are listed upwards.
            let Motion { span, is_bounded, .. } =
                self.motion(&load.step, [self.constant(0), last], true);
            let count = (last + 1).cast(U64);
            Some(OffsetArray {
                buffer: load.buffer,
                start: (self.value(&load.start) + span.low).cast(U64),
                step: is_bounded.select(self.value(&load.step).abs(), 0).cast(U64),
                gap: self.value(gap).cast(U64),
                width: load.width,
                count,
                most: load.most(),
            })
        })
    }

    pub fn constant(&self, number: i64) -> Scalar<'a> {
        self.code.constant(SIGNED, number.cast_unsigned())
    }

    /// Evaluates a polynomial that has no counters.
    pub fn value(&self, number: &Polynomial) -> Scalar<'a> {
        let times = |product: Scalar<'a>, factor: &Factor| match *factor {
            Factor::Symbol(symbol) => product * self.symbols[symbol],
            Factor::Counter(_) => unreachable!("the number is invariant"),
        };
        let terms =
            number.0.iter().map(|(factors, &it)| factors.iter().fold(self.constant(it), times));
        terms.fold(self.constant(0), |sum, term| sum + term)
    }

    fn symbol(&self, symbol: &Symbol) -> Scalar<'a> {
        match symbol {
            Symbol::PowerOfTwo(count) => self.constant(1) << self.value(count),
            Symbol::Number(number) => self.value(number),
            Symbol::Quotient(dividend, divisor) => {
                self.value(dividend).cast(U64).divided_by(self.divisor(divisor)).0.cast(SIGNED)
            }
            Symbol::Op(op, numbers) => {
                self.apply(*op, numbers.iter().map(|it| self.value(it)).collect())
            }
        }
    }

    /// An operation of the iteration, on these numbers in place of its operands.
    pub(super) fn apply(&self, mut op: Op, numbers: Vec<Scalar<'a>>) -> Scalar<'a> {
        let iteration = self.forms.iteration;
        if let Op::Argument(number) = op {
            return iteration.inputs[number as usize].cast(SIGNED);
        }
        let ty = iteration.kernel.result_type(&op);
        let typed = |(operand, number): (_, Scalar<'a>)| {
            number.cast(primitive_for(iteration.kernel.type_of(operand)))
        };
        let mut operands: Vec<_> = op.operands().zip(numbers).map(typed).collect();
        // The iteration guards against a zero divisor and an oversized shift, but here the
        // operation runs unguarded.
        match op {
            Op::Binary(Binary::DivU | Binary::RemU, ..) => {
                operands[1] = operands[1].max(operands[1].like(1))
            }
            Op::Binary(Binary::ShrU | Binary::ShrS, ..) => {
                operands[1] = operands[1].cast(U32) & i64::from(ty.bits() - 1);
            }
            _ => {}
        }
        let mut operands = operands.into_iter();
        op.map_operands(|old| operands.next().map_or(old, |new| new.id));
        let result = self.code.op(primitive_for(ty), op);
        if ty == Type::I32 { result.cast(I32) } else { result }.cast(SIGNED)
    }

    /// `step` times a number in `-down..=up`.
    fn motion(&self, step: &Polynomial, [down, up]: [Scalar<'a>; 2], is_axis: bool) -> Motion<'a> {
        let (size, most) = (self.value(step).abs().cast(U64), down.max(up).cast(U64));
        let is_under =
            |a: Scalar<'a>, b: Scalar<'a>| a.at_most(a.like(HUGE).divided_by(b.max(b.like(1))).0);
        // Check the product by a division. Dividing by the constant factor, if there is one, costs
        // nothing.
        let is_bounded = match step.as_constant() {
            Some(step) if is_axis && step.unsigned_abs() <= (HUGE / MAX_TRIPS) as u64 => {
                self.code.bool(true)
            }
            Some(_) => is_under(most, size),
            None => is_under(size, most),
        };
        Motion::new(self.value(step), [down, up], is_bounded)
    }

    /// The range of `number` over the whole loop, and whether its terms are small enough not to
    /// wrap.
    fn span(&self, number: &Polynomial) -> (ScalarRange<'a>, Scalar<'a>) {
        let (base, steps) = number.split();
        let (base, axes) = (self.value(&base), self.forms.axes);
        let start = (ScalarRange::of(base), base.abs().cast(U64).at_most(HUGE));
        steps.iter().fold(start, |(span, is_bounded), (&counter, step)| {
            let motion = self.motion(step, [self.constant(0), self.lasts[counter]], counter < axes);
            (span + motion.span, is_bounded & motion.is_bounded)
        })
    }

    /// The greatest value of a counter below `limit`. A limit that can be negative may have
    /// wrapped, and counts as unknown.
    fn last_below(&self, limit: &Polynomial) -> Scalar<'a> {
        let (ScalarRange { low, high }, is_bounded) = self.span(limit);
        (is_bounded & low.at_least(0)).select(high.max(high.like(1)) - 1, HUGE + 1)
    }

    pub fn holds(&self, (condition, truth): &InvariantGuard) -> Scalar<'a> {
        let holds = self.value(condition).differs(0);
        if *truth { holds } else { !holds }
    }

    pub fn fits(&self, Fit { number, range }: &Fit) -> Scalar<'a> {
        let (ScalarRange { low, high }, is_bounded) = self.span(number);
        is_bounded & low.at_least(*range.start()) & high.at_most(*range.end())
    }

    /// How far a cell of `b` in one iteration is from a cell of `a` in another.
    pub fn distance(&self, [a, b]: [&Sweep; 2]) -> Distance<'a> {
        let (zero, mut motions, mut axes) = (self.constant(0), Vec::new(), Vec::new());
        // Where both sweeps move through segments, the position stands for the trip number.
        let mut is_implied = self.is_implied.clone();
        for (position, origin) in (self.forms.trips.len()..).zip(&self.forms.origins) {
            if let AxisOrigin::Segments(load, _) = origin {
                let is_used = [a, b].iter().all(|it| !it.axes[position].0.is_empty());
                is_implied[if is_used { load.axis } else { position }] = self.code.bool(true);
            }
        }
        for (((own, others), &last), is_implied) in
            a.axes.iter().zip(&b.axes).zip(&self.lasts).zip(is_implied)
        {
            axes.push((is_implied, (own == others).then_some(motions.len())));
            if own == others {
                motions.push(self.motion(own, [last, last], true));
            } else {
                motions.extend([
                    self.motion(own, [last, zero], true),
                    self.motion(others, [zero, last], true),
                ]);
            }
        }
        // Inner counters with equal steps merge into one motion.
        let mut inner = Vec::<(&Polynomial, [Scalar<'a>; 2])>::new();
        for (side, sweep) in [a, b].into_iter().enumerate() {
            for [step, limit] in &sweep.inner {
                let position =
                    inner.iter().position(|(known, _)| *known == step).unwrap_or_else(|| {
                        inner.push((step, [zero; 2]));
                        inner.len() - 1
                    });
                let reach = &mut inner[position].1[side];
                *reach = *reach + self.last_below(limit);
            }
        }
        motions.extend(inner.into_iter().map(|(step, reach)| self.motion(step, reach, false)));
        let offset = self.value(&b.base.clone().plus(&a.base, -1));
        let cells = ScalarRange { low: self.constant(1 - a.size), high: self.constant(b.size - 1) };
        Distance { offset, cells, motions, axes }
    }
}
