//! A user's type whose `impl Iterator` is marked.

use super::BuiltInCall;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{Place, RecordShape, Value};
use omp_front::{Callee, Implementation};

fn next_of(shape: &RecordShape) -> Option<Callee> {
    if let Implementation::Declared(next) = shape.user_type()?.traits.next {
        Some(next)
    } else {
        None
    }
}

/// Whether `value` is such an iterator, or a reference to one.
pub fn is_one(value: &Value<'_>) -> bool {
    match value {
        Value::Record(shape, _) => next_of(shape).is_some(),
        Value::Reference(place) => {
            place.peeled().shape().is_some_and(|it| next_of(&it.0).is_some())
        }
        _ => false,
    }
}

impl<'a> Frame<'a> {
    /// Calls the `next` of the iterator in `place`.
    pub(super) fn own_next(&self, place: &Place<'a>) -> Flow<Value<'a>> {
        let next = place.shape().and_then(|it| next_of(&it.0)).ok_or_else(Stop::mismatch)?;
        let describe = self.declared(next, "next")?.ok_or_else(Stop::mismatch)?;
        self.enter(describe, self.origin, "next")?.run(vec![place.clone().lent()])
    }

    /// A method of `Iterator` on the one in `place`. With `is_lent`, what it takes is gone from there.
    pub(super) fn own_iterator_method(
        &self,
        (place, is_lent): (&Place<'a>, bool),
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let receiver = if is_lent { place.clone().lent() } else { place.load()? };
        match call.name {
            "by_ref" | "into_iter" => Ok(receiver),
            "next" => self.own_next(place),

            _ => self.iterator_method(self.iterator(receiver)?, call),
        }
    }
}
