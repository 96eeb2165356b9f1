//! The range of one operation, from those of its operands at that place.

use super::{DEPTH, Walk};
use crate::analysis::Range;
use crate::ir::*;
use omp_ir::{Binary, Compare, Convert, Type};

impl Walk<'_> {
    /// The range of `a - b` in unbounded integers, saturated.
    fn difference(&self, a: Value, b: Value) -> Range {
        let (x, y) = (self.here(a), self.here(b));
        let plain = Range { lo: x.lo.saturating_sub(y.hi), hi: x.hi.saturating_sub(y.lo) };
        let opposite = |end: i64| if end == i64::MAX { i64::MIN } else { end.saturating_neg() };
        let negated = |it: Range| Range { lo: opposite(it.hi), hi: opposite(it.lo) };
        let known = |(a, b)| {
            let mut recent = self.orders.iter().rev().take(32);
            let ordered =
                recent.find(|it| (it.1, it.0) == (a, b)).map(|it| Range { lo: it.2, ..Range::ANY });
            let step = match self.source.function.op(a) {
                Op::Binary(op @ (Binary::Add | Binary::Sub), x, y)
                    if x == b && self.is_exact(a) =>
                {
                    Some(if op == Binary::Add { self.here(y) } else { negated(self.here(y)) })
                }
                Op::Binary(Binary::Add, x, y) if y == b && self.is_exact(a) => Some(self.here(x)),
                _ => None,
            };
            step.or(ordered).unwrap_or(Range::ANY)
        };
        plain.meet(known((a, b))).meet(negated(known((b, a))))
    }

    /// Whether a sum or a difference doesn't wrap.
    pub(super) fn is_exact(&self, value: Value) -> bool {
        let (Op::Binary(op, ..), [a, b, _]) =
            (self.source.function.op(value), self.ranges.operands(value))
        else {
            return false;
        };
        Range::binary(op, self.source.function.element(value), a, b).is_some()
    }

    /// `looks_into_arms` says whether the arms of a selection are evaluated under its condition.
    pub(super) fn evaluate(&mut self, value: Value, looks_into_arms: bool) -> Range {
        let function = &self.source.function;
        let ty = function.element(value);
        let known = match function.op(value) {
            _ if ty.is_float() => None,
            Op::Word(position) => Some(self.source.words[position as usize]),
            Op::Read(from) if from.cell.bytes() < 4 => {
                Some(Range::up_to((1 << (8 * from.cell.bytes())) - 1))
            }
            Op::Unary(op, a) => Range::unary(op, ty, self.here(a)),
            Op::Binary(op, a, b) => self.binary(op, ty, a, b),
            Op::Compare(op, a, b) => self.compare(op, a, b).map(|truth| Range::of(truth.into())),
            Op::Select(.., cast) if self.ranges.is_unsaturated(function, value) => {
                Some(self.here(cast))
            }
            Op::Select(condition, a, b) => {
                let possible = [(true, a), (false, b)].map(|(truth, arm)| {
                    self.here(condition).contains(truth.into()).then(|| {
                        self.scoped(|this| {
                            this.assume(condition, truth, DEPTH);
                            let again =
                                looks_into_arms && matches!(function.op(arm), Op::Binary(..));
                            let range = this.here(arm);
                            if again { range.meet(this.evaluate(arm, false)) } else { range }
                        })
                    })
                });
                possible.into_iter().flatten().reduce(Range::join)
            }
            Op::Convert(Convert::ZeroExtend, a) => Some(self.here(a).zero_extended()),
            Op::Convert(Convert::SignExtend | Convert::Truncate, a) => Some(self.here(a)),
            Op::Convert(op @ (Convert::FloatToSigned | Convert::FloatToUnsigned), a) => {
                let [lo, hi] = float_bounds(function, a, DEPTH);
                let lo = if op == Convert::FloatToUnsigned { 0 } else { lo as i64 };
                // An unsigned result may be negative when it is read as signed.
                let plain = (hi < i64::MAX as f64).then_some(Range { lo, hi: (hi as i64).max(lo) });
                let small = Range { lo: lo.max(Range::I32.lo), ..Range::I32 };
                if self.ranges.small_casts.contains(&value) {
                    Some(small.meet(plain.unwrap_or(small)))
                } else {
                    plain
                }
            }
            _ => None,
        };
        known.filter(|it| it.is_within(Range::whole(ty))).unwrap_or(Range::whole(ty))
    }

    fn binary(&self, op: Binary, ty: Type, a: Value, b: Value) -> Option<Range> {
        if op == Binary::Sub
            && let Some((divisor, true)) = self.source.function.divisor_of_remainder(a, b)
        {
            return Some(self.here(a).signed_remainder(self.here(divisor)));
        }
        let plain = Range::binary(op, ty, self.here(a), self.here(b))?;
        Some(if op == Binary::Sub { plain.meet(self.difference(a, b)) } else { plain })
    }

    fn compare(&self, op: Compare, a: Value, b: Value) -> Option<bool> {
        let (ty, x, y) = (self.source.function.element(a), self.here(a), self.here(b));
        let signed = match op {
            _ if ty.is_float() => return None,
            Compare::LtU if x.is_natural() && y.is_natural() => Some(Compare::LtS),
            Compare::LeU if x.is_natural() && y.is_natural() => Some(Compare::LeS),
            Compare::LtU | Compare::LeU => None,
            _ => Some(op),
        };
        Range::compare(op, ty, x, y)
            .or_else(|| Range::compare(signed?, Type::I64, self.difference(a, b), Range::of(0)))
    }
}

impl Function {
    /// `d` and whether it is signed, if `product` is `a / d * d`, so that `a - product` is a remainder.
    pub fn divisor_of_remainder(&self, a: Value, product: Value) -> Option<(Value, bool)> {
        let Op::Binary(op, x, y) = self.op(product) else { return None };
        [(x, y), (y, x)].into_iter().find_map(|(quotient, factor)| {
            let Op::Binary(op_of_quotient @ (Binary::DivS | Binary::DivU), dividend, divisor) =
                self.op(quotient)
            else {
                return None;
            };
            let is_multiple = (op == Binary::Mul && factor == divisor)
                || self
                    .constant(divisor)
                    .is_some_and(|it| self.multiple(product) == Some((quotient, it.signed())));
            (dividend == a && is_multiple).then_some((divisor, op_of_quotient == Binary::DivS))
        })
    }
}

/// Bounds on a float that isn't NaN, from the selections that clamp it.
fn float_bounds(function: &Function, value: Value, depth: u32) -> [f64; 2] {
    let number = |it| function.constant(it).map(|it| it.float()).filter(|it| !it.is_nan());
    match function.op(value) {
        _ if let Some(it) = number(value) => [it; 2],
        Op::Select(condition, a, b) if depth > 0 => {
            let [mut first, second] = [a, b].map(|it| float_bounds(function, it, depth - 1));
            let tests = match function.op(condition) {
                Op::Binary(Binary::And, x, y) => [x, y],
                _ => [condition; 2],
            };
            for test in tests {
                match function.op(test) {
                    Op::Compare(Compare::FLe | Compare::FLt, x, y)
                        if y == a
                            && let Some(it) = number(x) =>
                    {
                        first[0] = first[0].max(it)
                    }
                    Op::Compare(Compare::FLt, x, y)
                        if x == a
                            && let Some(it) = number(y) =>
                    {
                        first[1] = first[1].min(it.next_down())
                    }
                    _ => {}
                }
            }
            [first[0].min(second[0]), first[1].max(second[1])]
        }
        _ => [f64::NEG_INFINITY, f64::INFINITY],
    }
}
