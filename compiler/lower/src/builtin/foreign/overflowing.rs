//! The operators of std's `Wrapping` and `Saturating`.

use crate::builtin::wide::widened;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{RecordShape, Value};
use crate::number::{IntegerOp, Wide};
use omp_front::{Foreign, Type};
use omp_syntax::builtin::Policy;
use omp_syntax::{Literal, Operator};

/// The integer in a wrapper. The right operand of a shift or an `op=` may be a bare one.
fn integer_in<'a>(operand: &Value<'a>) -> Value<'a> {
    match operand {
        Value::Record(_, fields) if let [integer] = &fields[..] => integer.clone(),
        bare => bare.clone(),
    }
}

impl<'a> Frame<'a> {
    pub(super) fn overflowing_operator(
        &self,
        owner: Foreign,
        operator: Operator,
        operands: &[Value<'a>],
    ) -> Flow<Value<'a>> {
        let Value::Record(shape, _) = &operands[0] else { return Err(Stop::mismatch()) };
        let [a, b] = [&operands[0], &operands[operands.len() - 1]].map(integer_in);
        let policy = if owner == Foreign::Wrapping { Policy::Wrapping } else { Policy::Saturating };
        // std's `Saturating` has the plain `%`, which panics for `MIN % -1`.
        let is_plain = (policy, operator) == (Policy::Saturating, Operator::Rem);
        let op = match operator {
            Operator::Neg => Some(IntegerOp::Neg),
            _ => IntegerOp::of(operator).filter(|_| !is_plain),
        };
        let result = match (op, Wide::of(&a)) {
            (Some(op), Some(a)) => self.wide_operation(Some(policy), op, a, widened(b)?)?,
            (Some(op), None) => self.with_policy(policy, op, a.scalar()?, b.scalar()?)?,
            (None, None) if operator == Operator::Not => (!a.scalar()?).into(),
            (None, _) => self.calculate(operator, a, b)?,
        };
        Ok(Value::Record(shape.clone(), vec![result]))
    }

    /// The `sum` or the `product` of `items`, which is a `ty`.
    pub(super) fn overflowing_total(
        &self,
        owner: Foreign,
        operator: Operator,
        items: &Value<'a>,
        ty: &Type,
    ) -> Flow<Value<'a>> {
        let record = ty.as_record().ok_or_else(Stop::mismatch)?;
        let zero = Value::zeros(self.code, &record.fields[0].ty).ok_or_else(Stop::mismatch)?;
        let identity =
            self.literal_like(&Literal::Int((operator == Operator::Mul).into()), zero)?;
        let start = Value::Record(RecordShape::Described(record.clone()), vec![identity]);
        self.fold(items, start, |total, item| {
            self.overflowing_operator(owner, operator, &[total, item.direct()?])
        })
    }
}
