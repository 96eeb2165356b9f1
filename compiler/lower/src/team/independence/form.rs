//! Numbers as polynomials, whose arithmetic wraps as the IR's does.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// With more terms, or more factors in a term, a number counts as unknown.
const MAX_TERMS: usize = 32;
const MAX_FACTORS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Factor {
    /// A number that is the same in all iterations.
    Symbol(usize),
    /// A number that goes from 0 up to some limit. The first ones are the trips of the axes.
    Counter(usize),
}

/// The coefficient of each product of sorted factors. A product has at most one counter, its last.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(pub BTreeMap<Vec<Factor>, i64>);

/// The claim that a conversion to a narrower type changes nothing.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Fit {
    pub number: Polynomial,
    pub range: RangeInclusive<i64>,
}

/// What a value of the IR is, in the width of its type.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Form {
    pub number: Polynomial,
    /// What must hold for it to be that.
    pub fits: Vec<Fit>,
    /// For a slice's start that stands for any of its elements too, their stride.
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

    fn times(&self, other: &Self) -> Option<Self> {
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

    /// Its value where all counters are 0, and what each counter's step adds.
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

impl Form {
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

    /// `number`, which is made from both.
    pub fn joined(&self, other: &Self, number: Polynomial) -> Option<Self> {
        let mut fits = self.fits.clone();
        fits.extend(other.fits.iter().filter(|fit| !self.fits.contains(fit)).cloned());
        let is_small = number.0.len().max(fits.len()) <= MAX_TERMS
            && number.0.keys().all(|factors| factors.len() <= MAX_FACTORS);
        let is_number = self.covers.or(other.covers).is_none();
        (is_small && is_number).then_some(Self { number, fits, covers: None })
    }

    /// The same number, on the claim that it lies in `range`.
    pub fn within(&self, range: RangeInclusive<i64>) -> Option<Self> {
        let claim =
            Self { fits: vec![Fit { number: self.number.clone(), range }], ..Self::default() };
        self.joined(&claim, self.number.clone())
    }
}
