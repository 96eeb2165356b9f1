//! Auto-borrowing, auto-dereferencing and unsizing, which rustc applies implicitly.
//!
//! rustc may also call a user's `Deref`, which a kernel can't. Such a call shows as a mismatch with
//! the resulting type, and is refused.

use super::Frame;
use crate::Cause;
use crate::code::Flow;
use crate::memory::{Place, RecordShape, Value};
use omp_front::Type;
use omp_syntax::Slot;

/// How many references a type starts with.
fn indirection(ty: &Type) -> usize {
    if let Type::Reference(pointee) = ty { 1 + indirection(pointee) } else { 0 }
}

/// Refuses a value that only `Deref` can have turned into a `ty`.
pub fn require_type(value: &Value<'_>, ty: &Type) -> Flow<()> {
    let require = |shape: &RecordShape, ty: &Type| match (shape.user_type(), ty) {
        (Some(found), Type::Record(wanted)) if found.name == wanted.name => Ok(()),
        (Some(found), _) => Err(Cause::Deref(found.name).into()),
        (None, _) => Ok(()),
    };
    match (value, ty) {
        (_, Type::Reference(pointee)) => require_type(value, pointee),
        (Value::Reference(place), _) => {
            place.peeled().shape().map_or(Ok(()), |(shape, _)| require(&shape, ty))
        }
        (Value::Option(_, Some(payload)), Type::Option(ty, _)) => require_type(payload, ty),
        (Value::Array(elements), Type::Array(ty, _)) => {
            elements.iter().try_for_each(|element| require_type(element, ty))
        }
        (Value::Record(RecordShape::Tuple, fields), Type::Record(record)) => fields
            .iter()
            .zip(&record.fields)
            .try_for_each(|(it, field)| require_type(it, &field.ty)),
        (Value::Record(shape, _), _) => require(shape, ty),
        _ => Ok(()),
    }
}

impl<'a> Frame<'a> {
    /// Borrows or dereferences a method's receiver, to give a `ty`.
    pub fn adjust(&self, mut place: Place<'a>, ty: &Type) -> Flow<Value<'a>> {
        require_type(&Value::Reference(place.clone()), ty)?;
        let (given, wanted) = (place.indirection(), indirection(ty));
        if given < wanted {
            return (given + 1..wanted)
                .try_fold(Value::Reference(place), |it, _| it.borrowed(self.code));
        }
        for _ in wanted..given {
            place = place.dereferenced();
        }
        place.load()
    }

    /// Coerces `value` to `ty`: removes extra references, and unsizes an array to a slice.
    pub fn coerce(&self, value: Value<'a>, ty: &Type) -> Flow<Value<'a>> {
        match (value, ty) {
            (Value::Reference(place), Type::Reference(pointee)) => {
                match (self.adjust(place, ty)?, &**pointee) {
                    (Value::Reference(array), Type::Slice(_)) if array.array_type().is_some() => {
                        Ok(Value::Reference(array.slice(self.code.usize(0), array.len()?)))
                    }
                    (value, _) => Ok(value),
                }
            }
            (Value::Option(present, None), Type::Option(payload, _)) => {
                Ok(Value::Option(present, Value::zeros(self.code, payload).map(Box::new)))
            }
            (value, _) => require_type(&value, ty).map(|()| value),
        }
    }

    pub fn coerce_to(&self, value: Value<'a>, slot: Option<Slot>) -> Flow<Value<'a>> {
        match (&value, slot) {
            (Value::Scalar(_), _) | (_, None) => Ok(value),
            (_, Some(slot)) => self.coerce(value, &self.ty(slot)),
        }
    }
}
