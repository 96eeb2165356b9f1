//! Derives the symbolic form of an iteration's values, in terms of its counters and of numbers that
//! the team knows before the loop.

use super::apart::HUGE;
use super::division::Division;
use super::form::{Factor, Polynomial, SymbolicForm};
use super::iteration::MarkedIteration;
use super::segments::Load;
use crate::code::Mark;
use omp_ir::{Binary, Compare, Convert, Op, Value, Variable};
use std::collections::HashMap;
use std::ops::RangeInclusive;

/// A value that depends on the path taken has a form for each path, up to this many.
const MAX_CHOICES: usize = 8;
const MAX_NEW_AXES: usize = 4;
/// Each read of a variable is followed afresh, so this bounds the work.
const MAX_VISITS: usize = 200_000;

/// The forms that a value may have, or `None` if it can be anything.
type Choices = Option<Vec<SymbolicForm>>;

/// How exactly offsets are followed. The coarse test is smaller, and is tried first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// Coarse. An access inside a row that all the axes have selected counts as an access to the
    /// whole row, a masked number as any number that fits the mask, and `i..n` as `0..n`.
    Rows,
    Elements,
    /// Like `Elements`, and follows loads from arrays that the loop only reads.
    Segments,
    /// Like `Elements`, for a loop with one axis whose trips are looked at one by one.
    Formulas,
}

/// How to compute a [`Factor::Symbol`].
#[derive(PartialEq)]
pub enum Symbol {
    /// An operation of the iteration, applied to these invariant operands.
    Op(Op, Vec<Polynomial>),
    PowerOfTwo(Polynomial),
    /// A sum, taken as one factor.
    Number(Polynomial),
    /// The quotient of two unsigned numbers.
    Quotient(Polynomial, Polynomial),
}

/// How an axis that the loop doesn't have itself is made from one that it has.
#[derive(Clone, PartialEq)]
pub enum AxisOrigin {
    Remainder(Division),
    /// The positions in all the segments that start at this load, and end at the integer that lies
    /// this many bytes further on.
    Segments(Load, Polynomial),
}

pub struct Forms<'i, 'a> {
    pub iteration: &'i MarkedIteration<'i, 'a>,
    /// The number of axes, which grows as they are restated.
    pub axes: usize,
    /// The trip number of each of the loop's own axes.
    pub(super) trips: Vec<Polynomial>,
    /// Numbers that are below a divisor in every iteration, each with that divisor.
    pub(super) remainders: Vec<(Polynomial, Polynomial)>,
    /// Where each later axis comes from.
    pub origins: Vec<AxisOrigin>,
    /// The axis that the accesses so far need next.
    pub(super) wanted: Option<AxisOrigin>,
    /// The loads whose values are counters.
    pub(super) loads: Vec<(usize, Load)>,
    /// The formulas whose values are counters.
    pub(super) formulas: Vec<(usize, Value)>,
    pub(super) precision: Precision,
    /// Whether `Precision::Elements` could give other forms.
    pub is_coarse: bool,
    pub symbols: Vec<Symbol>,
    /// The exclusive upper limit of each counter after the axes.
    pub limits: Vec<Polynomial>,
    known: HashMap<Value, Choices>,
    /// The variables whose assignments are being followed.
    open: Vec<Variable>,
    visits: usize,
}

/// Applies `op` to every pair of a left and a right form.
fn pairs(
    left: &[SymbolicForm],
    right: &[SymbolicForm],
    mut op: impl FnMut(&SymbolicForm, &SymbolicForm) -> Option<SymbolicForm>,
) -> Choices {
    left.iter().flat_map(|a| right.iter().map(move |b| (a, b))).map(|(a, b)| op(a, b)).collect()
}

impl<'i, 'a> Forms<'i, 'a> {
    pub fn new(iteration: &'i MarkedIteration<'i, 'a>, axes: usize, precision: Precision) -> Self {
        let (symbols, limits, known, open, visits) = Default::default();
        let (trips, origins, wanted, loads) =
            ((0..axes).map(Polynomial::counter).collect(), Vec::new(), None, Vec::new());
        Self {
            iteration,
            axes,
            trips,
            origins,
            wanted,
            loads,
            formulas: Vec::new(),
            remainders: Vec::new(),
            precision,
            is_coarse: false,
            symbols,
            limits,
            known,
            open,
            visits,
        }
    }

    /// Adds the axis that has been asked for, if any, and forgets all forms.
    pub fn restate_axes(&mut self) -> bool {
        let Some(origin) = self.wanted.take().filter(|_| self.origins.len() < MAX_NEW_AXES) else {
            return false;
        };
        if let AxisOrigin::Remainder(division) = &origin
            && self.divide_axis(division).is_none()
        {
            return false;
        }
        self.origins.push(origin);
        self.axes += 1;
        (self.limits, self.loads, self.known) = Default::default();
        true
    }

    pub fn of(&mut self, value: Value) -> Choices {
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        self.visits += 1;
        let is_followed =
            self.visits < MAX_VISITS && !self.iteration.kernel.type_of(value).is_float();
        let choices = is_followed
            .then(|| self.follow(value).or_else(|| self.formula(value)))
            .flatten()
            .and_then(|all| {
                let mut distinct = Vec::new();
                for form in all {
                    if !distinct.contains(&form) {
                        distinct.push(form);
                    }
                }
                (distinct.len() <= MAX_CHOICES).then_some(distinct)
            });
        self.known.insert(value, choices.clone());
        choices
    }

    fn follow(&mut self, value: Value) -> Choices {
        let (iteration, op) = (self.iteration, self.iteration.op(value));
        match iteration.mark(value) {
            Some((Mark::Axis(axis), _)) => {
                return Some(vec![SymbolicForm {
                    number: self.trips[axis].clone(),
                    ..SymbolicForm::default()
                }]);
            }
            Some((Mark::Counter, [start, end, _])) => {
                let (starts, ends) = (self.of(start)?, self.ceilings(end)?);
                return pairs(&starts, &ends, |start, end| self.counter_between(start, end));
            }
            Some((Mark::Step { stride, is_slice }, operands)) => {
                return self.step(operands, stride, is_slice);
            }
            Some((Mark::Access { .. }, _)) | None => {}
        }
        match op {
            Op::Constant(constant) => Some(vec![SymbolicForm::constant(constant.signed())]),
            Op::Get(variable) => self.contents(variable),
            Op::Load(address) => self.load(address).map(|form| vec![form]),
            Op::Convert(Convert::Truncate, a, _) => self.invariant(op).or_else(|| self.of(a)),
            Op::Binary(Binary::Add, a, b) => pairs(&self.of(a)?, &self.of(b)?, |a, b| a.plus(b, 1)),
            Op::Binary(Binary::Sub, a, b) => {
                pairs(&self.of(a)?, &self.of(b)?, |a, b| a.plus(b, -1))
            }
            Op::Binary(Binary::Mul, a, b) => pairs(&self.of(a)?, &self.of(b)?, SymbolicForm::times),
            Op::Binary(Binary::Shl, a, b) => {
                pairs(&self.of(a)?, &self.of(b)?, |a, count| a.times(&self.power_of_two(count)?))
            }
            _ if let Some(invariant) = self.invariant(op) => Some(invariant),
            Op::Select(..) if let Some(divisor) = self.usual_divisor(op) => Some(divisor),
            Op::Select(_, a, b) => Some([self.of(a)?, self.of(b)?].concat()),
            Op::Binary(Binary::DivU | Binary::DivS | Binary::RemU, ..) => self.division(op),
            // Taken as a division, a mask or a shift is exact only for numbers that don't wrap.
            Op::Binary(Binary::ShrU | Binary::ShrS | Binary::And, ..)
                if self.precision == Precision::Segments
                    && let Some(exact) = self.division(op) =>
            {
                Some(exact)
            }
            Op::Binary(Binary::And, _, mask)
                if self.precision == Precision::Rows
                    && let Some(mask) = iteration.constant(mask).filter(|&mask| mask >= 0) =>
            {
                self.is_coarse = true;
                Some(vec![self.counter(&SymbolicForm::constant(mask.saturating_add(1)))])
            }
            _ => {
                let (operand, range) = self.narrowing(op)?;
                self.of(operand)?.iter().map(|form| form.within(range.clone())).collect()
            }
        }
    }

    /// Turns `op` into a symbol, if it can be hoisted out of the loop and all its operands are
    /// invariant.
    fn invariant(&mut self, op: Op) -> Choices {
        let mut lists =
            self.iteration.can_move(op).then(|| vec![(SymbolicForm::default(), Vec::new())])?;
        for operand in op.operands() {
            let (choices, earlier) = (self.of(operand)?, std::mem::take(&mut lists));
            for ((claims, numbers), form) in
                earlier.iter().flat_map(|it| choices.iter().map(move |form| (it, form)))
            {
                let number = Some(form.number.clone()).filter(Polynomial::is_invariant)?;
                lists.push((
                    claims.joined(form, Polynomial::default())?,
                    [&numbers[..], &[number]].concat(),
                ));
            }
        }
        let result = |(claims, numbers): (SymbolicForm, _)| {
            claims.plus(&self.symbol(Symbol::Op(op, numbers)), 1)
        };
        lists.into_iter().map(result).collect()
    }

    /// If `op` narrows or extends a value: that operand, and the range in which `op` leaves it
    /// unchanged.
    fn narrowing(&self, op: Op) -> Option<(Value, RangeInclusive<i64>)> {
        let iteration = self.iteration;
        match op {
            Op::Convert(Convert::ZeroExtend, a, _) => Some((a, 0..=u32::MAX.into())),
            Op::Convert(Convert::SignExtend, a, _) => Some((a, i32::MIN.into()..=i32::MAX.into())),
            Op::Binary(Binary::And, a, mask) => {
                let mask = iteration.constant(mask).filter(|&mask| mask >= 0)?;
                (mask.cast_unsigned() + 1).is_power_of_two().then_some((a, 0..=mask))
            }
            Op::Binary(Binary::ShrS, shifted, count) => {
                let Op::Binary(Binary::Shl, a, same) = iteration.op(shifted) else { return None };
                let kept =
                    i64::from(iteration.kernel.type_of(a).bits()) - iteration.constant(count)?;
                let most = i64::MAX >> (64 - kept);
                (same == count).then_some((a, !most..=most))
            }
            _ => None,
        }
    }

    pub(super) fn power_of_two(&mut self, count: &SymbolicForm) -> Option<SymbolicForm> {
        let power = match count.number.as_constant() {
            Some(count) => SymbolicForm::constant(1i64.wrapping_shl(count as u32)),
            None if count.number.is_invariant() => {
                self.symbol(Symbol::PowerOfTwo(count.number.clone()))
            }
            None => return None,
        };
        count.joined(&power, power.number.clone())
    }

    pub(super) fn symbol(&mut self, symbol: Symbol) -> SymbolicForm {
        let number = self.symbols.iter().position(|known| *known == symbol).unwrap_or_else(|| {
            self.symbols.push(symbol);
            self.symbols.len() - 1
        });
        SymbolicForm::of(Factor::Symbol(number))
    }

    /// A new counter, which is below `limit`.
    pub(super) fn counter(&mut self, limit: &SymbolicForm) -> SymbolicForm {
        self.limits.push(limit.number.clone());
        SymbolicForm {
            fits: limit.fits.clone(),
            ..SymbolicForm::of(Factor::Counter(self.axes + self.limits.len() - 1))
        }
    }

    /// The variable of a loop over `start..end`.
    fn counter_between(
        &mut self,
        start: &SymbolicForm,
        end: &SymbolicForm,
    ) -> Option<SymbolicForm> {
        let count = end.plus(start, -1)?;
        // From its true start, a triangle's column `j * n + i` has the steps `n` and `n + 1`, which
        // the test can't tell apart.
        if self.precision == Precision::Rows
            && !start.number.is_invariant()
            && end.number.is_invariant()
        {
            self.is_coarse = true;
            let sum = start.within(0..=HUGE)?.plus(&count.within(0..=HUGE)?, 1)?;
            return Some(self.counter(&sum));
        }
        start.plus(&self.counter(&count), 1)
    }

    /// The forms of the values that `variable` can hold. It may have been assigned in an earlier
    /// trip of a loop, so those forms get fresh counters.
    fn contents(&mut self, variable: Variable) -> Choices {
        let assigned =
            self.iteration.sources(variable).filter(|_| !self.open.contains(&variable))?;
        let outer = std::mem::take(&mut self.known);
        self.open.push(variable);
        let choices: Option<Vec<_>> = assigned.iter().map(|&value| self.of(value)).collect();
        self.open.pop();
        self.known = outer;
        choices.map(|choices| choices.concat())
    }

    /// Upper bounds of `value`. For a minimum, the simplest bound is chosen, since an invariant one
    /// serves best.
    fn ceilings(&mut self, value: Value) -> Choices {
        let terms = |choices: &Vec<SymbolicForm>| {
            let counters = choices.iter().map(|form| form.number.split().1.len());
            (choices.len(), counters.sum::<usize>())
        };
        match self.iteration.op(value) {
            Op::Select(test, a, b)
                if self.iteration.op(test) == Op::Compare(Compare::LtU, a, b) =>
            {
                [self.of(value), self.ceilings(a), self.ceilings(b)]
                    .into_iter()
                    .flatten()
                    .min_by_key(terms)
            }
            _ => self.of(value),
        }
    }

    /// The offset of an element or a slice. An index that can't be followed becomes a counter below
    /// `len`, since it is in bounds.
    fn step(&mut self, [first, index, len]: [Value; 3], stride: usize, is_slice: bool) -> Choices {
        let (mut offsets, covers) = (Vec::new(), is_slice.then_some(stride));
        for first in self.of(first)? {
            if let Some(covered) = first.covers {
                offsets.push((covered == stride).then_some(SymbolicForm { covers, ..first })?);
                continue;
            }
            let steps = first.number.split().1;
            let is_row = (0..self.axes).all(|axis| steps.contains_key(&axis));
            let moved = |index: &SymbolicForm| first.plus(index, stride as i64);
            match (self.of(index), self.ceilings(len)) {
                (indices, Some(lens))
                    if indices.is_none() || is_row && self.precision == Precision::Rows =>
                {
                    self.is_coarse |= indices.is_some();
                    for len in lens {
                        offsets.push(SymbolicForm { covers, ..moved(&self.counter(&len))? });
                    }
                }
                (indices, _) => offsets.extend(indices?.iter().map(moved).collect::<Choices>()?),
            }
        }
        Some(offsets)
    }
}
