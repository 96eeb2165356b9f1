//! Ranges of `char`, as ranges of numbers that leave out the surrogates.

use super::AdapterKind;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{RecordShape, Value};
use crate::number::Scalar;
use crate::number::character::{char_of, code_of};

const FIRST_SURROGATE: i64 = 0xD800;
const SURROGATES: i64 = 0x800;

pub fn is_char_range(value: &Value<'_>) -> bool {
    matches!(value, Value::Record(RecordShape::Range { .. }, it) if code_of(&it[0]).is_some())
}

/// The `char` that has `number` others below it.
pub fn numbered_char(number: Scalar<'_>) -> Value<'_> {
    char_of(number.below(FIRST_SURROGATE).select(number, number + SURROGATES))
}

impl<'a> Frame<'a> {
    /// The items of a range of `char`.
    pub(super) fn chars(&self, range: &Value<'a>) -> Flow<Value<'a>> {
        let Value::Record(shape, bounds) = range else { return Err(Stop::mismatch()) };
        let number = |bound| {
            let code = code_of(bound).ok_or_else(|| {
                Stop::construct(
                    "step through a range of `char` with no end",
                    "end it with `..=char::MAX`",
                )
            })?;
            Ok(code.below(FIRST_SURROGATE).select(code, code - SURROGATES).into())
        };
        let numbers = bounds.iter().map(number).collect::<Flow<_>>()?;
        Ok(AdapterKind::Chars.over([Value::Record(shape.clone(), numbers)]))
    }
}
