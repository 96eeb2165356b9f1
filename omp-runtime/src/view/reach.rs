//! The values that a subscript can have in one iteration, for scouting a scatter.
//!
//! Generated code computes them from integers that no iteration changes, and calls nothing of the
//! user's, so it gives the same each time. Where Rust's result would be negative or overflow, there
//! is none.

use omp_plan::{IntType, Operator};
use std::ops::Range;

/// The integers from `low` to `high`. They are one number, except for an inner loop's variable.
#[derive(Clone, Copy)]
pub struct Reach {
    low: u64,
    high: u64,
    /// Whether they come from an inner loop that has no iteration.
    is_empty: bool,
    /// `None` for what is computed from literals without a suffix.
    ty: Option<IntType>,
    /// The greatest result on the way that had no type. It must fit the one that rustc has inferred.
    peak: u64,
}

impl Reach {
    #[inline(always)]
    pub fn literal(value: u64) -> Self {
        Self { low: value, high: value, is_empty: false, ty: None, peak: 0 }
    }

    /// Takes a [`Probe`](super::Probe)'s answers about a value.
    #[inline(always)]
    pub fn of(value: Option<i128>, ty: Option<IntType>) -> Option<Self> {
        Some(Self { ty: Some(ty?), ..Self::literal(value?.try_into().ok()?) })
    }

    /// The values of `self..end`, or of `self..=end`.
    #[inline(always)]
    pub fn up_to(self, end: Self, is_inclusive: bool) -> Option<Self> {
        let after = end.high.checked_add(is_inclusive.into())?;
        let range = self.joined(end, self.low, after.saturating_sub(1).max(self.low))?;
        let peak = self.peak.max(end.peak);
        Some(Self { is_empty: range.is_empty | (after <= self.low), peak, ..range })
    }

    #[inline(always)]
    pub fn apply(self, operator: Operator, right: Self) -> Option<Self> {
        let Self { low, high, .. } = self;
        let (low, high) = match operator {
            Operator::Add => (low.checked_add(right.low)?, high.checked_add(right.high)?),
            Operator::Sub => (low.checked_sub(right.high)?, high.checked_sub(right.low)?),
            Operator::Mul => (low.checked_mul(right.low)?, high.checked_mul(right.high)?),
            Operator::Div => (low.checked_div(right.high)?, high.checked_div(right.low)?),
            Operator::Min => (low.min(right.low), high.min(right.high)),
            Operator::Max => (low.max(right.low), high.max(right.high)),
            Operator::Rem => return self.exactly(right, u64::checked_rem),
            Operator::Shl | Operator::Shr => return self.shifted(operator, right),
        };
        self.joined(right, low, high)
    }

    #[inline(always)]
    fn shifted(self, operator: Operator, right: Self) -> Option<Self> {
        let bits = self.ty.map_or(u64::BITS, |ty| ty.bits);
        let count = right.on_its_own()?.number().filter(|&count| count < bits.into())?;
        let (low, high) = match operator {
            Operator::Shl => {
                (self.low.checked_mul(1 << count)?, self.high.checked_mul(1 << count)?)
            }
            _ => (self.low >> count, self.high >> count),
        };
        let peak = if self.ty.is_none() { self.peak.max(high).max(1 << count) } else { 0 };
        Self { low, high, is_empty: self.is_empty | right.is_empty, peak, ..self }.fitting()
    }

    #[inline(always)]
    pub fn and(self, right: Self) -> Option<Self> {
        self.exactly(right, |a, b| Some(a & b))
    }

    #[inline(always)]
    pub fn or(self, right: Self) -> Option<Self> {
        self.exactly(right, |a, b| Some(a | b))
    }

    #[inline(always)]
    pub fn xor(self, right: Self) -> Option<Self> {
        self.exactly(right, |a, b| Some(a ^ b))
    }

    #[inline(always)]
    pub fn wrapping_add(self, right: Self) -> Option<Self> {
        self.exactly(right, |a, b| Some(a.wrapping_add(b) & mask(self.ty?)))
    }

    #[inline(always)]
    pub fn wrapping_mul(self, right: Self) -> Option<Self> {
        self.exactly(right, |a, b| Some(a.wrapping_mul(b) & mask(self.ty?)))
    }

    #[inline(always)]
    pub fn reverse_bits(self) -> Option<Self> {
        self.exactly(self, |a, _| Some(a.reverse_bits() >> (u64::BITS - self.ty?.bits)))
    }

    /// `self as ty`, where `ty` is `None` if it is not an integer type.
    #[inline(always)]
    pub fn cast(self, ty: Option<IntType>) -> Option<Self> {
        let (Self { low, high, .. }, mask) = (self.on_its_own()?, mask(ty?));
        let (low, high) = if low == high { (low & mask, high & mask) } else { (low, high) };
        Self { low, high, ty, ..self }.fitting()
    }

    /// The one number, if there are not several.
    #[inline(always)]
    pub(super) fn number(self) -> Option<u64> {
        (self.low == self.high).then_some(self.low)
    }

    /// The elements that a subscript with these values names.
    #[inline(always)]
    pub fn elements(self) -> Option<Range<usize>> {
        let (start, last) = (self.low.try_into().ok()?, usize::try_from(self.high).ok()?);
        Some(start..if self.is_empty { start } else { last.checked_add(1)? })
    }

    #[inline(always)]
    fn exactly(self, right: Self, apply: impl Fn(u64, u64) -> Option<u64>) -> Option<Self> {
        let value = apply(self.number()?, right.number()?)?;
        self.joined(right, value, value)
    }

    /// The result of an operation on `self` and `right`, which have one type.
    #[inline(always)]
    fn joined(self, right: Self, low: u64, high: u64) -> Option<Self> {
        let ty = self.ty.or(right.ty);
        Self { ty, ..self }.fitting().and(Self { ty, ..right }.fitting())?;
        let peak = if ty.is_none() { self.peak.max(right.peak).max(high) } else { 0 };
        Self { low, high, is_empty: self.is_empty | right.is_empty, ty, peak }.fitting()
    }

    #[inline(always)]
    fn fitting(self) -> Option<Self> {
        self.ty.is_none_or(|ty| i128::from(self.high.max(self.peak)) <= ty.max()).then_some(self)
    }

    /// `self` where nothing tells its type, which may then be the narrowest.
    #[inline(always)]
    fn on_its_own(self) -> Option<Self> {
        (self.ty.is_some() || self.peak <= i8::MAX as u64).then_some(self)
    }
}

#[inline(always)]
fn mask(ty: IntType) -> u64 {
    u64::MAX >> (u64::BITS - ty.bits)
}
