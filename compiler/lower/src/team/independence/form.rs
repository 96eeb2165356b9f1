//! Symbolic integers: polynomials over loop counters and invariant symbols, which wrap as the IR's
//! arithmetic does.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// With more terms, or more factors in a term, a number counts as unknown.
const MAX_TERMS: usize = 32;
const MAX_FACTORS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Factor {
    /// A number that is the same in all iterations.
    Symbol(usize),
    /// A loop counter, from 0 up to some limit. The first counters are the trip numbers of the
    /// axes.
    Counter(usize),
}

/// The coefficient of each product of sorted factors. A product has at most one counter, its last.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(pub BTreeMap<Vec<Factor>, i64>);

/// The assumption that `number` lies in `range`, so that narrowing it changes nothing.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Fit {
    pub number: Polynomial,
    pub range: RangeInclusive<i64>,
}

/// The symbolic form of an IR value, exact in the width of its type.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SymbolicForm {
    pub number: Polynomial,
    /// The assumptions under which the value equals `number`.
    pub fits: Vec<Fit>,
    /// The element stride, if this is the start of a slice and also stands for any of its elements.
    pub covers: Option<usize>,
}

impl Polynomial {
    pub fn term(factors: Vec<Factor>, coefficient: i64) -> Self {
        Self((coefficient != 0).then_some((factors, coefficient)).into_iter().collect())
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.coefficient(&[]))
    }

    pub fn coefficient(&self, factors: &[Factor]) -> i64 {
        self.0.get(factors).copied().unwrap_or(0)
    }

    /// Whether it is the same in all iterations.
    pub fn is_invariant(&self) -> bool {
        !self.0.keys().any(|factors| matches!(factors.last(), Some(Factor::Counter(_))))
    }

    /// `self + other * scale`.
    pub fn plus(mut self, other: &Self, scale: i64) -> Self {
        for (factors, coefficient) in &other.0 {
            self.add_term(factors.clone(), coefficient.wrapping_mul(scale));
        }
        self
    }

    fn add_term(&mut self, factors: Vec<Factor>, coefficient: i64) {
        match self.coefficient(&factors).wrapping_add(coefficient) {
            0 => self.0.remove(&factors),
            sum => self.0.insert(factors, sum),
        };
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut product = (self.is_invariant() || other.is_invariant()).then(Self::default)?;
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                let mut factors = [&left[..], right].concat();
                factors.sort();
                product.add_term(factors, a.wrapping_mul(*b));
            }
        }
        Some(product)
    }

    /// The polynomial with `value` in place of a counter.
    pub fn substituted(&self, counter: usize, value: &Self) -> Option<Self> {
        let Some(step) = self.split().1.remove(&counter) else { return Some(self.clone()) };
        let change = value.clone().plus(&Self::counter(counter), -1);
        Some(self.clone().plus(&step.times(&change)?, 1))
    }

    pub fn counter(number: usize) -> Self {
        Self::term(vec![Factor::Counter(number)], 1)
    }

    /// The quotient of the terms that the one term of `divisor` divides, and the other terms.
    pub fn divided(&self, divisor: &Self) -> Option<(Self, Self)> {
        let (by, &scale) = divisor.0.first_key_value().filter(|_| divisor.0.len() == 1)?;
        let (mut quotient, mut rest) = (Self::default(), Self::default());
        for (factors, &coefficient) in &self.0 {
            let mut left = factors.clone();
            let mut cancel =
                |factor| left.iter().position(|it| it == factor).map(|at| left.remove(at));
            match scale > 0 && coefficient % scale == 0 && by.iter().all(|it| cancel(it).is_some())
            {
                true => quotient.add_term(left, coefficient / scale),
                false => rest.add_term(factors.clone(), coefficient),
            }
        }
        Some((quotient, rest))
    }

    /// The polynomial with all counters at 0, and what one step of each counter adds.
    pub fn split(&self) -> (Self, BTreeMap<usize, Self>) {
        let (mut base, mut steps) = (Self::default(), BTreeMap::<_, Self>::new());
        for (factors, &coefficient) in &self.0 {
            match &factors[..] {
                [rest @ .., Factor::Counter(counter)] => {
                    steps.entry(*counter).or_default().add_term(rest.to_vec(), coefficient);
                }
                _ => base.add_term(factors.clone(), coefficient),
            }
        }
        (base, steps)
    }
}

impl SymbolicForm {
    pub fn constant(number: i64) -> Self {
        Self { number: Polynomial::term(Vec::new(), number), ..Self::default() }
    }

    pub fn of(factor: Factor) -> Self {
        Self { number: Polynomial::term(vec![factor], 1), ..Self::default() }
    }

    /// `self + other * scale`.
    pub fn plus(&self, other: &Self, scale: i64) -> Option<Self> {
        self.joined(other, self.number.clone().plus(&other.number, scale))
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        self.joined(other, self.number.times(&other.number)?)
    }

    /// A form for `number` under the assumptions of both `self` and `other`. Gives `None` if it is
    /// too large, or if either form covers a slice.
    pub fn joined(&self, other: &Self, number: Polynomial) -> Option<Self> {
        let mut fits = self.fits.clone();
        fits.extend(other.fits.iter().filter(|fit| !self.fits.contains(fit)).cloned());
        let is_small = number.0.len().max(fits.len()) <= MAX_TERMS
            && number.0.keys().all(|factors| factors.len() <= MAX_FACTORS);
        let is_number = self.covers.or(other.covers).is_none();
        (is_small && is_number).then_some(Self { number, fits, covers: None })
    }

    /// The same number, under the assumption that it lies in `range`.
    pub fn within(&self, range: RangeInclusive<i64>) -> Option<Self> {
        let claim =
            Self { fits: vec![Fit { number: self.number.clone(), range }], ..Self::default() };
        self.joined(&claim, self.number.clone())
    }
}
