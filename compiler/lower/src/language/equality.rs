//! `==` and `<` on values of any type.

use super::Frame;
use super::traits::EQUALITY;
use crate::code::{Flow, Register, Stop};
use crate::memory::Value;
use crate::number::Scalar;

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
        let depths = [&a, &b].map(|it| match it {
            Value::Reference(place) => 1 + place.indirection(),
            _ => 0,
        });
        let (a, b) = (a.direct()?, b.direct()?);
        let types = [&a, &b].map(|it| match it {
            Value::Record(shape, _) if !fieldwise => shape.user_type(),
            _ => None,
        });
        if let Some(record) = types[0].or(types[1]) {
            // `==` between two different types, or a type and a reference to it, is a separate
            // `impl` that lowering can't see.
            if types.iter().any(|it| it.is_none_or(|it| it.name != record.name))
                || depths[0] != depths[1]
            {
                return Err(EQUALITY.unknown_for(record));
            }
            if let Some(eq) = self.marked(EQUALITY, record)? {
                let arguments = vec![a.borrowed(code)?, b.borrowed(code)?];
                return self.enter(eq, self.origin, "eq")?.run(arguments)?.scalar();
            }
        }
        match (a, b) {
            (Value::Scalar(a), Value::Scalar(b)) => Ok(a.equals(b)),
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

    /// `a < b` or `a <= b`, on numbers and on tuples, arrays and options of them.
    pub fn precedes(&self, a: Value<'a>, b: Value<'a>, or_equal: bool) -> Flow<Scalar<'a>> {
        let code = self.code;
        let in_order = |a: Vec<Value<'a>>, b: Vec<Value<'a>>| {
            a.into_iter().zip(b).try_rfold(code.bool(or_equal), |rest, (a, b)| {
                Ok(self.equal(a.clone(), b.clone())?.select(rest, self.precedes(a, b, false)?))
            })
        };
        let whole = |value: Value<'a>| match value.direct()? {
            Value::Reference(place) if place.array_type().is_some() => place.load(),
            value => Ok(value),
        };
        match (whole(a)?, whole(b)?) {
            (Value::Scalar(a), Value::Scalar(b)) => {
                Ok(if or_equal { a.at_most(b) } else { a.below(b) })
            }
            (Value::Record(shape, a), Value::Record(_, b)) if shape.is_tuple() => in_order(a, b),
            (Value::Array(a), Value::Array(b)) if a.len() == b.len() => in_order(a, b),
            (Value::Option(first, a), Value::Option(second, b)) => {
                let variants =
                    || self.precedes(first.into(), second.into(), or_equal).map(Value::from);
                let Some((a, b)) = a.zip(b) else { return variants()?.scalar() };
                let payloads = || self.precedes(*a, *b, or_equal).map(Value::from);
                code.branch(first & second, payloads, variants)?.scalar()
            }
            _ => Err(Stop::construct("order values of this type", "compare their parts")),
        }
    }
}
