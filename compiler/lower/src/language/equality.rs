//! `==` on values of any type.

use super::Frame;
use super::traits::Derivable;
use super::traits::EQUALITY;
use crate::code::{Flow, Register};
use crate::memory::RecordShape;
use crate::memory::Value;
use crate::number::Scalar;
use crate::number::U32;
use omp_front::Record;
use std::sync::Arc;

impl<'a> Frame<'a> {
    pub fn equal(&self, a: Value<'a>, b: Value<'a>) -> Flow<Scalar<'a>> {
        self.equal_as(a, b, false)
    }

    /// `a == b`. With `fieldwise`, records are compared structurally and a user's `PartialEq` is
    /// ignored, as in a pattern.
    pub fn equal_as(&self, a: Value<'a>, b: Value<'a>, fieldwise: bool) -> Flow<Scalar<'a>> {
        let code = self.code;
        let all = |a: Vec<_>, b: Vec<_>, fieldwise| {
            let both = |so_far, (a, b)| code.and(so_far, || self.equal_as(a, b, fieldwise));
            a.into_iter().zip(b).try_fold(code.bool(true), both)
        };
        let record = if fieldwise { None } else { self.compared_type(EQUALITY, [&a, &b])? };
        let (a, b) = (self.compared(a)?, self.compared(b)?);
        if let Some(record) = record
            && let Some(eq) = self.marked(EQUALITY, &record)?
        {
            let arguments = vec![a.borrowed(code)?, b.borrowed(code)?];
            return self.enter(eq, self.origin, "eq")?.run(arguments)?.scalar();
        }
        match (a, b) {
            (Value::Scalar(a), Value::Scalar(b)) => Ok(a.equals(b)),
            (Value::Vacant, _) | (_, Value::Vacant) => Ok(code.bool(true)),
            (Value::Record(shape, a), Value::Record(_, b)) if shape.has_variants() => {
                let [first, second] =
                    [&a, &b].map(|it| it[0].clone().scalar().map(|it| it.cast(U32)));
                let (position, mut pairs) = (first?, (0..).zip(a.into_iter().zip(b).skip(1)));
                pairs.try_fold(position.equals(second?), |so_far, (variant, (a, b))| {
                    code.and(so_far, || {
                        code.or(position.differs(variant), || self.equal_as(a, b, fieldwise))
                    })
                })
            }
            (Value::Record(_, a), Value::Record(_, b)) | (Value::Array(a), Value::Array(b)) => {
                all(a, b, fieldwise)
            }
            (Value::Option(first, Some(a)), Value::Option(second, Some(b))) => code
                .or(!(first | second), || {
                    code.and(first & second, || self.equal_as(*a, *b, fieldwise))
                }),
            (Value::Option(first, _), Value::Option(second, _)) => Ok(!(first | second)),
            (a, b) => {
                let (a, b) = (a.referent(code)?, b.referent(code)?);
                code.and(a.len()?.equals(b.len()?), || {
                    let same = Register::holding(code.bool(true));
                    a.for_each_index(|index| {
                        let [a, b] = [&a, &b].map(|it| Value::Reference(it.element(index)));
                        code.when(same.get(), || {
                            self.equal_as(a, b, fieldwise).map(|it| same.set(it))
                        })
                    })?;
                    Ok(same.get())
                })
            }
        }
    }

    /// The type of two operands, if it is the user's. A comparison between two types, or of a type
    /// and a reference to it, is a separate `impl` that lowering can't see.
    pub(super) fn compared_type(
        &self,
        of: Derivable,
        operands: [&Value<'a>; 2],
    ) -> Flow<Option<Arc<Record>>> {
        let [a, b] = operands.map(|it| match it {
            Value::Reference(place) => {
                (1 + place.indirection(), place.peeled().shape().map(|it| it.0))
            }
            Value::Record(shape, _) => (0, Some(shape.clone())),
            _ => (0, None),
        });
        let types = [a.1, b.1].map(|shape| match shape {
            Some(ref shape @ RecordShape::Described(ref record)) if !shape.is_tuple() => {
                Some(record.clone())
            }
            _ => None,
        });
        let Some(record) = types.iter().flatten().next() else { return Ok(None) };
        let is_same = types.iter().all(|it| it.as_ref().is_some_and(|it| it.name == record.name));
        if is_same && a.0 == b.0 { Ok(Some(record.clone())) } else { Err(of.unknown_for(record)) }
    }
}
