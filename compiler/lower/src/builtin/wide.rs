//! The operators, casts and methods of 128-bit integers.

use super::BuiltInCall;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::Value;
use crate::number::U8;
use crate::number::character::{char_of, code_of, is_char};
use crate::number::{IntegerOp, Overflowed, Scalar, Wide};
use omp_front::{Primitive, Type};
use omp_syntax::Operator;
use omp_syntax::builtin::{Policy, with_policy};

/// An integer of any width, with its value in 128 bits.
pub(super) fn widened(number: Value<'_>) -> Flow<Wide<'_>> {
    let number = number.direct()?;
    Wide::of(&number)
        .map_or_else(|| number.scalar().map(|it| Wide::from_scalar(it, it.is_signed())), Ok)
}

impl<'a> Frame<'a> {
    /// `number as ty`, where each may have any width.
    pub fn cast(&self, number: Value<'a>, ty: &Type) -> Flow<Value<'a>> {
        let number = match (number.direct()?, is_char(ty)) {
            (letter, true) if code_of(&letter).is_some() => return Ok(letter),
            (Value::Scalar(byte), true) if byte.ty == U8 => return Ok(char_of(byte)),
            (other, _) => code_of(&other).map_or(other, Value::from),
        };
        Ok(match (Wide::of(&number), Wide::signedness(ty), ty) {
            (Some(wide), Some(is_signed), _) => Wide { is_signed, ..wide }.into(),
            (None, Some(is_signed), _) => Wide::from_scalar(number.scalar()?, is_signed).into(),
            (Some(wide), None, &Type::Primitive(ty)) => wide.cast(ty).into(),
            (None, None, &Type::Primitive(ty)) => number.scalar()?.cast(ty).into(),
            _ => return Err(Stop::mismatch()),
        })
    }

    /// Whether the integer type `ty` can hold `number`.
    pub(super) fn fits(&self, number: Value<'a>, ty: &Type) -> Flow<Scalar<'a>> {
        match (&number, ty) {
            (_, Type::Primitive(Primitive::Bool)) => {
                let number = widened(number)?.unsigned();
                return Ok(number.below(number.like(2)));
            }
            (Value::Scalar(number), &Type::Primitive(ty)) => return Ok(number.fits(ty)),
            _ => {}
        }
        let (converted, number) = (widened(self.cast(number.clone(), ty)?)?, widened(number)?);
        Ok(converted.equals(number) & !(converted.is_negative() ^ number.is_negative()))
    }

    /// An operator that is not a comparison. A unary one ignores `b`.
    pub fn wide_arithmetic(
        &self,
        operator: Operator,
        a: Wide<'a>,
        b: Value<'a>,
    ) -> Flow<Value<'a>> {
        let b = widened(b)?;
        Ok(match operator {
            Operator::Not => !a,
            Operator::BitAnd => a.bitwise(b, |a, b| a & b),
            Operator::BitOr => a.bitwise(b, |a, b| a | b),
            Operator::BitXor => a.bitwise(b, |a, b| a ^ b),
            _ => {
                return self.wide_operation(
                    None,
                    IntegerOp::of(operator).ok_or_else(Stop::mismatch)?,
                    a,
                    b,
                );
            }
        }
        .into())
    }

    pub(super) fn wide_operation(
        &self,
        policy: Option<Policy>,
        op: IntegerOp,
        a: Wide<'a>,
        b: Wide<'a>,
    ) -> Flow<Value<'a>> {
        let unknown = || Stop::construct("do this with 128 bits", "convert to `u64` first");
        let Overflowed { wrapped, overflows, downwards } =
            a.overflowing(op, b)?.ok_or_else(unknown)?;
        let saturated = a.least().only_if(downwards, !a.least()).only_if(overflows, wrapped);
        self.apply_policy(
            policy,
            op,
            [b.is_zero(), overflows],
            [wrapped, saturated].map(Value::from),
        )
    }

    pub(super) fn wide_method(&self, x: Wide<'a>, call: &BuiltInCall<'_, 'a>) -> Flow<Value<'a>> {
        let y = if call.arguments.is_empty() { x } else { widened(call.value(0)?)? };
        let (policy, name) =
            with_policy(call.name).map_or((None, call.name), |it| (Some(it.0), it.1));
        let bytes = || [x.low.bytes(), x.high.bytes()].concat().into_iter().map(Value::from);
        let rotated = |count: Scalar<'a>| {
            let right = x.unsigned().shifted_right(-count);
            x.shifted_left(count).bitwise(right, |a, b| a | b).into()
        };
        Ok(match name {
            "ilog2" | "ilog10" => {
                let op = IntegerOp::named(name).ok_or_else(Stop::mismatch)?;
                let log = if op == IntegerOp::Ilog2 { x.leading_zeros() ^ 127 } else { x.ilog10() };
                let fails = x.is_zero() | x.is_negative();
                self.apply_policy(policy, op, [fails; 2], [log; 2].map(Value::from))?
            }
            "midpoint" => {
                // The average rounded down, and then towards zero.
                let differing = x.bitwise(y, |a, b| a ^ b);
                let floor = x.bitwise(y, |a, b| a & b) + differing.shifted_right(x.low.like(1));
                let is_odd = (differing.low & 1).differs(0);
                (floor + x.like(1)).only_if(floor.is_negative() & is_odd, floor).into()
            }
            "is_multiple_of" => {
                let rest = x.overflowing(IntegerOp::Rem, y)?.ok_or_else(Stop::mismatch)?.wrapped;
                x.only_if(y.is_zero(), rest).is_zero().into()
            }
            "unbounded_shl" => x.shifted_left(y.low).only_if(y.low.below(128), x.like(0)).into(),
            "unbounded_shr" => {
                let sign = (!x.like(0)).only_if(x.is_negative(), x.like(0));
                x.shifted_right(y.low).only_if(y.low.below(128), sign).into()
            }
            "to_le" | "from_le" => x.into(),
            _ if let Some(op) = IntegerOp::named(name) => self.wide_operation(policy, op, x, y)?,
            "from" | "cast_signed" | "cast_unsigned" => self.cast(x.into(), &call.result)?,
            "is_negative" => x.is_negative().into(),
            "is_positive" => x.like(0).below(x).into(),
            "signum" => (!x.like(0))
                .only_if(x.is_negative(), x.like(0).only_if(x.is_zero(), x.like(1)))
                .into(),
            "unsigned_abs" => x.abs().unsigned().into(),
            "abs_diff" => (y - x).only_if(x.below(y), x - y).unsigned().into(),
            "div_ceil" if !x.is_signed => {
                let quotient = widened(self.wide_operation(None, IntegerOp::Div, x, y)?)?;
                quotient.only_if((quotient * y).equals(x), quotient + x.like(1)).into()
            }
            "count_ones" => (x.low.count_ones() + x.high.count_ones()).into(),
            "count_zeros" => ((!x.low).count_ones() + (!x.high).count_ones()).into(),
            "is_power_of_two" => (x.low.count_ones() + x.high.count_ones()).equals(1).into(),
            "leading_zeros" => x.leading_zeros().into(),
            "leading_ones" => (!x).leading_zeros().into(),
            "trailing_zeros" => x.trailing_zeros().into(),
            "trailing_ones" => (!x).trailing_zeros().into(),
            "rotate_left" => rotated(y.low),
            "rotate_right" => rotated(-y.low),
            "reverse_bits" => {
                Wide { low: x.high.reverse_bits(), high: x.low.reverse_bits(), ..x }.into()
            }
            "swap_bytes" | "to_be" | "from_be" => {
                Wide { low: x.high.swap_bytes(), high: x.low.swap_bytes(), ..x }.into()
            }
            "to_le_bytes" | "to_ne_bytes" => Value::Array(bytes().collect()),
            "to_be_bytes" => Value::Array(bytes().rev().collect()),
            _ => return Err(call.unknown()),
        })
    }
}
