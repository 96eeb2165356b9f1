//! Intervals of integers, and the interval that each operation gives.

use crate::{Binary, Compare, Type, Unary};

/// The steps by which a bound is widened. Each leaves room for some arithmetic in its type.
const STEPS: [i64; 5] = [0, 1 << 30, i32::MAX as i64, 1 << 62, i64::MAX];

/// The least and the greatest that an integer can be, read as signed. A `Bool` is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct Range {
    pub lo: i64,
    pub hi: i64,
}

impl Range {
    /// All `i64`s.
    pub const ANY: Self = Self { lo: i64::MIN, hi: i64::MAX };
    /// All `i32`s.
    pub const I32: Self = Self { lo: i32::MIN as i64, hi: i32::MAX as i64 };
    /// All `u32`s.
    pub const U32: Self = Self { lo: 0, hi: u32::MAX as i64 };

    /// One number.
    pub fn of(number: i64) -> Self {
        Self { lo: number, hi: number }
    }

    /// From 0 to `hi`.
    pub fn up_to(hi: i64) -> Self {
        Self { lo: 0, hi }
    }

    /// All that a register of this type can hold.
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

    /// Its number, if it has only one.
    pub fn exact(self) -> Option<i64> {
        (self.lo == self.hi).then_some(self.lo)
    }

    /// Whether `number` is in it.
    pub fn contains(self, number: i64) -> bool {
        self.lo <= number && number <= self.hi
    }

    /// Whether all of it is in `other`.
    pub fn is_within(self, other: Self) -> bool {
        other.lo <= self.lo && self.hi <= other.hi
    }

    /// Whether it has no negative number.
    pub fn is_natural(self) -> bool {
        self.lo >= 0
    }

    /// The distance between its ends.
    pub fn width(self) -> u64 {
        self.hi.abs_diff(self.lo)
    }

    /// The least range that holds both.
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

    /// The range of an `I32` once it is extended with zeros.
    pub fn zero_extended(self) -> Self {
        Self::spanning(Type::I64, &self.unsigned_ends(Type::I32)).unwrap_or(Self::U32)
    }

    /// A range that also holds `next`, and that can be widened only a few more times.
    pub fn widened(self, next: Self) -> Self {
        let step = |size: i64| STEPS.into_iter().find(|&it| it >= size).unwrap_or(i64::MAX);
        Self {
            lo: if next.lo >= self.lo {
                self.lo
            } else if next.lo >= 0 {
                0
            } else {
                !step((!next.lo).max(1))
            },
            hi: if next.hi <= self.hi { self.hi } else { step(next.hi) },
        }
    }

    /// The range of `op a`, or `None` if nothing is known.
    pub fn unary(op: Unary, ty: Type, a: Self) -> Option<Self> {
        let ones = if ty == Type::Bool { 1 } else { -1 };
        match op {
            Unary::Not => Some(Self { lo: ones - a.hi, hi: ones - a.lo }),
            Unary::CountOnes | Unary::LeadingZeros => Some(Self::up_to(32)),
            _ => None,
        }
    }

    /// The range of the remainder that has the dividend's sign.
    pub fn signed_remainder(self, divisor: Self) -> Self {
        let Self { lo, hi } = divisor;
        let most = (hi.max(lo.saturating_neg()) - i64::from(lo != i64::MIN)).max(0);
        Self { lo: self.lo.clamp(-most, 0), hi: self.hi.clamp(0, most) }
    }

    /// What is left of two ranges once their comparison has come out as `truth`.
    pub fn given(op: Compare, truth: bool, a: Self, b: Self) -> [Self; 2] {
        use Compare::*;
        match op {
            Eq | Ne if (op == Eq) == truth => [a.meet(b), b.meet(a)],
            Eq | Ne => [a.without(b), b.without(a)],
            LtU | LeU | LtS | LeS => {
                let (mut less, greater) = if truth { (a, b) } else { (b, a) };
                let gap = i64::from(matches!(op, LtS | LtU) == truth);
                if matches!(op, LtU | LeU) {
                    if !greater.is_natural() {
                        return [a, b];
                    }
                    less = less.meet(Self::up_to(i64::MAX));
                }
                less = less.meet(Self { hi: greater.hi.saturating_sub(gap), ..Self::ANY });
                let greater = greater.meet(Self { lo: less.lo.saturating_add(gap), ..Self::ANY });
                if truth { [less, greater] } else { [greater, less] }
            }
            FEq | FNe | FLt | FLe => [a, b],
        }
    }

    /// What is left if it differs from `other`.
    fn without(self, other: Self) -> Self {
        self.meet(match other.exact() {
            Some(it) if it == self.lo => Self { lo: it.saturating_add(1), ..self },
            Some(it) if it == self.hi => Self { hi: it.saturating_sub(1), ..self },
            _ => self,
        })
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
            RemU if a.lo == a.hi && b.lo == b.hi => {
                Self::spanning(ty, &[a_bits[0] % b_bits[0].max(1)])
            }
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
