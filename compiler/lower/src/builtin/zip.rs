//! `zip`, where closures can observe how far each side is advanced.
//!
//! std asks the first side for an item before the second. So it takes one unpaired item from the
//! first side, unless it can trust both lengths.

use super::AdapterKind;
use super::iterator::{has_begun, involves};
use super::step::can_resume;
use super::traversal::{IsStepping, ItemHandler};
use crate::code::{Flow, Register, Stop};
use crate::language::Frame;
use crate::memory::{LocalStorage, RecordShape, Value};
use omp_front::Type;
use std::cell::Cell;

/// Which of std's internal specializations an iterator has, which decides how std advances it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Specialization {
    Sequential,
    /// std trusts the length.
    Counted,
    /// std takes the items by index, but only in a fold.
    RandomInFolds,
    /// std takes the items by index.
    Random,
}

impl Specialization {
    pub fn of(iterator: &Value<'_>) -> Self {
        use AdapterKind::*;
        let (adapter, parts) = match iterator {
            Value::Record(RecordShape::Iterator(adapter), parts) => (adapter, parts),
            Value::Record(RecordShape::Range { inclusive: false }, _)
                if !is_open_range(iterator) =>
            {
                return Self::Random;
            }
            _ => return Self::Counted,
        };
        let of = |position: usize| Self::of(&parts[position]);
        match adapter {
            Elements | Chunks | RChunks | ChunksExact | Windows => Self::Random,
            Repeat | RepeatWith | Chars => Self::Counted,
            FilterMap if is_of_option(parts) => Self::Counted,
            Lent(known) => known.unwrap_or(Self::Sequential),
            Split | ChunkBy | FilterMap => Self::Sequential,
            MapWhile | Inspect | FromFn | Successors | Computed | WideRange { .. } => {
                Self::Sequential
            }
            Cycle => Self::Sequential,
            Peekable => of(0).min(Self::Counted),
            Owned => Self::RandomInFolds,
            Copied | Cloned | Enumerate | Map => of(0),
            Zip => of(0).min(of(1)),
            Rev | Take => of(0).min(Self::Counted),
            Chain => of(0).min(of(1)).min(Self::Counted),
            Flatten { .. } if parts[1].bound().is_some() => of(0).min(Self::Counted),
            Skip if of(0) >= Self::RandomInFolds => of(0),
            StepBy if of(0) == Self::Random => Self::Counted,
            Skip | StepBy | Filter | TakeWhile | SkipWhile | Scan | Flatten { .. } => {
                Self::Sequential
            }
        }
    }
}

/// Whether the `FilterMap` with these parts is an `Option`'s own iterator.
pub fn is_of_option(parts: &[Value<'_>]) -> bool {
    matches!(parts[0], Value::Record(RecordShape::Iterator(AdapterKind::Owned), _))
}

fn is_open_range(iterator: &Value<'_>) -> bool {
    matches!(iterator, Value::Record(RecordShape::Range { .. }, bounds)
        if matches!(bounds[1], Value::Record(..)))
}

/// Whether an iterator draws on a range without an end, which overflows if it is run too far.
pub fn has_open_range(iterator: &Value<'_>) -> bool {
    is_open_range(iterator)
        || matches!(iterator, Value::Record(RecordShape::Iterator(_), parts)
            if parts.iter().any(has_open_range))
}

impl<'a> Frame<'a> {
    /// Records the array length in each `flatten` over arrays, since std then trusts that
    /// iterator's length. `iterator` has been through `started`.
    pub(super) fn measured(&self, iterator: Value<'a>) -> Flow<Value<'a>> {
        let Value::Record(shape @ RecordShape::Iterator(adapter), mut parts) = iterator else {
            return Ok(iterator);
        };
        for part in parts.iter_mut().take(2) {
            *part = self.measured(part.clone())?;
        }
        let flattens = matches!(adapter, AdapterKind::Flatten { .. });
        if flattens && has_begun(&parts) || adapter == AdapterKind::Lent(None) {
            let what = "zip or compare a `flatten` that is borrowed or partly used";
            return Err(Stop::construct(what, "call `next` in a loop"));
        }
        if flattens && parts[1].bound().is_none() {
            // Only lowering an item shows its type, so lower one and discard the code.
            let length = Cell::new(None);
            self.code.nested(|| {
                self.run_through(&parts[0], &|| self.code.bool(true), &|item| {
                    let place = item.referent(self.code)?;
                    if let Some(Type::Array(_, len)) = place.array_type() {
                        length.set(Some(len));
                    }
                    Ok(())
                })
            })?;
            parts[1] = length.get().map_or(Value::UNIT, |length| self.code.usize(length).into());
        }
        Ok(Value::Record(shape, parts))
    }

    pub(super) fn traverse_zip(
        &self,
        zip: &Value<'a>,
        [first, second]: [&Value<'a>; 2],
        steps: IsStepping<'_, 'a>,
        body: ItemHandler<'_, 'a>,
    ) -> Flow<()> {
        let (code, access) = (self.code, Specialization::of(zip));
        let by_index = access == Specialization::Random;
        if by_index && !involves(zip, |adapter| adapter == AdapterKind::Skip) {
            return self.traverse_by_index(zip, body);
        }
        let length = (access >= Specialization::Counted).then(|| self.length(zip)).transpose()?;
        let (pairs, always) = (Register::holding(code.usize(0)), || code.bool(true));
        code.labelled(|done| {
            let stop_if_counted = || {
                let Some(length) = length else { return Ok(()) };
                let counts = code.bool(by_index) | !steps();
                code.when(counts & pairs.advance().equals(length), || code.leave(done))
            };
            stop_if_counted()?;
            // One side runs the loop, and the other is asked for its items.
            let is_sequential = |side| involves(side, AdapterKind::is_sequential);
            if !is_sequential(second) || is_sequential(first) && can_resume(second) {
                let follower = self.follower(second, by_index)?;
                return self.run_through(first, &always, &|item| {
                    body(Value::pair(item, self.follow(&follower, done)?))?;
                    stop_if_counted()
                });
            }
            let (follower, waiting) = (self.follower(first, by_index)?, LocalStorage::new(code));
            let fetch = || waiting.store(self.follow(&follower, done)?);
            fetch()?;
            self.run_through(second, &always, &|item| {
                body(Value::pair(waiting.load()?, item))?;
                stop_if_counted()?;
                fetch()
            })
        })
    }
}
