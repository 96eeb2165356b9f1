//! Linear forms over bounded integer variables, without allocation.

use crate::IntType;
use crate::interval::{Interval, multiply};
use crate::space::{Evaluated, NoValue};

const CAPACITY: usize = 16;

/// The largest magnitude of a form's constant or of a term, so that their sums can't overflow.
const LARGEST: u128 = 1 << 100;

/// Which of the two iterations in a dependence test a variable belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Writer,
    Other,
}

/// A variable of a linear form. Each is normalized to start at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FormVariable {
    /// The trip number of a parallel loop.
    Axis(u8),
    /// An inner loop's variable, minus the least value that it takes in any iteration.
    Inner(u16, IntType),
    /// The trip number of an inner loop.
    Trip(u16),
    /// A value that is independent of every other, even of another `Free`.
    Free,
}

/// `coefficient * variable`, with the variable in `0..=span`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LinearTerm {
    pub coefficient: i64,
    pub span: u64,
    pub variable: FormVariable,
    pub side: Side,
}

impl LinearTerm {
    pub fn extent(&self) -> i128 {
        i128::from(self.coefficient) * i128::from(self.span)
    }
}

/// A constant plus a sum of terms. No term has a zero coefficient or span.
#[derive(Clone, Debug)]
pub(crate) struct LinearForm {
    constant: i128,
    len: usize,
    terms: [LinearTerm; CAPACITY],
}

impl LinearForm {
    pub fn zero() -> Self {
        let unused = LinearTerm {
            coefficient: 0,
            span: 0,
            variable: FormVariable::Axis(0),
            side: Side::Writer,
        };
        Self { constant: 0, len: 0, terms: [unused; CAPACITY] }
    }

    pub fn constant(&self) -> i128 {
        self.constant
    }

    pub fn terms(&self) -> &[LinearTerm] {
        &self.terms[..self.len]
    }

    pub fn range(&self) -> Interval {
        self.terms().iter().fold(Interval::point(self.constant), |range, term| {
            Interval::new(range.low + term.extent().min(0), range.high + term.extent().max(0))
        })
    }

    pub fn add_constant(&mut self, value: i128, scale: i128) -> Evaluated<()> {
        let sum = product(value, scale)?.checked_add(self.constant);
        self.constant = sum.filter(|sum| sum.unsigned_abs() <= LARGEST).ok_or(NoValue::Unknown)?;
        Ok(())
    }

    /// Adds `scale` times a value in `values`, written as `values.low + variable`.
    pub fn add_variable(
        &mut self,
        (variable, side): (FormVariable, Side),
        values: Interval,
        scale: i128,
    ) -> Evaluated<()> {
        let span = u64::try_from(values.high - values.low).map_err(|_| NoValue::Unknown)?;
        self.add_constant(values.low, scale)?;
        self.add_term(LinearTerm { coefficient: 1, span, variable, side }, scale)
    }

    pub fn add_term(&mut self, mut term: LinearTerm, scale: i128) -> Evaluated<()> {
        if term.span == 0 {
            return Ok(());
        }
        let mut coefficient = product(term.coefficient.into(), scale)?;
        let alike = |old: &LinearTerm| old.variable == term.variable && old.side == term.side;
        if term.variable != FormVariable::Free
            && let Some(position) = self.terms().iter().position(alike)
        {
            coefficient = coefficient.saturating_add(self.remove(position).coefficient.into());
        }
        if coefficient == 0 {
            return Ok(());
        }
        // Leaving out `i64::MIN` lets every coefficient be negated.
        term.coefficient = coefficient as i64;
        if coefficient.unsigned_abs() > i64::MAX as u128 || term.extent().unsigned_abs() > LARGEST {
            return Err(NoValue::Unknown);
        }
        *self.terms.get_mut(self.len).ok_or(NoValue::Unknown)? = term;
        self.len += 1;
        Ok(())
    }

    pub fn add(&mut self, other: &Self, scale: i128) -> Evaluated<()> {
        self.add_constant(other.constant, scale)?;
        other.terms().iter().try_for_each(|&term| self.add_term(term, scale))
    }

    pub fn remove(&mut self, position: usize) -> LinearTerm {
        self.len -= 1;
        self.terms.swap(position, self.len);
        self.terms[self.len]
    }

    /// The form with a new constant and each term replaced.
    pub fn map(
        &self,
        constant: i128,
        replace: impl Fn(LinearTerm) -> LinearTerm,
    ) -> Evaluated<Self> {
        let mut mapped = Self::zero();
        mapped.add_constant(constant, 1)?;
        self.terms().iter().try_for_each(|&term| mapped.add_term(replace(term), 1))?;
        Ok(mapped)
    }

    /// Removes the term of the innermost inner loop, on which no other loop's bounds depend.
    pub fn take_innermost(&mut self, side: Side) -> Option<InnerTerm> {
        let inner = self.terms().iter().enumerate().filter_map(|(at, term)| match term.variable {
            FormVariable::Inner(position, ty) if term.side == side => Some((at, position, ty)),
            _ => None,
        });
        let (at, position, ty) = inner.max_by_key(|&(_, position, _)| position)?;
        Some(InnerTerm { position, ty, coefficient: self.remove(at).coefficient.into() })
    }
}

/// A multiple of a [`FormVariable::Inner`].
#[derive(Clone, Copy)]
pub(crate) struct InnerTerm {
    pub position: u16,
    pub ty: IntType,
    pub coefficient: i128,
}

pub(crate) fn product(left: i128, right: i128) -> Evaluated<i128> {
    multiply(left, right).ok_or(NoValue::Unknown)
}
