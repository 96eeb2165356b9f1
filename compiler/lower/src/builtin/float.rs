//! The methods of floats.

use super::BuiltInCall;
use crate::code::Flow;
use crate::language::Frame;
use crate::memory::Value;
use crate::number::{I32, Scalar};
use omp_front::Primitive;
use omp_ir::Unary;
use omp_syntax::Operator;
use std::num::FpCategory::{Infinite, Nan, Normal, Subnormal, Zero};

impl<'a> Frame<'a> {
    pub(super) fn float_method(
        &self,
        x: Scalar<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let y = if call.arguments.is_empty() { x } else { call.scalar(0)? };
        let factor = |single: f32, double| {
            x.float(if x.ty == Primitive::F32 { single.into() } else { double })
        };
        let remainder = || self.float_arithmetic(Operator::Rem, x, y);
        Ok(Value::Scalar(match call.name {
            "abs" => x.abs(),
            "abs_sub" => x.at_most(y).select(x.like(0), x - y),
            "signum" => x.is(Nan).select(x, x.like(1).copysign(x)),
            "copysign" => x.copysign(y),
            "midpoint" => x.float_midpoint(y),
            "floor" => x.unary(Unary::Floor),
            "ceil" => x.unary(Unary::Ceil),
            "trunc" => x.unary(Unary::Trunc),
            "round" => x.round(),
            "round_ties_even" => x.unary(Unary::RoundEven),
            "fract" => x - x.unary(Unary::Trunc),
            "next_up" => x.neighbour(true),
            "next_down" => x.neighbour(false),
            "recip" => self.divide(x.like(1), x)?,
            "sqrt" => self.sqrt(x)?,
            "mul_add" => self.mul_add(x, y, call.scalar(1)?)?,
            "div_euclid" => {
                let quotient = self.divide(x, y)?.unary(Unary::Trunc);
                remainder()?
                    .below(0)
                    .select(y.above(0).select(quotient - 1, quotient + 1), quotient)
            }
            "rem_euclid" => {
                let rest = remainder()?;
                rest.below(0).select(rest + y.abs(), rest)
            }
            "to_degrees" => x * factor(1f32.to_degrees(), 1f64.to_degrees()),
            "to_radians" => x * factor(1f32.to_radians(), 1f64.to_radians()),
            "is_nan" => x.is(Nan),
            "is_infinite" => x.is(Infinite),
            "is_normal" => x.is(Normal),
            "is_subnormal" => x.is(Subnormal),
            "is_finite" => x.is_finite(),
            "is_sign_negative" | "is_negative" => x.has_sign(),
            "is_sign_positive" | "is_positive" => !x.has_sign(),
            "to_bits" => x.bits(),
            "classify" => {
                let number = |category| self.code.constant(I32, category as u64);
                let choose = |other, category| x.is(category).select(number(category), other);
                let others = [Nan, Infinite, Zero, Subnormal];
                return call.variant(others.into_iter().fold(number(Normal), choose));
            }
            "total_cmp" => return call.variant(x.rank().ordering(y.rank())),
            name => {
                let arguments = if call.arguments.is_empty() { &[x][..] } else { &[x, y] };
                return self.elementary(name, arguments);
            }
        }))
    }
}
