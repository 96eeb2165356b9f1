//! `zip` of iterators whose closures can tell how far each is run.
//!
//! std asks the first for an item before the second, and so makes one more of the first's than it
//! pairs, unless it can trust both lengths.

use super::Adapter;
use super::cursor::End;
use super::iterator::involves;
use super::traversal::{Body, Steps};
use crate::code::{Flow, Register};
use crate::language::Frame;
use crate::memory::{Shape, Storage, Value};
use omp_front::Type;
use std::cell::Cell;

/// How much std knows of an iterator, which decides how it runs it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Sequential,
    /// It trusts the length.
    Counted,
    /// It takes the items by index, but only in a fold.
    RandomInFolds,
    /// It takes the items by index.
    Random,
}

impl Access {
    pub fn of(iterator: &Value<'_>) -> Self {
        use Adapter::*;
        let (adapter, parts) = match iterator {
            Value::Record(Shape::Iterator(adapter), parts) => (adapter, parts),
            Value::Record(Shape::Range { inclusive: false }, _) if !is_open_range(iterator) => {
                return Self::Random;
            }
            _ => return Self::Counted,
        };
        let of = |position: usize| Self::of(&parts[position]);
        match adapter {
            Elements | Chunks | ChunksExact | Windows => Self::Random,
            Owned => Self::RandomInFolds,
            Copied | Cloned | Enumerate | Map => of(0),
            Zip => of(0).min(of(1)),
            Rev | Take => of(0).min(Self::Counted),
            Chain => of(0).min(of(1)).min(Self::Counted),
            Flatten if parts.len() == 2 => of(0).min(Self::Counted),
            Skip if of(0) >= Self::RandomInFolds => of(0),
            StepBy if of(0) == Self::Random => Self::Counted,
            Skip | StepBy | Filter | TakeWhile | SkipWhile | Scan | Flatten => Self::Sequential,
        }
    }
}

fn is_open_range(iterator: &Value<'_>) -> bool {
    matches!(iterator, Value::Record(Shape::Range { .. }, bounds) if matches!(bounds[1], Value::Record(..)))
}

/// Whether an iterator draws on a range without an end, which overflows if it is run too far.
pub fn has_open_range(iterator: &Value<'_>) -> bool {
    is_open_range(iterator)
        || matches!(iterator, Value::Record(Shape::Iterator(_), parts) if parts.iter().any(has_open_range))
}

impl<'a> Frame<'a> {
    /// Gives each `flatten` of arrays in a started iterator their length, since std then trusts its own.
    pub(super) fn measured(&self, iterator: Value<'a>) -> Flow<Value<'a>> {
        let Value::Record(shape @ Shape::Iterator(adapter), mut parts) = iterator else {
            return Ok(iterator);
        };
        for part in parts.iter_mut().take(2) {
            *part = self.measured(part.clone())?;
        }
        if adapter == Adapter::Flatten && parts.len() == 1 {
            // Only lowering an item shows its type, so that is done once for nothing.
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
            parts.extend(length.get().map(|length| self.code.usize(length).into()));
        }
        Ok(Value::Record(shape, parts))
    }

    pub(super) fn traverse_zip(
        &self,
        zip: &Value<'a>,
        [first, second]: [&Value<'a>; 2],
        steps: Steps<'_, 'a>,
        body: Body<'_, 'a>,
    ) -> Flow<()> {
        let (code, access) = (self.code, Access::of(zip));
        let by_index = access == Access::Random;
        if by_index && !involves(zip, |adapter| adapter == Adapter::Skip) {
            return self.traverse_by_index(zip, body);
        }
        let length = (access >= Access::Counted).then(|| self.length(zip)).transpose()?;
        let (pairs, always) = (Register::holding(code.usize(0)), || code.bool(true));
        code.labelled(|done| {
            let stop_if_counted = || {
                let Some(length) = length else { return Ok(()) };
                let counts = code.bool(by_index) | !steps();
                code.when(counts & pairs.advance().equals(length), || code.leave(done))
            };
            stop_if_counted()?;
            // One side runs the loop, and the other is asked for its items.
            if !involves(second, Adapter::is_sequential) {
                let follower = self.cursor(second, by_index)?;
                return self.run_through(first, &always, &|item| {
                    body(Value::pair(item, self.pull(&follower, End::Front, done)?))?;
                    stop_if_counted()
                });
            }
            let (follower, waiting) = (self.cursor(first, by_index)?, Storage::new(code));
            let fetch = || waiting.store(self.pull(&follower, End::Front, done)?);
            fetch()?;
            self.run_through(second, &always, &|item| {
                body(Value::pair(waiting.load()?, item))?;
                stop_if_counted()?;
                fetch()
            })
        })
    }
}
