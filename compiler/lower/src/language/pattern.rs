//! Whether a place matches a pattern, and what the pattern then binds.

use super::Frame;
use super::traits::PARTIAL_ORDER;
use crate::code::{Flow, Stop};
use crate::memory::variant_named;
use crate::memory::{Place, Value};
use crate::number::Scalar;
use omp_front::RecordKind;
use omp_syntax::Operator;
use omp_syntax::{Bound, Expr, Pattern, Sequence};

/// A pattern inside another, with the place that it is matched with.
type Subpattern<'p, 'a> = (&'p Pattern, Place<'a>);

fn has_kind(place: &Place<'_>, is_it: fn(&RecordKind) -> bool) -> bool {
    place.shape().is_some_and(|(shape, _)| shape.user_type().is_some_and(|it| is_it(&it.kind)))
}

/// The position of the variant `name`, if `place` is an enum with data.
fn variant(place: &Place<'_>, name: &str) -> Flow<Option<usize>> {
    let shape = place.shape().map(|(shape, _)| shape).filter(|shape| shape.has_variants());
    shape.as_ref().and_then(|it| it.user_type()).map(|it| variant_named(it, name)).transpose()
}

fn is_struct(place: &Place<'_>) -> bool {
    place.shape().is_some() && !has_kind(place, |it| matches!(it, RecordKind::Enum(_)))
}

impl<'a> Frame<'a> {
    /// Binds a pattern that is known to match.
    pub fn bind(&self, pattern: &Pattern, place: &Place<'a>) -> Flow<()> {
        pattern.bindings().into_iter().for_each(|local| self.declare(local));
        self.assign_bindings(pattern, place, false)?;
        pattern.bindings().into_iter().try_for_each(|local| self.finalize(local))
    }

    pub fn bind_value(&self, pattern: &Pattern, value: Value<'a>) -> Flow<()> {
        match pattern {
            Pattern::Bind(local) => self.define(*local, value),
            _ => self.bind(pattern, &value.temporary(self.code)?),
        }
    }

    /// Binds a pattern if it matches, and gives whether it does.
    pub fn try_bind(&self, pattern: &Pattern, place: &Place<'a>) -> Flow<Scalar<'a>> {
        let matches = self.matches(pattern, place)?;
        self.code.when(matches, || self.bind(pattern, place))?;
        Ok(matches)
    }

    /// Binds a pattern if it matches and `guard` holds, and gives whether it did. Rust tries the
    /// guard again for each alternative that matches.
    pub fn try_bind_if(
        &self,
        pattern: &Pattern,
        place: &Place<'a>,
        guard: &Expr,
    ) -> Flow<Scalar<'a>> {
        pattern.bindings().into_iter().for_each(|local| self.declare(local));
        let attempt = |pattern: &Pattern| {
            self.within_limits()?;
            self.code.and(self.matches(pattern, place)?, || {
                self.assign_bindings(pattern, place, false)?;
                self.scalar(guard)
            })
        };
        let either = |taken, pattern| self.code.or(taken, || attempt(pattern));
        pattern.alternatives().iter().try_fold(self.code.bool(false), either)
    }

    /// Stores the values of a pattern's bindings. `borrows` is true where Rust's default binding
    /// mode is by reference.
    fn assign_bindings(&self, pattern: &Pattern, place: &Place<'a>, borrows: bool) -> Flow<()> {
        match pattern {
            Pattern::Bind(local) if !borrows => self.local(*local)?.store(place.load()?),
            Pattern::BindMut(local) => self.local(*local)?.store(place.load()?),
            Pattern::BindRef(local, true) => self.local(*local)?.store(place.clone().lent()),
            Pattern::Bind(local) | Pattern::BindRef(local, false) => {
                self.local(*local)?.store(Value::Reference(place.clone()))
            }
            Pattern::Both(a, b) => {
                [a, b].into_iter().try_for_each(|it| self.assign_bindings(it, place, borrows))
            }
            Pattern::Deref(inner) => self.assign_bindings(inner, &place.dereferenced(), false),
            Pattern::Or(alternatives) => self.code.labelled(|bound| {
                alternatives.iter().try_for_each(|alternative| {
                    self.code.when(self.matches(alternative, place)?, || {
                        self.assign_bindings(alternative, place, borrows)?;
                        self.code.leave(bound)
                    })
                })
            }),
            _ => {
                let borrows = borrows || place.is_reference();
                let parts = self.parts(pattern, &place.peeled())?;
                parts.iter().try_for_each(|(it, place)| self.assign_bindings(it, place, borrows))
            }
        }
    }

    pub fn matches(&self, pattern: &Pattern, place: &Place<'a>) -> Flow<Scalar<'a>> {
        let (code, place) = (self.code, place.peeled());
        let outline = match pattern {
            Pattern::Equal(Bound::Constant(slot)) => {
                let constant = Value::Reference(self.constant(*slot)?);
                // A pattern never calls `==`.
                return self.equal_as(Value::Reference(place), constant, true);
            }
            Pattern::Equal(bound) => {
                let number = place.load()?;
                return self.equal(number.clone(), self.bound(bound, number)?);
            }
            Pattern::Range(low, high, inclusive) => {
                let (number, under) =
                    (place.load()?, if *inclusive { Operator::Le } else { Operator::Lt });
                let mut tests = low.iter().zip([Operator::Ge]).chain(high.iter().zip([under]));
                return tests.try_fold(code.bool(true), |all, (bound, operator)| {
                    let bound = self.bound(bound, number.clone())?;
                    Ok(all
                        & self.compare(PARTIAL_ORDER, number.clone(), bound)?.satisfies(operator))
                });
            }
            Pattern::Named(name, _) if let Some(position) = variant(&place, name)? => {
                place.has_variant(position)?
            }
            Pattern::Or(alternatives) => {
                let either = |found, it| code.or(found, || self.matches(it, &place));
                return alternatives.iter().try_fold(code.bool(false), either);
            }
            Pattern::None => return Ok(!place.is_some()?),
            Pattern::Some(_) => place.is_some()?,
            Pattern::Slice(sequence) => {
                let (len, named) =
                    (place.len()?, (sequence.front.len() + sequence.back.len()) as i64);
                if sequence.rest.is_some() { len.at_least(named) } else { len.equals(named) }
            }
            _ => code.bool(true),
        };
        let both =
            |so_far, (it, place): &Subpattern<'_, 'a>| code.and(so_far, || self.matches(it, place));
        self.parts(pattern, &place)?.iter().try_fold(outline, both)
    }

    fn bound(&self, bound: &Bound, like: Value<'a>) -> Flow<Value<'a>> {
        match bound {
            Bound::Literal(literal) => self.literal_like(literal, like),
            Bound::Constant(slot) => self.constant(*slot)?.load(),
        }
    }

    /// The subpatterns of `pattern`, each with its part of `place`, which must already be
    /// dereferenced.
    fn parts<'p>(&self, pattern: &'p Pattern, place: &Place<'a>) -> Flow<Vec<Subpattern<'p, 'a>>> {
        Ok(match pattern {
            Pattern::Both(a, b) => vec![(a, place.clone()), (b, place.clone())],
            Pattern::Deref(inner) => vec![(inner, place.clone())],
            Pattern::Some(inner) => vec![(inner, place.payload())],
            Pattern::Named(name, inner) => match variant(place, name)? {
                Some(position) => vec![(inner, place.fields_of(position))],
                None if matches!(**inner, Pattern::Wild) && !place.is_vacant() => {
                    return Err(Stop::mismatch());
                }
                None => vec![(inner, place.clone())],
            },
            // A view's skipped fields are not described, so its positions have gaps.
            Pattern::Tuple(sequence) if has_kind(place, |it| matches!(it, RecordKind::View)) => {
                if !sequence.back.iter().all(|it| matches!(it, Pattern::Wild)) {
                    let what = "match a field of a `DeviceView` struct after `..`";
                    return Err(Stop::construct(what, "write `_` for each field before it"));
                }
                let named = sequence
                    .front
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| !matches!(it, Pattern::Wild));
                let part = |(position, it): (usize, _)| {
                    Ok((it, self.field(place, &position.to_string())?))
                };
                named.map(part).collect::<Flow<_>>()?
            }
            Pattern::Tuple(sequence) => {
                let Sequence { front, back, .. } = &**sequence;
                let (_, fields) = place.shape().ok_or_else(|| place.wrong_kind())?;
                let positions = (0..front.len()).chain(fields - back.len()..fields);
                front.iter().chain(back).zip(positions.map(|it| place.field(it))).collect()
            }
            Pattern::Struct(_) if !place.is_vacant() && !is_struct(place) => {
                return Err(Stop::construct("match a variant with braces", "leave them out"));
            }
            Pattern::Struct(fields) => fields
                .iter()
                .filter(|field| !matches!(field.pattern, Pattern::Wild))
                .map(|field| Ok((&field.pattern, self.field(place, &field.name)?)))
                .collect::<Flow<_>>()?,
            Pattern::Slice(sequence) => self.slice_parts(sequence, place)?,
            _ => Vec::new(),
        })
    }

    fn slice_parts<'p>(
        &self,
        sequence: &'p Sequence,
        place: &Place<'a>,
    ) -> Flow<Vec<Subpattern<'p, 'a>>> {
        let Sequence { front, rest, back } = sequence;
        let (len, named) = (place.len()?, front.len() + back.len());
        let indices = (0..front.len()).map(|index| self.code.usize(index));
        let indices = indices.chain((1..=back.len()).rev().map(|distance| len - distance as i64));
        let middle = match place.fixed_len() {
            Some(len) if len >= named => place.subarray(self.code.usize(front.len()), len - named),
            _ => place.slice(self.code.usize(front.len()), len - named as i64),
        };
        let elements = front.iter().chain(back).zip(indices.map(|index| place.element(index)));
        Ok(elements.chain(rest.iter().zip([middle])).collect())
    }
}
