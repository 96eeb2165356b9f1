//! The range of one operation, from those of its operands at that place.

use super::walk::Walk;
use crate::*;

impl Walk<'_> {
    /// `looks_into_arms` says whether the arms of a selection are evaluated under its condition.
    pub fn evaluate(&mut self, op: Op, looks_into_arms: bool) -> Range {
        let (ty, teams) = (self.kernel.result_type(&op), i64::from(self.launch.teams));
        let known = match op {
            _ if ty.is_float() => None,
            Op::Constant(it) if ty == Type::Bool => Some(Range::of(it.bits as i64)),
            Op::Constant(it) => Some(Range::of(it.signed())),
            Op::Argument(position) => Some(self.launch.arguments[position as usize]),
            Op::Query(Query::Team) => Some(Range::up_to(teams - 1)),
            Op::Query(Query::Teams) => Some(Range { lo: 1, hi: teams }),
            Op::Query(Query::Thread | Query::Lane | Query::Subgroup) => {
                Some(Range::up_to(i64::from(self.kernel.team_size) - 1))
            }
            Op::Get(variable) => Some(self.content(variable)),
            Op::Load(Address::Buffer { cell, .. }) if cell.bytes() < 4 => {
                Some(Range::up_to((1 << (8 * cell.bytes())) - 1))
            }
            Op::Unary(op, a) => Range::unary(op, ty, self.here(a)),
            Op::Binary(Binary::Sub, a, b) if let Some(range) = self.remainder(a, b) => Some(range),
            Op::Binary(op, a, b) => Range::binary(op, ty, self.here(a), self.here(b)),
            Op::Compare(op, a, b) => {
                let truth = Range::compare(op, self.kernel.type_of(a), self.here(a), self.here(b));
                truth.map(|it| Range::of(it.into()))
            }
            Op::Select(condition, a, b) => {
                let arms = [(true, a), (false, b)].map(|(truth, arm)| {
                    let is_possible = self.here(condition).contains(truth.into());
                    is_possible.then(|| {
                        self.scoped(|this| this.arm(condition, truth, arm, looks_into_arms))
                    })
                });
                arms.into_iter().flatten().reduce(Range::join)
            }
            Op::Convert(Convert::ZeroExtend, a, _) => Some(self.here(a).zero_extended()),
            Op::Convert(Convert::SignExtend | Convert::Truncate, a, _) => Some(self.here(a)),
            _ => None,
        };
        known.filter(|it| it.is_within(Range::whole(ty))).unwrap_or(Range::whole(ty))
    }

    fn arm(&mut self, condition: Value, truth: bool, arm: Value, looks_into: bool) -> Range {
        self.assume(condition, truth);
        match self.definition(arm) {
            op @ Op::Binary(..) if looks_into => self.here(arm).meet(self.evaluate(op, false)),
            _ => self.here(arm),
        }
    }

    /// The range of `a - product`, if `product` is `a / d * d`.
    fn remainder(&self, a: Value, product: Value) -> Option<Range> {
        let Op::Binary(Binary::Mul, x, y) = self.definition(product) else { return None };
        [(x, y), (y, x)].into_iter().find_map(|(quotient, divisor)| {
            let (dividend, by) = (self.here(a), self.here(divisor));
            match self.definition(quotient) {
                op if op == Op::Binary(Binary::DivU, a, divisor) => {
                    Range::binary(Binary::RemU, self.kernel.type_of(a), dividend, by)
                }
                op => (op == Op::Binary(Binary::DivS, a, divisor))
                    .then(|| dividend.signed_remainder(by)),
            }
        })
    }
}
