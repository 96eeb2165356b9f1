//! `==` and `<` on values of any type.

use super::Frame;
use crate::Cause;
use crate::code::{Flow, Register, Stop};
use crate::memory::{Shape, Value};
use crate::number::Scalar;
use omp_front::{Equality, Primitive, RecordKind, Type};

/// The most variants of an enum that are tried when the host's `==` is probed.
const MAX_PROBED_VARIANTS: usize = 32;

impl<'a> Frame<'a> {
    pub fn equal(&self, a: Value<'a>, b: Value<'a>) -> Flow<Scalar<'a>> {
        self.equal_as(a, b, false)
    }

    /// With `fieldwise`, the records' own `==` is known not to matter.
    fn equal_as(&self, a: Value<'a>, b: Value<'a>, fieldwise: bool) -> Flow<Scalar<'a>> {
        let code = self.code;
        let all = |a: Vec<_>, b: Vec<_>, fieldwise| {
            let both = |so_far, (a, b)| code.and(so_far, || self.equal_as(a, b, fieldwise));
            a.into_iter().zip(b).try_fold(code.bool(true), both)
        };
        match (a.direct()?, b.direct()?) {
            (Value::Scalar(a), Value::Scalar(b)) => Ok(a.equals(b)),
            (ref a @ Value::Record(Shape::Described(ref record), ref first), b) if !fieldwise => {
                match (record.equality, b) {
                    (Equality::Declared(callee), b)
                        if let Some(describe) = self.declared(callee, "eq")? =>
                    {
                        let arguments = vec![a.clone().borrowed(code)?, b.borrowed(code)?];
                        self.enter(describe, self.origin, "eq")?.run(arguments)?.scalar()
                    }
                    (Equality::Fieldwise | Equality::Declared(_), Value::Record(_, second)) => {
                        all(first.clone(), second, false)
                    }
                    (Equality::Host(equal), Value::Record(_, second))
                        if is_fieldwise(&Type::Record(record.clone()), equal) =>
                    {
                        all(first.clone(), second, true)
                    }
                    _ => Err(Cause::Equality(record.name).into()),
                }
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

/// Whether the host's `==` compares each primitive, judging by values that differ in one of them.
fn is_fieldwise(ty: &Type, equal: fn(&[u64], &[u64]) -> bool) -> bool {
    let mut leaves = Vec::new();
    gather_samples(ty, &mut leaves);
    let mut first: Vec<u64> = leaves.iter().map(|(_, samples)| samples[0]).collect();
    let mut second = first.clone();
    leaves.iter().enumerate().all(|(position, (primitive, samples))| {
        // The last pair puts the first sample back.
        let mut pairs = samples.iter().flat_map(|a| samples.iter().map(move |b| (*a, *b))).rev();
        pairs.all(|(a, b)| {
            (first[position], second[position]) = (a, b);
            let expected = match primitive {
                Primitive::F32 => f32::from_bits(a as u32) == f32::from_bits(b as u32),
                Primitive::F64 => f64::from_bits(a) == f64::from_bits(b),
                _ => a == b,
            };
            equal(&first, &second) == expected
        })
    })
}

/// Appends each primitive of `ty`, with words that it can have.
fn gather_samples(ty: &Type, leaves: &mut Vec<(Primitive, Vec<u64>)>) {
    const FLOATS: [f64; 6] = [0.0, -0.0, 1.0, -1.0, 1e-37, f64::NAN];
    match ty {
        Type::Primitive(primitive) => {
            let samples = match *primitive {
                Primitive::Bool => vec![0, 1],
                Primitive::Int { bits, .. } => vec![0, 1, 2, 1 << (bits - 1), u64::MAX],
                Primitive::F32 => FLOATS.map(|it| (it as f32).to_bits().into()).to_vec(),
                Primitive::F64 => FLOATS.map(f64::to_bits).to_vec(),
            };
            leaves.push((*primitive, samples));
        }
        Type::Record(record) => match &record.kind {
            RecordKind::Enum(variants) => {
                let samples = variants.iter().copied().take(MAX_PROBED_VARIANTS).collect();
                leaves.push((Primitive::USIZE, samples));
            }
            _ => record.fields.iter().for_each(|field| gather_samples(&field.ty, leaves)),
        },
        Type::Array(element, len) => (0..*len).for_each(|_| gather_samples(element, leaves)),
        _ => {}
    }
}
