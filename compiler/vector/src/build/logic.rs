//! Writes comparisons, selections and the operations on masks.

use super::Builder;
use crate::ir::*;
use omp_ir::{Binary, Compare, Type, Unary};

impl Builder {
    pub fn not(&mut self, a: Value) -> Value {
        self.unary(Unary::Not, a)
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::And, a, b)
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Or, a, b)
    }

    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        debug_assert_eq!(self.ty(a), self.ty(b));
        let ty = self.ty(a).truth();
        (self.fold(ty, [a, b], |[a, b]| omp_ir::Op::Compare(op, a, b)))
            .or_else(|| self.compare_truths(op, a, b))
            .or_else(|| self.expand_comparison(op, a, b))
            .unwrap_or_else(|| self.pure(ty, Op::Compare(op, a, b)))
    }

    /// Compares two conditions that have been turned into ones and zeros.
    fn compare_truths(&mut self, op: Compare, a: Value, b: Value) -> Option<Value> {
        let truth = |number| {
            let Op::Select(condition, one, zero) = self.op(number) else { return None };
            ([self.op(one), self.op(zero)] == [Op::Constant(1), Op::Constant(0)])
                .then_some(condition)
        };
        let (a, b) = truth(a).zip(truth(b)).filter(|_| matches!(op, Compare::Eq | Compare::Ne))?;
        let differ = self.binary(Binary::Xor, a, b);
        Some(if op == Compare::Ne { differ } else { self.not(differ) })
    }

    /// The lanes in which the mask `changed` differs from `old`, if it was made by flipping those.
    fn flips(&mut self, changed: Value, old: Value) -> Option<Value> {
        match self.op(changed) {
            Op::Unary(Unary::Not, it) if it == old => Some(self.like(old, 1)),
            Op::Binary(Binary::Xor, x, y) if x == old || y == old => {
                Some(if x == old { y } else { x })
            }
            _ => None,
        }
    }

    pub fn compare_with(&mut self, op: Compare, a: Value, bits: u64) -> Value {
        let b = self.like(a, bits);
        self.compare(op, a, b)
    }

    /// `condition` may be a scalar even if the others are vectors.
    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        match self.op(condition) {
            _ if a == b => return a,
            Op::Constant(truth) => return if truth != 0 { a } else { b },
            Op::Unary(Unary::Not, opposite) => return self.select(opposite, b, a),
            Op::Compare(Compare::FLt, x, y) if (x, y) == (a, b) => {
                return self.special(Special::Lesser, a, b);
            }
            Op::Compare(Compare::FLt, x, y) if (y, x) == (a, b) => {
                return self.special(Special::Greater, a, b);
            }
            Op::Compare(op @ (Compare::LtS | Compare::LeS | Compare::LtU | Compare::LeU), x, y)
                if self.has_extreme(a) && ((x, y) == (a, b) || (y, x) == (a, b)) =>
            {
                let [least, most] = match op {
                    Compare::LtS | Compare::LeS => [Special::MinS, Special::MaxS],
                    _ => [Special::MinU, Special::MaxU],
                };
                return self.special(if x == a { least } else { most }, a, b);
            }
            _ => {}
        }
        let ty = self.ty(a);
        let condition = self.splat(condition, ty.lanes);
        if ty.element == Type::Bool {
            let opposite = self.not(condition);
            for (chosen, changed, old) in [(condition, a, b), (opposite, b, a)] {
                if let Some(flips) = self.flips(changed, old) {
                    let flips = self.and(chosen, flips);
                    return self.binary(Binary::Xor, old, flips);
                }
            }
            let (then, otherwise) = (self.and(condition, a), self.and(opposite, b));
            return self.or(then, otherwise);
        }
        let condition = self.resize(condition, ty.bits);
        self.pure(ty, Op::Select(condition, a, b))
    }

    /// The lesser or the greater of two integers.
    pub fn extreme(&mut self, op: Special, a: Value, b: Value) -> Value {
        if self.has_extreme(a) {
            return self.special(op, a, b);
        }
        let is_signed = matches!(op, Special::MinS | Special::MaxS);
        let is_less = self.compare(if is_signed { Compare::LtS } else { Compare::LtU }, a, b);
        match op {
            Special::MinS | Special::MinU => self.select(is_less, a, b),
            _ => self.select(is_less, b, a),
        }
    }

    fn has_extreme(&self, a: Value) -> bool {
        self.ty(a).is_vector() && self.instructions.has_extremes(self.element(a))
    }

    /// A mask with lanes of this width. A scalar stays as it is.
    pub fn resize(&mut self, mask: Value, bits: u8) -> Value {
        let old = self.ty(mask);
        let ty = Ty { bits, ..old };
        match self.op(mask) {
            _ if !old.is_vector() || old == ty => mask,
            Op::Resize(original) => original,
            op @ (Op::Constant(_) | Op::Splat(_)) => self.pure(ty, op),
            Op::Unary(Unary::Not, opposite) => {
                let resized = self.resize(opposite, bits);
                self.not(resized)
            }
            _ => self.pure(ty, Op::Resize(mask)),
        }
    }

    pub fn any(&mut self, mask: Value) -> Value {
        self.summary(mask, true)
    }

    pub fn all(&mut self, mask: Value) -> Value {
        self.summary(mask, false)
    }

    fn summary(&mut self, mask: Value, is_any: bool) -> Value {
        let ty = Ty::scalar(Type::Bool);
        match self.op(mask) {
            _ if !self.ty(mask).is_vector() => mask,
            Op::Constant(truth) => self.literal(ty, truth),
            Op::Splat(scalar) => scalar,
            Op::Resize(original) => self.summary(original, is_any),
            Op::Unary(Unary::Not, opposite) => {
                let dual = self.summary(opposite, !is_any);
                self.not(dual)
            }
            _ => self.pure(ty, if is_any { Op::Any(mask) } else { Op::All(mask) }),
        }
    }

    /// An `I64` with a bit for each lane that is on.
    pub fn bits(&mut self, mask: Value) -> Value {
        match self.op(mask) {
            Op::Constant(truth) => self.i64(truth.wrapping_neg() >> (64 - self.ty(mask).lanes)),
            Op::Resize(original) => self.bits(original),
            _ => self.pure(Ty::scalar(Type::I64), Op::Bits(mask)),
        }
    }

    pub fn lowest_bit(&mut self, bits: Value) -> Value {
        self.pure(Ty::scalar(Type::I64), Op::LowestBit(bits))
    }
}
