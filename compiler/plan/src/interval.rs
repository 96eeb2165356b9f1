//! Interval arithmetic with the wrapping of Rust's integer types.

use crate::{IntType, Operator};

/// The integers `low..=high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn of_type(ty: IntType) -> Self {
        Self::new(ty.min(), ty.max())
    }

    /// `0..end`.
    pub fn below(end: usize) -> Self {
        Self::new(0, end as i128 - 1)
    }

    pub fn as_point(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn intersect(self, other: Self) -> Option<Self> {
        let common = Self::new(self.low.max(other.low), self.high.min(other.high));
        (common.low <= common.high).then_some(common)
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The values after `as ty`.
    pub fn wrap(self, ty: IntType) -> Self {
        let all = Self::of_type(ty);
        if all.contains(self) {
            return self;
        }
        let period = |value: i128| value.checked_sub(all.low).map(|value| value >> ty.bits);
        match period(self.low) {
            Some(turns) if period(self.high) == Some(turns) => {
                let shift = turns << ty.bits;
                Self::new(self.low.wrapping_sub(shift), self.high.wrapping_sub(shift))
            }
            _ => all,
        }
    }

    /// The values of `self operator right` in `ty`. An operation that may fault gives all of `ty`.
    #[inline]
    pub fn apply(self, operator: Operator, right: Self, ty: IntType) -> Self {
        let divides = right.low > 0 || right.high < 0;
        let count = right.as_point().filter(|count| (0..ty.bits.into()).contains(count));
        let unwrapped = match operator {
            Operator::Add => Some(Self::new(self.low + right.low, self.high + right.high)),
            Operator::Sub => Some(Self::new(self.low - right.high, self.high - right.low)),
            Operator::Mul => self.corners(right, multiply),
            Operator::Div if divides => {
                self.corners(right, i128::checked_div).filter(|all| all.high <= ty.max())
            }
            Operator::Rem if divides => Some(self.remainder(right)),
            Operator::Div | Operator::Rem => None,
            Operator::Shl => count.and_then(|by| self.corners(Self::point(1 << by), multiply)),
            Operator::Shr => count.map(|by| Self::new(self.low >> by, self.high >> by)),
            Operator::Min => Some(Self::new(self.low.min(right.low), self.high.min(right.high))),
            Operator::Max => Some(Self::new(self.low.max(right.low), self.high.max(right.high))),
        };
        unwrapped.map_or(Self::of_type(ty), |values| values.wrap(ty))
    }

    /// The values of a function that is monotonic in each argument.
    fn corners(self, right: Self, function: impl Fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let edge = |right| {
            let (first, last) = (function(self.low, right)?, function(self.high, right)?);
            Some(Self::new(first.min(last), first.max(last)))
        };
        match right.as_point() {
            Some(right) => edge(right),
            None => Some(edge(right.low)?.hull(edge(right.high)?)),
        }
    }

    fn remainder(self, divisor: Self) -> Self {
        if let Some(divisor) = divisor.as_point()
            && self.low / divisor == self.high / divisor
        {
            return Self::new(self.low % divisor, self.high % divisor);
        }
        let largest = divisor.low.abs().max(divisor.high.abs()) - 1;
        Self::new(self.low.clamp(-largest, 0), self.high.clamp(0, largest))
    }
}

/// `checked_mul`, in one instruction for numbers of ordinary size.
#[inline]
pub(crate) fn multiply(left: i128, right: i128) -> Option<i128> {
    match (i64::try_from(left), i64::try_from(right)) {
        (Ok(left), Ok(right)) => Some(i128::from(left) * i128::from(right)),
        _ => left.checked_mul(right),
    }
}
