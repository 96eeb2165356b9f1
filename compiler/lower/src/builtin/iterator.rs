//! Iterators, as descriptions of their items. They have no state, and do nothing until traversed.

use super::BuiltInCall;
use super::char_range::{is_char_range, numbered_char};
use super::extent::unknown_length;
use super::own_iterator;
use super::wide_range::is_wide_range;
use super::zip::Specialization;
use crate::code::Register;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{RecordShape, Value};

use crate::number::{Scalar, U64};
use omp_front::Callee;
use omp_syntax::builtin::lists;

/// The kind of an iterator, whose value is a record of *parts*. The first part is the slice or the
/// iterator that it draws on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AdapterKind {
    /// References to the elements of a slice.
    Elements,
    /// The elements of an array by value. The first part is the array, or a reference to a copy.
    /// The second is how many have been taken.
    Owned,
    /// The second part is a size, as for `RChunks`, `ChunksExact` and `Windows`.
    Chunks,
    RChunks,
    ChunksExact,
    Windows,
    Copied,
    Cloned,
    /// The second part is the first item's number.
    Enumerate,
    Rev,
    /// The second part is a number, as for `Skip` and `Take`.
    StepBy,
    Skip,
    Take,
    /// The second part is another iterator, as for `Chain`.
    Zip,
    Chain,
    /// The second part is a closure, as for the next five.
    Map,
    MapWhile,
    Inspect,
    Filter,
    TakeWhile,
    SkipWhile,
    /// The second part is a closure, and the third its initial state.
    Scan,
    /// The source's items are iterators or options. If they are arrays and a `zip` is being
    /// traversed, the second part is their length. The third is `Some` of the one that `next` has
    /// begun.
    Flatten {
        is_reversed: bool,
    },
    /// The source's items are options.
    FilterMap,
    /// The source's items number the `char`s, without the gap of the surrogates.
    Chars,

    /// The first part is what is left of a slice, and the second a closure. For `Split`, the third
    /// says whether the last piece is still to come.
    Split,
    ChunkBy,
    /// The second part is the next item's index in the source, which stays whole.
    Cycle,
    /// The second part is `Some` of the source's `next`, from a `peek` until that is taken.
    Peekable,
    /// It has no source, like all that follow. The second part is a closure.
    FromFn,
    /// The second part is a closure, and the third the first item, as an option.
    Successors,
    /// The second part is a closure that gives each item.
    RepeatWith,
    /// The third part is a user's iterator, or a reference to any, which keeps the items that aren't
    /// taken. It has the specialization of such a reference, unless that is unknown.
    Lent(Option<Specialization>),
    /// The third part is the item.
    Repeat,
    /// The third part is a range of 128-bit integers, whose length may not fit a `usize`.
    WideRange {
        is_reversed: bool,
    },
    /// Like `Map` over a range, but the closure has no effects. It stands for another crate's
    /// iterator, which std can't specialize.
    Computed,
}

impl AdapterKind {
    pub fn over<'a, const N: usize>(self, parts: [Value<'a>; N]) -> Value<'a> {
        Value::Record(RecordShape::Iterator(self), parts.into())
    }

    /// Whether its items can be found only by going through those before them.
    pub fn is_sequential(self) -> bool {
        use AdapterKind::*;
        matches!(self, Chain | Filter | TakeWhile | SkipWhile | Scan | MapWhile | Inspect)
            || matches!(self, Peekable | FilterMap | Flatten { .. })
            || self.is_generator()
    }

    pub fn is_generator(self) -> bool {
        matches!(self, Self::FromFn | Self::Successors | Self::Repeat | Self::WideRange { .. })
            || matches!(self, Self::RepeatWith | Self::Lent(_) | Self::Split | Self::ChunkBy)
    }

    /// Whether its items must be produced in order, since a closure could observe the order,
    /// or an index could overflow.
    pub fn is_ordered(self) -> bool {
        matches!(self, Self::Map | Self::Cycle) || self.is_sequential()
    }
}

/// Whether an iterator can be used again after this method has taken items from it.
pub fn leaves_a_rest(method: &str, borrowed: bool) -> bool {
    lists("any all position find find_map rfind rposition next next_back nth", method)
        || method.starts_with("try_")
        || borrowed && !lists("contains is_empty len start end remainder as_slice", method)
}

/// Whether the `Flatten` with these parts may hold the rest of an inner iterator.
pub fn has_begun(parts: &[Value<'_>]) -> bool {
    matches!(parts[2], Value::Option(_, Some(_)))
}

/// Whether `is_such` holds for any adapter in an iterator's chain.
pub fn involves(iterator: &Value<'_>, is_such: fn(AdapterKind) -> bool) -> bool {
    matches!(iterator, Value::Record(RecordShape::Iterator(adapter), parts)
        if is_such(*adapter) || parts.iter().any(|part| involves(part, is_such)))
}

impl<'a> Frame<'a> {
    /// `value.into_iter()`.
    pub fn iterator(&self, value: Value<'a>) -> Flow<Value<'a>> {
        if let Some(items) = self.declared_items(&value) {
            return items;
        }
        match value {
            _ if is_wide_range(&value) => Ok(AdapterKind::WideRange { is_reversed: false }.over([
                Value::UNIT,
                Value::UNIT,
                value,
            ])),
            _ if is_char_range(&value) => self.chars(&value),
            _ if own_iterator::is_one(&value) => {
                Ok(AdapterKind::Lent(Some(Specialization::Sequential)).over([
                    Value::UNIT,
                    Value::UNIT,
                    value,
                ]))
            }
            Value::Record(RecordShape::Range { .. } | RecordShape::Iterator(_), _) => Ok(value),
            Value::Array(_) | Value::Large(_) => {
                Ok(AdapterKind::Owned.over([value, self.code.usize(0).into()]))
            }
            Value::Option(..) => {
                Ok(AdapterKind::FilterMap.over([self.iterator(Value::Array(vec![value]))?]))
            }
            Value::Record(ref shape, _) if shape.is_result() => {
                let (is_ok, payload) = value.temporary(self.code)?.success()?;
                let payload = (!payload.is_vacant()).then(|| payload.load()).transpose()?;
                self.iterator(Value::Option(is_ok, payload.map(Box::new)))
            }
            Value::Reference(place) => match place.peeled() {
                option
                    if option.is_option() || option.shape().is_some_and(|it| it.0.is_result()) =>
                {
                    self.iterator(option.borrowed_payload()?)
                }
                record if record.shape().is_some_and(|(shape, _)| shape.user_type().is_some()) => {
                    self.iterator(Value::UNIT)
                }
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

    /// The items of a record, or of a reference to one, whose type names the function that gives them.
    fn declared_items(&self, value: &Value<'a>) -> Option<Flow<Value<'a>>> {
        let shape = match value {
            Value::Record(shape, _) => shape.clone(),
            Value::Reference(place) => place.peeled().shape()?.0,
            _ => return None,
        };
        let Callee::Declared(describe) = shape.user_type()?.traits.items? else { return None };
        let run = |record| {
            self.enter(describe, self.origin, "into_iter")?.run(vec![Value::Reference(record)])
        };
        Some(value.clone().referent(self.code).and_then(run))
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
        if is_wide_range(&items) && !lists("start end", call.name) {
            return self.wide_range_method(items, call);
        }
        if is_char_range(&items) && !lists("start end contains is_empty", call.name) {
            return self.iterator_method(self.chars(&items)?, call);
        }
        let with_argument =
            |adapter: AdapterKind| Flow::Ok(adapter.over([items.clone(), call.value(0)?]));
        let flattened = |source| {
            AdapterKind::Flatten { is_reversed: false }.over([
                source,
                Value::UNIT,
                Value::none(self.code),
            ])
        };
        let bounds = match &items {
            Value::Record(RecordShape::Range { .. }, bounds) => &bounds[..],
            _ => &[],
        };
        if let Value::Record(RecordShape::Range { inclusive }, _) = items
            && lists("contains is_empty", call.name)
        {
            return self.range_test(bounds, inclusive, call).map(Value::from);
        }
        if !matches!(call.name, "zip" | "take") {
            self.note_if_endless(&items);
        }
        // Only a range of integers is an iterator. On another, these names are a user's.
        let is_integer =
            |it: &Value<'a>| !is_of_user(it) && !it.bound().is_some_and(Scalar::is_float);
        match call.name {
            name if !bounds.iter().all(is_integer) && !lists("start end", name) => {
                Err(call.unknown())
            }
            "start" | "end" if let [start, end] = bounds => {
                if call.name == "end" { end } else { start }.clone().borrowed(self.code)
            }
            "remainder"
                if let Value::Record(RecordShape::Iterator(AdapterKind::ChunksExact), parts) =
                    &items =>
            {
                let slice = parts[0].clone().referent(self.code)?;
                let rest = slice.len()?.divided_by(parts[1].clone().scalar()?).1;
                Ok(Value::Reference(slice.slice(slice.len()? - rest, rest)))
            }
            "as_slice"
                if let Value::Record(RecordShape::Iterator(AdapterKind::Elements), parts) =
                    &items =>
            {
                let slice = parts[0].clone().referent(self.code)?;
                Ok(Value::Reference(slice.slice(self.code.usize(0), slice.len()?)))
            }
            // These may give an item after a `None`, which would show once they are stepped through.
            "fuse"
                if involves(&items, |it| {
                    matches!(it, AdapterKind::FromFn | AdapterKind::Lent(_))
                }) =>
            {
                Ok(AdapterKind::Chain.over([items, self.iterator(Value::none(self.code))?]))
            }
            "into_iter" | "fuse" => Ok(items),
            "cycle" => self.cycle(items),
            "peekable" => Ok(AdapterKind::Peekable.over([items, Value::none(self.code)])),
            "map_while" => with_argument(AdapterKind::MapWhile),
            "inspect" => with_argument(AdapterKind::Inspect),
            "next" | "nth" | "next_back" => {
                let source = match call.name {
                    "nth" => self.skipped(items, call.scalar(0)?)?,
                    "next_back" => reversed(items),
                    _ => items,
                };
                self.code.join(|found| {
                    self.traverse(&source, &|item| found.leave(Value::some(self.code, item)))?;
                    Ok(Value::none(self.code))
                })
            }
            "rfold" | "rfind" => {
                let forwards = BuiltInCall {
                    name: &call.name[1..],
                    arguments: call.arguments.clone(),
                    result: call.result.clone(),
                    ..*call
                };
                self.consume(&reversed(items), &forwards)
            }
            "rposition" => self.code.join(|found| {
                let left = Register::holding(self.length(&items)?);
                self.traverse(&reversed(items.clone()), &|item| {
                    left.set(left.get() - 1);
                    let is_it = self.apply(&call.value(0)?, vec![item])?.scalar()?;
                    found.leave_if(is_it, Value::some(self.code, left.get().into()))
                })?;
                Ok(Value::none(self.code))
            }),
            "copied" => Ok(AdapterKind::Copied.over([items])),
            "cloned" => Ok(AdapterKind::Cloned.over([items])),
            "enumerate" => Ok(AdapterKind::Enumerate.over([items, self.code.usize(0).into()])),
            "rev" => Ok(reversed(items)),
            "zip" => Ok(AdapterKind::Zip.over([items, self.iterator(call.value(0)?)?])),
            "chain" => Ok(AdapterKind::Chain.over([items, self.iterator(call.value(0)?)?])),
            "step_by" => {
                self.fail_if(call.scalar(0)?.equals(0), "assertion failed: step != 0", &[])?;
                with_argument(AdapterKind::StepBy)
            }
            "skip" => self.skipped(items, call.scalar(0)?),
            "take" => with_argument(AdapterKind::Take),
            "map" => with_argument(AdapterKind::Map),
            "filter" => with_argument(AdapterKind::Filter),
            "take_while" => with_argument(AdapterKind::TakeWhile),
            "skip_while" => with_argument(AdapterKind::SkipWhile),
            "scan" => Ok(AdapterKind::Scan.over([items, call.value(1)?, call.value(0)?])),
            "flatten" => Ok(flattened(items)),
            "flat_map" => with_argument(AdapterKind::Map).map(flattened),
            "filter_map" => Ok(AdapterKind::FilterMap.over([with_argument(AdapterKind::Map)?])),
            "eq" | "ne" | "cmp" | "partial_cmp" => self.compare_items(items, call),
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
            return source.clone().referent(self.code)?.element(index + number()?).load();
        }
        if let Value::Reference(slice) = source {
            return Ok(Value::Reference(match adapter {
                AdapterKind::Elements => slice.element(index),
                AdapterKind::Windows => slice.slice(index, number()?),
                AdapterKind::ChunksExact => slice.slice(index * number()?, number()?),
                AdapterKind::RChunks => {
                    let end = slice.len()? - index * number()?;
                    let size = end.min(number()?);
                    slice.slice(end - size, size)
                }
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
            AdapterKind::Chars => Ok(numbered_char(self.item(source, index)?.scalar()?)),
            AdapterKind::Skip => self.item(source, index + number()?),
            AdapterKind::Enumerate => Ok(Value::pair(index + number()?, self.item(source, index)?)),
            AdapterKind::Zip => {
                Ok(Value::pair(self.item(source, index)?, self.item(&parts[1], index)?))
            }
            AdapterKind::Map | AdapterKind::Computed => {
                self.apply(&parts[1], vec![self.item(source, index)?])
            }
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
pub(super) fn reversed(iterator: Value<'_>) -> Value<'_> {
    use AdapterKind::{
        Chain, Cloned, Copied, Filter, FilterMap, Flatten, Inspect, Map, Rev, WideRange,
    };
    match iterator {
        Value::Record(
            shape @ RecordShape::Iterator(Copied | Cloned | Map | Filter | FilterMap | Inspect),
            mut parts,
        ) => {
            parts[0] = reversed(parts[0].clone());
            Value::Record(shape, parts)
        }
        Value::Record(shape @ RecordShape::Iterator(Chain), parts) => {
            Value::Record(shape, parts.into_iter().rev().map(reversed).collect())
        }
        Value::Record(RecordShape::Iterator(Flatten { is_reversed }), mut parts)
            if !has_begun(&parts) =>
        {
            parts[0] = reversed(parts[0].clone());
            Value::Record(RecordShape::Iterator(Flatten { is_reversed: !is_reversed }), parts)
        }
        Value::Record(RecordShape::Iterator(WideRange { is_reversed }), parts) => {
            Value::Record(RecordShape::Iterator(WideRange { is_reversed: !is_reversed }), parts)
        }
        _ => Rev.over([iterator]),
    }
}
