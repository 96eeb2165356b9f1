//! `cmp`, `min`, `max` and `clamp` on values of any type, and the methods of `Ordering`.

use super::BuiltInCall;
use crate::code::Flow;
use crate::language::{Frame, ORDER, PARTIAL_ORDER};
use crate::memory::Value;
use crate::number::character::code_of;
use crate::number::{Scalar, Wide};
use omp_front::{DeviceCopy, Type, Words};
use omp_syntax::Operator;
use omp_syntax::builtin::lists;
use std::fmt::Debug;

/// Whether [`Frame::comparison_method`] has this method.
pub fn is_one(method: &str) -> bool {
    lists("min max clamp cmp partial_cmp", method)
}

/// Whether it means something else on a primitive, because of NaN or in its panic.
pub fn has_own_form(method: &str) -> bool {
    lists("min max clamp", method)
}

/// What prints the bounds of a failed `clamp`, for the records that are primitives to std.
fn clamp_message(bound: &Value<'_>) -> Option<fn(&mut Words<'_>) -> String> {
    fn bounds<T: DeviceCopy + Debug>(words: &mut Words<'_>) -> String {
        format!("min = {:?}, max = {:?}", T::from_words(words), T::from_words(words))
    }
    match Wide::of(bound) {
        Some(wide) => Some(if wide.is_signed { bounds::<i128> } else { bounds::<u128> }),
        None => code_of(bound).and(Some(bounds::<char>)),
    }
}

impl<'a> Frame<'a> {
    pub(super) fn comparison_method(
        &self,
        x: Value<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let (code, operand) =
            (self.code, |position| self.coerce(call.value(position)?, &call.result));
        let borrowed = |order| self.compare(order, x.clone().direct()?, call.value(0)?.direct()?);
        match (call.name, &call.result) {
            ("cmp", _) if !matches!(x, Value::Scalar(it) if it.is_float()) => {
                call.variant(borrowed(ORDER)?.discriminant())
            }
            ("partial_cmp", Type::Option(ordering, _)) => {
                let comparison = borrowed(PARTIAL_ORDER)?;
                let ordering = Value::from_words(ordering, &mut || comparison.discriminant());
                Ok(Value::option(comparison.is_ordered(), ordering.ok_or_else(|| call.unknown())?))
            }
            ("min" | "max", _) => self.extreme(call.name == "max", x, operand(0)?),
            ("clamp", _) => {
                let (low, high) = (operand(0)?, operand(1)?);
                let is_empty = self.precedes(high.clone(), low.clone())?;
                if let Some(explain) = clamp_message(&low) {
                    let bounds = Value::pair(low.clone(), high.clone());
                    code.when(is_empty, || {
                        self.fail_with("min > max. ".into(), Some((bounds, explain)))
                    })?;
                }
                self.fail_if(is_empty, "assertion failed: min <= max", &[])?;
                let is_high = self.precedes(high.clone(), x.clone())?;
                let is_low = self.precedes(x.clone(), low.clone())?;
                code.branch(is_low, || Ok(low), || code.branch(is_high, || Ok(high), || Ok(x)))
            }
            _ => Err(call.unknown()),
        }
    }

    /// `a.max(b)` or `a.min(b)`. Of equals, the first is the least and the second the greatest.
    pub fn extreme(&self, greatest: bool, a: Value<'a>, b: Value<'a>) -> Flow<Value<'a>> {
        if let (&Value::Scalar(a), &Value::Scalar(b)) = (&a, &b) {
            return Ok(if greatest { a.max(b) } else { a.min(b) }.into());
        }
        self.choose(greatest, self.precedes(b.clone(), a.clone())?, a, b)
    }

    /// The greater or the lesser of `a` and `b`, where `descending` says whether `a > b`.
    pub(super) fn choose(
        &self,
        greatest: bool,
        descending: Scalar<'a>,
        a: Value<'a>,
        b: Value<'a>,
    ) -> Flow<Value<'a>> {
        if greatest { self.either(descending, a, b) } else { self.either(descending, b, a) }
    }

    /// `if condition { then } else { otherwise }`.
    pub(super) fn either(
        &self,
        condition: Scalar<'a>,
        then: Value<'a>,
        otherwise: Value<'a>,
    ) -> Flow<Value<'a>> {
        match (then, otherwise) {
            (Value::Scalar(then), Value::Scalar(otherwise)) => {
                Ok(condition.select(then, otherwise).into())
            }
            (then, otherwise) => self.code.branch(condition, || Ok(then), || Ok(otherwise)),
        }
    }

    pub(super) fn ordering_method(
        &self,
        ordering: Value<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let Ok(sign) = ordering.clone().scalar() else { return Err(call.unknown()) };
        let comparison = match call.name {
            "reverse" => return call.variant(-sign),
            "then" => return self.either(sign.equals(0), call.value(0)?, ordering),
            "then_with" => {
                let next = || self.apply(&call.value(0)?, Vec::new());
                return self.code.branch(sign.equals(0), next, || Ok(ordering));
            }
            "is_lt" => Operator::Lt,
            "is_le" => Operator::Le,
            "is_eq" => Operator::Eq,
            "is_ne" => Operator::Ne,
            "is_ge" => Operator::Ge,
            "is_gt" => Operator::Gt,
            _ => return Err(call.unknown()),
        };
        Ok(sign.satisfies(comparison).into())
    }
}
