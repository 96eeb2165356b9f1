//! Iterators, as descriptions of their items. They have no state, and do nothing until traversed.

use super::BuiltInCall;
use super::extent::unknown_length;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{RecordShape, Value};
use crate::number::{Scalar, U64};

/// The kind of an iterator, whose value is a record of *parts*. The first part is the slice or the
/// iterator that it draws on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AdapterKind {
    /// References to the elements of a slice.
    Elements,
    /// The elements of an array by value. The first part is the array, or a reference to a copy.
    Owned,
    /// The second part is a size, as for `ChunksExact` and `Windows`.
    Chunks,
    ChunksExact,
    Windows,
    Copied,
    Cloned,
    Enumerate,
    Rev,
    /// The second part is a number, as for `Skip` and `Take`.
    StepBy,
    Skip,
    Take,
    /// The second part is another iterator, as for `Chain`.
    Zip,
    Chain,
    /// The second part is a closure, as for `Filter`, `TakeWhile` and `SkipWhile`.
    Map,
    Filter,
    TakeWhile,
    SkipWhile,
    /// The second part is a closure, and the third its initial state.
    Scan,
    /// The source's items are iterators or options. If they are arrays and a `zip` is being
    /// traversed, the second part is their length.
    Flatten,
}

impl AdapterKind {
    pub fn over<'a, const N: usize>(self, parts: [Value<'a>; N]) -> Value<'a> {
        Value::Record(RecordShape::Iterator(self), parts.into())
    }

    /// Whether its items can be found only by going through those before them.
    pub fn is_sequential(self) -> bool {
        use AdapterKind::{Chain, Filter, Flatten, Scan, SkipWhile, TakeWhile};
        matches!(self, Chain | Filter | TakeWhile | SkipWhile | Scan | Flatten)
    }

    /// Whether its items must be produced in order, since a closure could observe the order.
    pub fn is_ordered(self) -> bool {
        self == Self::Map || self.is_sequential()
    }
}

/// Whether an iterator can be used again after this method has taken items from it.
pub fn leaves_a_rest(method: &str, borrowed: bool) -> bool {
    matches!(method, "any" | "all" | "position" | "find" | "find_map")
        || borrowed && !matches!(method, "contains" | "is_empty" | "len")
}

/// Whether `is_such` holds for any adapter in an iterator's chain.
pub fn involves(iterator: &Value<'_>, is_such: fn(AdapterKind) -> bool) -> bool {
    matches!(iterator, Value::Record(RecordShape::Iterator(adapter), parts)
        if is_such(*adapter) || parts.iter().any(|part| involves(part, is_such)))
}

impl<'a> Frame<'a> {
    /// `value.into_iter()`.
    pub fn iterator(&self, value: Value<'a>) -> Flow<Value<'a>> {
        match value {
            Value::Record(RecordShape::Range { .. } | RecordShape::Iterator(_), _) => Ok(value),
            Value::Array(_) | Value::Large(_) => Ok(AdapterKind::Owned.over([value])),
            Value::Reference(place) => match place.peeled() {
                sequence if sequence.is_sequence() => {
                    Ok(AdapterKind::Elements.over([Value::Reference(sequence)]))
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

    /// Counts a range with no end as a loop that may never end.
    pub fn note_if_endless(&self, items: &Value<'a>) {
        if matches!(items, Value::Record(RecordShape::Range { .. }, it) if it[1].bound().is_none())
        {
            self.note_open_loop();
        }
    }

    pub(super) fn iterator_method(
        &self,
        items: Value<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let with_argument =
            |adapter: AdapterKind| Flow::Ok(adapter.over([items.clone(), call.value(0)?]));
        let bounds = match &items {
            Value::Record(RecordShape::Range { .. }, bounds) => &bounds[..],
            _ => &[],
        };
        if !matches!(call.name, "zip" | "take" | "contains") {
            self.note_if_endless(&items);
        }
        // Only a range of integers is an iterator. On another, these names are a user's.
        let is_integer =
            |it: &Value<'a>| !is_of_user(it) && !it.bound().is_some_and(Scalar::is_float);
        match call.name {
            name if !bounds.iter().all(is_integer) && !matches!(name, "contains" | "is_empty") => {
                Err(call.unknown())
            }
            "into_iter" => Ok(items),
            "copied" => Ok(AdapterKind::Copied.over([items])),
            "cloned" => Ok(AdapterKind::Cloned.over([items])),
            "enumerate" => Ok(AdapterKind::Enumerate.over([items])),
            "rev" => Ok(reversed(items)),
            "zip" => Ok(AdapterKind::Zip.over([items, self.iterator(call.value(0)?)?])),
            "chain" => Ok(AdapterKind::Chain.over([items, self.iterator(call.value(0)?)?])),
            "step_by" => {
                self.fail_if(call.scalar(0)?.equals(0), "assertion failed: step != 0", &[])?;
                with_argument(AdapterKind::StepBy)
            }
            "skip" => with_argument(AdapterKind::Skip),
            "take" => with_argument(AdapterKind::Take),
            "map" => with_argument(AdapterKind::Map),
            "filter" => with_argument(AdapterKind::Filter),
            "take_while" => with_argument(AdapterKind::TakeWhile),
            "skip_while" => with_argument(AdapterKind::SkipWhile),
            "scan" => Ok(AdapterKind::Scan.over([items, call.value(1)?, call.value(0)?])),
            "flatten" => Ok(AdapterKind::Flatten.over([items])),
            "filter_map" | "flat_map" => {
                Ok(AdapterKind::Flatten.over([with_argument(AdapterKind::Map)?]))
            }
            "contains" | "is_empty" if bounds.iter().chain(&call.arguments).any(is_of_user) => Err(
                Stop::construct("order values of this type in a range", "compare them with `<`"),
            ),
            "contains" if let Value::Record(RecordShape::Range { inclusive }, bounds) = &items => {
                Ok(call
                    .scalar(0)?
                    .is_within(bounds[0].bound(), bounds[1].bound(), *inclusive)
                    .into())
            }
            // A range of floats has no length.
            "is_empty" if let Value::Record(RecordShape::Range { inclusive }, bounds) = &items => {
                let start = bounds[0].clone().scalar()?;
                Ok((!start.is_within(None, bounds[1].bound(), *inclusive)).into())
            }
            "len" => self.length(&items).map(Value::from),

            _ => self.consume(&items, call),
        }
    }

    /// Whether any item can be computed from its index alone, without running a closure.
    pub fn is_indexable(items: &Value<'a>) -> bool {
        matches!(items, Value::Record(RecordShape::Range { .. } | RecordShape::Iterator(_), _))
            && !involves(items, AdapterKind::is_ordered)
    }

    /// The item at an index below the iterator's length.
    pub fn item(&self, iterator: &Value<'a>, index: Scalar<'a>) -> Flow<Value<'a>> {
        let Value::Record(shape, parts) = iterator else { return Err(Stop::mismatch()) };
        let &RecordShape::Iterator(adapter) = shape else {
            let start = parts[0].clone().scalar()?;
            if parts[1].bound().is_none() && self.checks_overflow() {
                let room = (start.greatest() - start).bits().cast(U64);
                self.fail_if(index.at_least(room), "attempt to add with overflow", &[])?;
            }
            return Ok((start + index.cast(start.ty)).into());
        };
        let (source, number) = (&parts[0], || parts[1].clone().scalar());
        if adapter == AdapterKind::Owned {
            return source.clone().referent(self.code)?.element(index).load();
        }
        if let Value::Reference(slice) = source {
            return Ok(Value::Reference(match adapter {
                AdapterKind::Elements => slice.element(index),
                AdapterKind::Windows => slice.slice(index, number()?),
                AdapterKind::ChunksExact => slice.slice(index * number()?, number()?),
                _ => {
                    let start = index * number()?;
                    slice.slice(start, number()?.min(slice.len()? - start))
                }
            }));
        }
        match adapter {
            AdapterKind::Rev => {
                let extent = self.extent(source)?.ok_or_else(Stop::mismatch)?;
                self.item(source, extent.last() - index)
            }
            AdapterKind::StepBy => self.item(source, index * number()?),
            AdapterKind::Skip => self.item(source, index + number()?),
            AdapterKind::Enumerate => Ok(Value::pair(index, self.item(source, index)?)),
            AdapterKind::Zip => {
                Ok(Value::pair(self.item(source, index)?, self.item(&parts[1], index)?))
            }
            AdapterKind::Map => self.apply(&parts[1], vec![self.item(source, index)?]),
            AdapterKind::Copied | AdapterKind::Cloned => {
                self.copied(adapter, self.item(source, index)?)
            }
            _ if adapter.is_sequential() => Err(unknown_length()),
            _ => self.item(source, index),
        }
    }

    /// The item of `copied` or `cloned`.
    pub(super) fn copied(&self, adapter: AdapterKind, reference: Value<'a>) -> Flow<Value<'a>> {
        let Value::Reference(place) = reference else { return Err(Stop::mismatch()) };
        let value = place.load()?;
        if adapter == AdapterKind::Cloned {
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
    use AdapterKind::{Chain, Cloned, Copied, Filter, Map, Rev};
    match iterator {
        Value::Record(shape @ RecordShape::Iterator(Copied | Cloned | Map | Filter), mut parts) => {
            parts[0] = reversed(parts[0].clone());
            Value::Record(shape, parts)
        }
        Value::Record(shape @ RecordShape::Iterator(Chain), parts) => {
            Value::Record(shape, parts.into_iter().rev().map(reversed).collect())
        }
        _ => Rev.over([iterator]),
    }
}
