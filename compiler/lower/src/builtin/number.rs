//! The methods that all primitives share, and those of `bool` and `Ordering`.

use super::BuiltInCall;
use crate::code::Flow;
use crate::language::Frame;
use crate::memory::Value;
use crate::number::Scalar;
use omp_front::{Primitive, Type};
use omp_syntax::Operator;

impl<'a> Frame<'a> {
    pub(super) fn number_method(
        &self,
        x: Scalar<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let code = self.code;
        match call.name {
            "min" | "max" => self.extreme(call.name == "max", x.into(), call.scalar(0)?.into()),
            "clamp" => {
                let (low, high) = (call.scalar(0)?, call.scalar(1)?);
                let text = match x.is_float() {
                    true => "min > max, or either was NaN. min = {}, max = {}",
                    false => "min > max. min = {}, max = {}",
                };
                self.fail_if(!low.at_most(high), text, &[low, high])?;
                Ok(x.below(low).select(low, x.above(high).select(high, x)).into())
            }
            "cmp" if !x.is_float() => call.variant(x.ordering(call.scalar(0)?)),
            "partial_cmp" if let Type::Option(ordering) = &call.result => {
                let y = call.scalar(0)?;
                let ordering = Value::from_words(ordering, &mut || x.ordering(y));
                Ok(Value::option(
                    x.at_most(y) | x.above(y),
                    ordering.ok_or_else(|| call.unknown())?,
                ))
            }
            "is_zero" => Ok(x.equals(0).into()),
            "is_one" => Ok(x.equals(1).into()),
            "from" | "to_f32" | "to_f64" | "to_i32" | "to_i64" | "to_u32" | "to_u64"
            | "to_usize" => match &call.result {
                Type::Primitive(to) => Ok(x.cast(*to).into()),
                // As num-traits converts.
                Type::Option(to) if let Type::Primitive(to) = **to => {
                    Ok(Value::option(x.fits(to), x.cast(to)))
                }
                _ => Err(call.unknown()),
            },
            "to_le_bytes" | "to_ne_bytes" => {
                Ok(Value::Array(x.bytes().into_iter().map(Value::from).collect()))
            }
            "to_be_bytes" => {
                Ok(Value::Array(x.bytes().into_iter().rev().map(Value::from).collect()))
            }
            "then_some" => Ok(Value::option(x, call.value(0)?)),
            "then" => {
                let some = || Ok(Value::some(code, self.apply(&call.value(0)?, Vec::new())?));
                code.branch(x, some, || Ok(Value::none(code)))
            }
            _ => match x.ty {
                Primitive::Int { .. } => self.integer_method(x, call),
                Primitive::F32 | Primitive::F64 => self.float_method(x, call),
                Primitive::Bool => Err(call.unknown()),
            },
        }
    }

    /// `min`, `max` or `clamp` of references, which give one of those references.
    pub(super) fn choose_reference(
        &self,
        x: Value<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let operand = |position| self.coerce(call.value(position)?, &call.result);
        if call.name != "clamp" {
            return self.extreme(call.name == "max", x, operand(0)?);
        }
        let (code, low, high) = (self.code, operand(0)?, operand(1)?);
        let text = "assertion failed: min <= max";
        self.fail_if(!self.precedes(low.clone(), high.clone(), true)?, text, &[])?;
        let is_high = self.precedes(high.clone(), x.clone(), false)?;
        let is_low = self.precedes(x.clone(), low.clone(), false)?;
        code.branch(is_low, || Ok(low), || code.branch(is_high, || Ok(high), || Ok(x)))
    }

    pub(super) fn ordering_method(
        &self,
        ordering: Value<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let comparison = match call.name {
            "is_lt" => Operator::Lt,
            "is_le" => Operator::Le,
            "is_eq" => Operator::Eq,
            "is_ne" => Operator::Ne,
            "is_ge" => Operator::Ge,
            "is_gt" => Operator::Gt,
            _ => return Err(call.unknown()),
        };
        Ok(ordering.scalar()?.satisfies(comparison).into())
    }
}
