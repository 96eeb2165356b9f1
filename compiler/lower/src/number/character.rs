//! `char`, as a record around its code point.
//!
//! It is no [`Scalar`], so no arithmetic reaches it by accident and makes an invalid one.

use super::Scalar;
use crate::memory::{RecordShape, Value};
use omp_front::{DeviceType, RecordKind, Type};

pub fn is_char(ty: &Type) -> bool {
    ty.as_record().is_some_and(|record| matches!(record.kind, RecordKind::Char))
}

/// The code point of `value`, if it is a `char`.
pub fn code_of<'a>(value: &Value<'a>) -> Option<Scalar<'a>> {
    let Value::Record(RecordShape::Described(record), fields) = value else { return None };
    match (&record.kind, &fields[..]) {
        (RecordKind::Char, &[Value::Scalar(code)]) => Some(code),
        _ => None,
    }
}

/// The `char` with this code point, which must be valid.
pub fn char_of(code: Scalar<'_>) -> Value<'_> {
    Value::from_words(&char::device_type(), &mut || code).expect("it has no references")
}
