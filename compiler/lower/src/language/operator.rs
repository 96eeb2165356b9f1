//! Unary, binary and compound operators.

use super::traits::PARTIAL_ORDER;
use super::{CodeOrigin, Frame, Intent};
use crate::code::{Flow, Stop};
use crate::memory::{Place, Value};
use crate::number::Wide;
use crate::number::{I32, IntegerOp, Scalar};
use omp_front::{Callee, Describe, Fact};
use omp_syntax::{Expr, Operation, Operator};

impl<'a> Frame<'a> {
    pub fn operation(&self, operation: &Operation) -> Flow<Value<'a>> {
        let Operation { operator, ref left, ref right, assigns, overload, line, .. } = *operation;
        if let Some(slot) = overload {
            self.at(line);
            if let Callee::Foreign(owner) = self.callee(slot) {
                return self.foreign_operation(owner, operation);
            }
            let name = format!("{operator:?}");
            if let Some(describe) = self.declared(self.callee(slot), &name)? {
                return self.overloaded(operation, describe, &name);
            }
        }
        let Some(right) = right else { return self.unary(operation) };
        if assigns {
            let (target, operand) = self.operands_of_assignment(operation, right)?;
            self.at(line);
            return target
                .store(self.calculate(operator, target.load()?, operand)?)
                .map(|()| Value::UNIT);
        }
        let (a, b) = (self.value(left)?, self.value(right)?);
        self.at(line);
        Ok(Value::Scalar(match operator {
            Operator::Eq => self.equal(a, b)?,
            Operator::Ne => !self.equal(a, b)?,
            Operator::Lt | Operator::Le | Operator::Gt | Operator::Ge => {
                self.compare(PARTIAL_ORDER, a, b)?.satisfies(operator)
            }
            _ => return self.calculate(operator, a, b),
        }))
    }

    /// The place and the operand of `op=`. Rust evaluates the place first, unless both operands are
    /// primitives.
    fn operands_of_assignment(
        &self,
        operation: &Operation,
        right: &Expr,
    ) -> Flow<(Place<'a>, Value<'a>)> {
        let target = || Flow::Ok(self.place_for(&operation.left, Intent::Change)?.peeled());
        if let Some(Fact::PrimitiveOperands(false)) =
            operation.primitive_operands.map(|slot| self.fact(slot))
        {
            return Ok((target()?, self.value(right)?.direct()?));
        }
        let operand = self.value(right)?.direct()?;
        Ok((target()?, operand))
    }

    fn overloaded(&self, operation: &Operation, describe: Describe, name: &str) -> Flow<Value<'a>> {
        use Operator::{Eq, Ge, Gt, Le, Lt, Ne};
        let compares = matches!(operation.operator, Eq | Ne | Lt | Le | Gt | Ge);
        let operand = |expr, borrowed| match borrowed {
            true => {
                self.place_for(expr, Intent::changes_if(operation.assigns)).map(Value::Reference)
            }
            false => self.value(expr),
        };
        let mut arguments = vec![operand(&operation.left, compares || operation.assigns)?];
        if let Some(right) = &operation.right {
            arguments.push(operand(right, compares)?);
        }
        self.at(operation.line);
        match self.enter(describe, self.origin, name)?.run(arguments)? {
            // An ordering operator calls `partial_cmp`, which gives an `Option<Ordering>`.
            Value::Option(present, ordering) if compares => {
                let Some(ordering) = ordering else { return Ok(present.into()) };
                Ok((present & ordering.scalar()?.satisfies(operation.operator)).into())
            }
            result if operation.operator == Ne => Ok((!result.scalar()?).into()),
            result => Ok(result),
        }
    }

    fn unary(&self, operation: &Operation) -> Flow<Value<'a>> {
        let operand = self.value(&operation.left)?.direct()?;
        self.at(operation.line);
        if let Some(wide) = Wide::of(&operand) {
            return self.wide_arithmetic(operation.operator, wide, operand);
        }
        let operand = operand.scalar()?;
        Ok(Value::Scalar(match operation.operator {
            Operator::Not => !operand,
            _ if operand.is_float() => -operand,
            _ => self.integer(IntegerOp::Neg, operand, operand)?,
        }))
    }

    /// [`arithmetic`](Self::arithmetic), on numbers of any width.
    pub fn calculate(&self, operator: Operator, a: Value<'a>, b: Value<'a>) -> Flow<Value<'a>> {
        let (a, b) = (a.direct()?, b.direct()?);
        let b = match (Wide::of(&a), Wide::of(&b)) {
            (Some(a), _) => return self.wide_arithmetic(operator, a, b),
            // Only a shift has operands of two types, and its count matters only if it is small.
            (None, Some(count)) => count.low | count.high.differs(0).select(count.low.like(128), 0),
            (None, None) => b.scalar()?,
        };
        self.arithmetic(operator, a.scalar()?, b).map(Value::from)
    }

    /// A binary operator that is not a comparison.
    pub fn arithmetic(&self, operator: Operator, a: Scalar<'a>, b: Scalar<'a>) -> Flow<Scalar<'a>> {
        let op = match operator {
            _ if a.is_float() => return self.float_arithmetic(operator, a, b),
            Operator::BitAnd => return Ok(a & b),
            Operator::BitOr => return Ok(a | b),
            Operator::BitXor => return Ok(a ^ b),
            _ => IntegerOp::of(operator).ok_or_else(Stop::mismatch)?,
        };
        self.integer(op, a, b)
    }

    /// An integer operation that panics where std's does in this function's build.
    pub fn integer(&self, op: IntegerOp, a: Scalar<'a>, b: Scalar<'a>) -> Flow<Scalar<'a>> {
        self.check_divisor(op, b)?;
        if !(self.checks_overflow() || op.is_always_checked() && self.origin == CodeOrigin::User) {
            return op.wrapping(a, b);
        }
        let result = op.overflowing(a, b)?;
        self.fail_if(result.overflows, op.overflow_message(), &[])?;
        Ok(result.wrapped)
    }

    pub fn check_divisor(&self, op: IntegerOp, divisor: Scalar<'a>) -> Flow<()> {
        op.zero_message().map_or(Ok(()), |text| self.fail_if(divisor.equals(0), text, &[]))
    }
}

impl Scalar<'_> {
    /// The discriminant of the `Ordering` of two numbers.
    pub fn ordering(self, other: Self) -> Self {
        self.above(other).cast(I32) - self.below(other).cast(I32)
    }

    /// Whether a comparison holds, given the discriminant of its operands' `Ordering`.
    pub fn satisfies(self, comparison: Operator) -> Self {
        match comparison {
            Operator::Lt => self.below(0),
            Operator::Le => self.at_most(0),
            Operator::Gt => self.above(0),
            Operator::Ge => self.at_least(0),
            Operator::Ne => self.differs(0),
            _ => self.equals(0),
        }
    }
}
