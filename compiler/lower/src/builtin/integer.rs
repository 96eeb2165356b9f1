//! The methods of integers.

use super::BuiltInCall;
use crate::code::Flow;
use crate::language::Frame;
use crate::memory::Value;
use crate::number::{IntegerOp, Overflowed, Scalar, U64};
use omp_ir::Binary;
use omp_syntax::builtin::{Policy, with_policy};

impl<'a> Frame<'a> {
    pub(super) fn integer_method(
        &self,
        x: Scalar<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let y = if call.arguments.is_empty() { x } else { call.scalar(0)? };
        if let Some((policy, name)) = with_policy(call.name) {
            return self.with_policy(
                policy,
                IntegerOp::named(name).ok_or_else(|| call.unknown())?,
                x,
                y,
            );
        }
        Ok(Value::Scalar(match call.name {
            name if let Some(op) = IntegerOp::named(name) => self.integer(op, x, y)?,
            "carrying_add" => {
                let (sum, carry) = (x + y, call.scalar(1)?.cast(x.ty));
                return Ok(Value::pair(sum + carry, sum.below(x) | (sum + carry).below(sum)));
            }
            "carrying_mul" => return Ok(carrying_mul(x, y, call.scalar(1)?)),
            "signum" => x.signum(),
            "is_positive" => x.above(0),
            "is_negative" => x.below(0),
            "unsigned_abs" => x.abs().bits(),
            "abs_diff" => x.below(y).select(y - x, x - y).bits(),
            "abs_sub" => {
                let y = x.min(y);
                self.integer(IntegerOp::Sub, x, y)?
            }
            "midpoint" => {
                // The average rounded down, and then towards zero.
                let floor = (x & y) + ((x ^ y) >> 1);
                floor + (floor.below(0).cast(x.ty) & (x ^ y))
            }
            "div_ceil" if !x.is_signed() => {
                self.check_divisor(IntegerOp::Div, y)?;
                x.div_ceil(y)
            }
            "is_multiple_of" => y.equals(0).select(x, IntegerOp::Rem.wrapping(x, y)?).equals(0),
            "is_power_of_two" => x.count_ones().equals(1),
            "cast_signed" | "cast_unsigned" | "from_bits" => {
                x.reinterpret(call.primitive_result()?)
            }
            "count_ones" => x.count_ones(),
            "count_zeros" => (!x).count_ones(),
            "leading_zeros" => x.leading_zeros(),
            "leading_ones" => (!x).leading_zeros(),
            "trailing_zeros" => x.trailing_zeros(),
            "trailing_ones" => (!x).trailing_zeros(),
            "reverse_bits" => x.reverse_bits(),
            "rotate_left" => x.rotate_left(y),
            "rotate_right" => x.rotate_left(-y),
            "swap_bytes" => {
                Scalar::from_bytes(&x.bytes().into_iter().rev().collect::<Vec<_>>(), x.ty)
            }
            _ => return Err(call.unknown()),
        }))
    }

    fn with_policy(
        &self,
        policy: Policy,
        op: IntegerOp,
        x: Scalar<'a>,
        y: Scalar<'a>,
    ) -> Flow<Value<'a>> {
        if policy != Policy::Checked {
            self.check_divisor(op, y)?;
        }
        if policy == Policy::Wrapping {
            return op.wrapping(x, y).map(Value::from);
        }
        let Overflowed { wrapped, overflows, downwards } = op.overflowing(x, y)?;
        Ok(match policy {
            Policy::Saturating => {
                overflows.select(downwards.select(x.least(), x.greatest()), wrapped).into()
            }
            Policy::Checked if op.zero_message().is_some() => {
                Value::option(!overflows & y.differs(0), wrapped)
            }
            Policy::Checked => Value::option(!overflows, wrapped),
            _ => Value::pair(wrapped, overflows),
        })
    }
}

/// The low and the high half of `a * b + carry`, which are unsigned.
fn carrying_mul<'a>(a: Scalar<'a>, b: Scalar<'a>, carry: Scalar<'a>) -> Value<'a> {
    let low = a * b + carry;
    let high = match a.width() {
        32 | 64 => a.binary(Binary::MulHighU, b) + low.below(carry).cast(a.ty),
        width => ((a.cast(U64) * b.cast(U64) + carry.cast(U64)) >> i64::from(width)).cast(a.ty),
    };
    Value::pair(low, high)
}
