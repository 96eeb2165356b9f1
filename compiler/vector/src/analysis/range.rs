//! Intervals of integers, and the interval that each operation gives.

use omp_ir::{Binary, Compare, Type};

/// The least and the greatest that an integer can be, read as signed. A `Bool` is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub lo: i64,
    pub hi: i64,
}

impl Range {
    pub const ANY: Self = Self { lo: i64::MIN, hi: i64::MAX };
    pub const I32: Self = Self { lo: i32::MIN as i64, hi: i32::MAX as i64 };
    pub const U32: Self = Self { lo: 0, hi: u32::MAX as i64 };

    pub fn of(number: i64) -> Self {
        Self { lo: number, hi: number }
    }

    pub fn up_to(hi: i64) -> Self {
        Self { lo: 0, hi }
    }

    pub fn whole(ty: Type) -> Self {
        match ty {
            Type::Bool => Self::up_to(1),
            Type::I32 => Self::I32,
            _ => Self::ANY,
        }
    }

    /// The range of these numbers, if `ty` holds them all.
    fn spanning(ty: Type, numbers: &[i128]) -> Option<Self> {
        let (lo, hi) = (*numbers.iter().min()?, *numbers.iter().max()?);
        let range = Self { lo: lo.try_into().ok()?, hi: hi.try_into().ok()? };
        range.is_within(Self::whole(ty)).then_some(range)
    }

    pub fn exact(self) -> Option<i64> {
        (self.lo == self.hi).then_some(self.lo)
    }

    pub fn contains(self, number: i64) -> bool {
        self.lo <= number && number <= self.hi
    }

    pub fn is_within(self, other: Self) -> bool {
        other.lo <= self.lo && self.hi <= other.hi
    }

    pub fn is_natural(self) -> bool {
        self.lo >= 0
    }

    pub fn width(self) -> u64 {
        self.hi.abs_diff(self.lo)
    }

    pub fn join(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }

    /// The numbers in both. If there are none, the code is unreachable, and any range will do.
    pub fn meet(self, other: Self) -> Self {
        let both = Self { lo: self.lo.max(other.lo), hi: self.hi.min(other.hi) };
        if both.lo <= both.hi { both } else { self }
    }

    fn ends(self) -> [i128; 2] {
        [self.lo.into(), self.hi.into()]
    }

    /// The least and the greatest value, read as unsigned.
    fn unsigned_ends(self, ty: Type) -> [i128; 2] {
        let count = 1i128 << ty.bits();
        match self.ends() {
            [lo, hi] if lo >= 0 => [lo, hi],
            [lo, hi] if hi < 0 => [lo + count, hi + count],
            _ => [0, count - 1],
        }
    }

    pub fn zero_extended(self) -> Self {
        Self::spanning(Type::I64, &self.unsigned_ends(Type::I32)).unwrap_or(Self::U32)
    }

    /// The range of `a op b`, or `None` if it may wrap or nothing is known.
    pub fn binary(op: Binary, ty: Type, a: Self, b: Self) -> Option<Self> {
        use Binary::*;
        let corners = |[a0, a1]: [i128; 2], [b0, b1]: [i128; 2], apply: fn(i128, i128) -> i128| {
            Self::spanning(ty, &[apply(a0, b0), apply(a0, b1), apply(a1, b0), apply(a1, b1)])
        };
        let (a_bits, b_bits) = (a.unsigned_ends(ty), b.unsigned_ends(ty));
        let counts = b.meet(Self::up_to(i64::from(ty.bits()) - 1)).ends().map(|it| it.clamp(0, 63));
        let ones = |most: i64| Self::up_to(i64::MAX >> (most.leading_zeros() - 1));
        match op {
            Add => corners(a.ends(), b.ends(), |a, b| a + b),
            Sub => corners(a.ends(), b.ends(), |a, b| a - b),
            Mul => corners(a.ends(), b.ends(), |a, b| a * b),
            MulHighU => {
                let high = (a_bits[1] as u128 * b_bits[1] as u128) >> ty.bits();
                Self::spanning(ty, &[0, high as i128])
            }
            DivU => corners(a_bits, b_bits.map(|it| it.max(1)), |a, b| a / b),
            RemU => Self::spanning(ty, &[0, a_bits[1].min((b_bits[1] - 1).max(0))]),
            DivS if b.is_natural() => corners(a.ends(), b.ends().map(|it| it.max(1)), |a, b| a / b),
            DivS => corners(a.ends(), [-1, 1], |a, b| a * b),
            Shl => corners(a.ends(), counts, |a, count| a << count),
            ShrU => corners(a_bits, counts, |a, count| a >> count),
            ShrS => corners(a.ends(), counts, |a, count| a >> count),
            And | Or | Xor if let (Some(a), Some(b)) = (a.exact(), b.exact()) => {
                Some(Self::of(if op == And {
                    a & b
                } else if op == Or {
                    a | b
                } else {
                    a ^ b
                }))
            }
            And => Self::spanning(ty, &[0, a_bits[1].min(b_bits[1])]),
            Or if a.is_natural() && b.is_natural() => {
                Some(Self { lo: a.lo.max(b.lo), ..ones(a.hi.max(b.hi)) })
            }
            Or | Xor => {
                let natural = ones(a.hi.max(b.hi).max(!a.lo).max(!b.lo));
                Some(Self {
                    lo: if a.is_natural() && b.is_natural() { 0 } else { !natural.hi },
                    ..natural
                })
            }
            _ => None,
        }
    }

    /// The outcome of a comparison, if the ranges decide it.
    pub fn compare(op: Compare, ty: Type, a: Self, b: Self) -> Option<bool> {
        let is_unsigned = matches!(op, Compare::LtU | Compare::LeU);
        let [[a_lo, a_hi], [b_lo, b_hi]] =
            [a, b].map(|it| if is_unsigned { it.unsigned_ends(ty) } else { it.ends() });
        let decided = |is_true: bool, is_false: bool| (is_true || is_false).then_some(is_true);
        let (are_same, are_apart) = (a == b && a_lo == a_hi, a_hi < b_lo || b_hi < a_lo);
        match op {
            Compare::Eq => decided(are_same, are_apart),
            Compare::Ne => decided(are_apart, are_same),
            Compare::LtU | Compare::LtS => decided(a_hi < b_lo, a_lo >= b_hi),
            Compare::LeU | Compare::LeS => decided(a_hi <= b_lo, a_lo > b_hi),
            _ => None,
        }
    }
}
