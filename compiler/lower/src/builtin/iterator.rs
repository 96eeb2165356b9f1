//! Iterators, as descriptions of their items. They have no state, and do nothing until traversed.

use super::Method;
use super::extent::unknown_length;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{Shape, Value};
use crate::number::{Scalar, U64};

/// A sort of iterator. Its first part is the slice or the iterator that it draws on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Adapter {
    Elements,
    /// Those of an array by value. It holds the array, or else a reference to a copy.
    Owned,
    /// With a size, as are the next two.
    Chunks,
    ChunksExact,
    Windows,
    Copied,
    Cloned,
    Enumerate,
    Rev,
    /// With a number, as are the next two.
    StepBy,
    Skip,
    Take,
    /// With a second iterator, as is `Chain`.
    Zip,
    Chain,
    /// With a closure, as are the next three.
    Map,
    Filter,
    TakeWhile,
    SkipWhile,
    /// With a closure and a state.
    Scan,
    /// Its items are iterators or options. Under a running `zip`, it has the length of those that are arrays.
    Flatten,
}

impl Adapter {
    pub fn over<'a, const N: usize>(self, parts: [Value<'a>; N]) -> Value<'a> {
        Value::Record(Shape::Iterator(self), parts.into())
    }

    /// Whether its items can be found only by going through those before them.
    pub fn is_sequential(self) -> bool {
        use Adapter::{Chain, Filter, Flatten, Scan, SkipWhile, TakeWhile};
        matches!(self, Chain | Filter | TakeWhile | SkipWhile | Scan | Flatten)
    }

    /// Whether its items must be made in order, since a closure may see that.
    pub fn is_ordered(self) -> bool {
        self == Self::Map || self.is_sequential()
    }
}

/// Whether an iterator can be used again after this method has taken items from it.
pub fn leaves_a_rest(method: &str, borrowed: bool) -> bool {
    matches!(method, "any" | "all" | "position" | "find" | "find_map")
        || borrowed && !matches!(method, "contains" | "is_empty" | "len")
}

/// Whether an iterator has such an adapter in it.
pub fn involves(iterator: &Value<'_>, is_such: fn(Adapter) -> bool) -> bool {
    matches!(iterator, Value::Record(Shape::Iterator(adapter), parts)
        if is_such(*adapter) || parts.iter().any(|part| involves(part, is_such)))
}

impl<'a> Frame<'a> {
    /// `value.into_iter()`.
    pub fn iterator(&self, value: Value<'a>) -> Flow<Value<'a>> {
        match value {
            Value::Record(Shape::Range { .. } | Shape::Iterator(_), _) => Ok(value),
            Value::Array(_) | Value::Large(_) => Ok(Adapter::Owned.over([value])),
            Value::Reference(place) => match place.peeled() {
                sequence if sequence.is_sequence() => {
                    Ok(Adapter::Elements.over([Value::Reference(sequence)]))
                }
                borrowed => {
                    let iterator = self.iterator(borrowed.load()?);
                    borrowed.spend();
                    iterator
                }
            },
            _ => Err(Stop::construct(
                "loop over this value",
                "loop over a range, a slice or an array",
            )),
        }
    }

    pub(super) fn iterator_method(
        &self,
        items: Value<'a>,
        call: &Method<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let with_argument =
            |adapter: Adapter| Flow::Ok(adapter.over([items.clone(), call.value(0)?]));
        match call.name {
            "into_iter" => Ok(items),
            "copied" => Ok(Adapter::Copied.over([items])),
            "cloned" => Ok(Adapter::Cloned.over([items])),
            "enumerate" => Ok(Adapter::Enumerate.over([items])),
            "rev" => Ok(reversed(items)),
            "zip" => Ok(Adapter::Zip.over([items, self.iterator(call.value(0)?)?])),
            "chain" => Ok(Adapter::Chain.over([items, self.iterator(call.value(0)?)?])),
            "step_by" => {
                self.fail_if(call.scalar(0)?.equals(0), "assertion failed: step != 0", &[])?;
                with_argument(Adapter::StepBy)
            }
            "skip" => with_argument(Adapter::Skip),
            "take" => with_argument(Adapter::Take),
            "map" => with_argument(Adapter::Map),
            "filter" => with_argument(Adapter::Filter),
            "take_while" => with_argument(Adapter::TakeWhile),
            "skip_while" => with_argument(Adapter::SkipWhile),
            "scan" => Ok(Adapter::Scan.over([items, call.value(1)?, call.value(0)?])),
            "flatten" => Ok(Adapter::Flatten.over([items])),
            "filter_map" | "flat_map" => Ok(Adapter::Flatten.over([with_argument(Adapter::Map)?])),
            "contains" | "is_empty"
                if let Value::Record(Shape::Range { .. }, bounds) = &items
                    && bounds.iter().any(is_of_user) =>
            {
                Err(Stop::construct(
                    "order values of this type in a range",
                    "compare them with `<`",
                ))
            }
            "contains" if let Value::Record(Shape::Range { inclusive }, bounds) = &items => {
                Ok(call
                    .scalar(0)?
                    .is_within(bounds[0].bound(), bounds[1].bound(), *inclusive)
                    .into())
            }
            // A range of floats has no length.
            "is_empty" if let Value::Record(Shape::Range { inclusive }, bounds) = &items => {
                let start = bounds[0].clone().scalar()?;
                Ok((!start.is_within(None, bounds[1].bound(), *inclusive)).into())
            }
            "len" => self.length(&items).map(Value::from),
            "is_empty" => Ok(self.length(&items)?.equals(0).into()),
            _ => self.consume(&items, call),
        }
    }

    /// Whether any item can be had without those before it, and with no closure.
    pub fn is_indexable(items: &Value<'a>) -> bool {
        matches!(items, Value::Record(Shape::Range { .. } | Shape::Iterator(_), _))
            && !involves(items, Adapter::is_ordered)
    }

    /// The item at an index below the iterator's length.
    pub fn item(&self, iterator: &Value<'a>, index: Scalar<'a>) -> Flow<Value<'a>> {
        let Value::Record(shape, parts) = iterator else { return Err(Stop::mismatch()) };
        let &Shape::Iterator(adapter) = shape else {
            let start = parts[0].clone().scalar()?;
            if parts[1].bound().is_none() && self.checks_overflow() {
                let room = (start.greatest() - start).bits().cast(U64);
                self.fail_if(index.at_least(room), "attempt to add with overflow", &[])?;
            }
            return Ok((start + index.cast(start.ty)).into());
        };
        let (source, number) = (&parts[0], || parts[1].clone().scalar());
        if adapter == Adapter::Owned {
            return source.clone().referent(self.code)?.element(index).load();
        }
        if let Value::Reference(slice) = source {
            return Ok(Value::Reference(match adapter {
                Adapter::Elements => slice.element(index),
                Adapter::Windows => slice.slice(index, number()?),
                Adapter::ChunksExact => slice.slice(index * number()?, number()?),
                _ => {
                    let start = index * number()?;
                    slice.slice(start, number()?.min(slice.len()? - start))
                }
            }));
        }
        match adapter {
            Adapter::Rev => {
                let extent = self.extent(source)?.ok_or_else(Stop::mismatch)?;
                self.item(source, extent.last() - index)
            }
            Adapter::StepBy => self.item(source, index * number()?),
            Adapter::Skip => self.item(source, index + number()?),
            Adapter::Enumerate => Ok(Value::pair(index, self.item(source, index)?)),
            Adapter::Zip => {
                Ok(Value::pair(self.item(source, index)?, self.item(&parts[1], index)?))
            }
            Adapter::Map => self.apply(&parts[1], vec![self.item(source, index)?]),
            Adapter::Copied | Adapter::Cloned => self.copied(adapter, self.item(source, index)?),
            _ if adapter.is_sequential() => Err(unknown_length()),
            _ => self.item(source, index),
        }
    }

    /// The item of `copied` or `cloned`.
    pub(super) fn copied(&self, adapter: Adapter, reference: Value<'a>) -> Flow<Value<'a>> {
        let Value::Reference(place) = reference else { return Err(Stop::mismatch()) };
        let value = place.load()?;
        if adapter == Adapter::Cloned {
            self.require_plain_clone(&value)?;
        }
        Ok(value)
    }
}

/// Whether a range's bound is ordered by a `PartialOrd` that may be the user's.
fn is_of_user(bound: &Value<'_>) -> bool {
    matches!(bound.clone().direct(), Ok(Value::Record(shape, _)) if shape.user_type().is_some())
}

/// `iterator.rev()`, moved inside the adapters that take items one by one.
fn reversed(iterator: Value<'_>) -> Value<'_> {
    use Adapter::{Chain, Cloned, Copied, Filter, Map, Rev};
    match iterator {
        Value::Record(shape @ Shape::Iterator(Copied | Cloned | Map | Filter), mut parts) => {
            parts[0] = reversed(parts[0].clone());
            Value::Record(shape, parts)
        }
        Value::Record(shape @ Shape::Iterator(Chain), parts) => {
            Value::Record(shape, parts.into_iter().rev().map(reversed).collect())
        }
        _ => Rev.over([iterator]),
    }
}
