//! The methods of integers.

use super::BuiltInCall;
use super::character::ascii;
use crate::code::Flow;
use crate::language::Frame;
use crate::memory::Value;
use crate::number::U8;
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
            "ilog" => {
                self.fail_if(y.below(2), "base of integer logarithm must be at least 2", &[])?;
                self.integer(IntegerOp::Ilog, x, y)?
            }
            name if let Some(op) = IntegerOp::named(name) => self.integer(op, x, y)?,
            "carrying_add" => {
                let (sum, carry) = (x + y, call.scalar(1)?.cast(x.ty));
                return Ok(Value::pair(sum + carry, sum.below(x) | (sum + carry).below(sum)));
            }
            "borrowing_sub" if !x.is_signed() => {
                let (difference, borrow) = (x - y, call.scalar(1)?.cast(x.ty));
                return Ok(Value::pair(difference - borrow, x.below(y) | difference.below(borrow)));
            }
            "carrying_mul" | "carrying_mul_add" if !x.is_signed() => {
                let addends = (1..call.arguments.len()).map(|position| call.scalar(position));
                return Ok(carrying_mul(x, y, &addends.collect::<Flow<Vec<_>>>()?));
            }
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
            "swap_bytes" | "to_be" | "from_be" => x.swap_bytes(),
            "to_le" | "from_le" => x,
            "unbounded_shl" => y.below(i64::from(x.width())).select(x << y, 0),
            "unbounded_shr" => {
                y.below(i64::from(x.width())).select(x >> y, x.below(0).select(x.like(-1), 0))
            }
            name if x.ty == U8
                && let Some(result) = ascii(name, x, y) =>
            {
                result
            }
            _ => return Err(call.unknown()),
        }))
    }

    pub(super) fn with_policy(
        &self,
        policy: Policy,
        op: IntegerOp,
        x: Scalar<'a>,
        y: Scalar<'a>,
    ) -> Flow<Value<'a>> {
        if policy == Policy::Wrapping {
            self.check_divisor(op, y)?;
            return op.wrapping(x, y).map(Value::from);
        }
        let Overflowed { wrapped, overflows, downwards } = op.overflowing(x, y)?;
        let saturated = match policy {
            Policy::Saturating => {
                overflows.select(downwards.select(x.least(), x.greatest()), wrapped)
            }
            _ => wrapped,
        };
        self.apply_policy(
            Some(policy),
            op,
            [y.equals(0), overflows],
            [wrapped, saturated].map(Value::from),
        )
    }

    /// The result of an operation under `policy`, or without one as an operator gives it.
    pub(super) fn apply_policy(
        &self,
        policy: Option<Policy>,
        op: IntegerOp,
        [is_by_zero, overflows]: [Scalar<'a>; 2],
        [wrapped, saturated]: [Value<'a>; 2],
    ) -> Flow<Value<'a>> {
        match (policy, op.zero_message()) {
            (Some(Policy::Checked), Some(_)) => {
                return Ok(Value::option(!overflows & !is_by_zero, wrapped));
            }
            (_, Some(text)) => self.fail_if(is_by_zero, text, &[])?,
            _ => {}
        }
        if policy
            .map_or(self.checks_overflow() || op.is_always_checked(), |it| it == Policy::Strict)
        {
            self.fail_if(overflows, op.overflow_message(), &[])?;
        }
        Ok(match policy {
            Some(Policy::Saturating) => saturated,
            Some(Policy::Checked) => Value::option(!overflows, wrapped),
            Some(Policy::Overflowing) => Value::pair(wrapped, overflows),
            _ => wrapped,
        })
    }
}

/// The low and the high half of `a * b` plus the `addends`, which are all unsigned.
fn carrying_mul<'a>(a: Scalar<'a>, b: Scalar<'a>, addends: &[Scalar<'a>]) -> Value<'a> {
    let high = match a.width() {
        32 | 64 => a.binary(Binary::MulHighU, b),
        width => ((a.cast(U64) * b.cast(U64)) >> i64::from(width)).cast(a.ty),
    };
    let add = |(low, high): (Scalar<'a>, Scalar<'a>), &addend: &Scalar<'a>| {
        (low + addend, high + (low + addend).below(addend).cast(a.ty))
    };
    let (low, high) = addends.iter().fold((a * b, high), add);
    Value::pair(low, high)
}
