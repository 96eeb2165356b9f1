//! The methods that all primitives share, and those of `bool`.

use super::BuiltInCall;
use crate::code::Flow;
use crate::language::Frame;
use crate::memory::Value;
use crate::number::Scalar;
use omp_front::{Primitive, Type};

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

            "is_zero" => Ok(x.equals(0).into()),
            "is_one" => Ok(x.equals(1).into()),
            "from" | "to_f32" | "to_f64" | "to_i32" | "to_i64" | "to_u32" | "to_u64"
            | "to_usize" => match &call.result {
                Type::Primitive(_) | Type::Record(_) => self.cast(x.into(), &call.result),
                // As num-traits converts.
                Type::Option(to, _) if let Type::Primitive(to) = **to => {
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
}
