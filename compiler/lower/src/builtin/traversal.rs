//! Push-style iteration: fuses a chain of iterator adapters into one loop.

use super::AdapterKind;
use super::cursor::{IteratorEnd, skips_back_into_take};
use super::iterator::{involves, reversed};
use super::zip::{Specialization, has_open_range};
use crate::code::{Flow, Register, Stop};
use crate::language::Frame;
use crate::memory::{RecordShape, Value};
use crate::number::Scalar;

/// Lowers the code that handles one item.
pub type ItemHandler<'f, 'a> = &'f dyn Fn(Value<'a>) -> Flow<()>;

/// Gives whether std would be calling `next` at this point, and not `fold`. Some adapters produce
/// different items in the two cases.
pub type IsStepping<'f, 'a> = &'f dyn Fn() -> Scalar<'a>;

impl<'a> Frame<'a> {
    /// Runs through an iterator as a `for` loop does.
    pub fn traverse(&self, iterator: &Value<'a>, body: ItemHandler<'_, 'a>) -> Flow<()> {
        self.traverse_as(iterator, &|| self.code.bool(true), body)
    }

    pub(super) fn traverse_as(
        &self,
        iterator: &Value<'a>,
        steps: IsStepping<'_, 'a>,
        body: ItemHandler<'_, 'a>,
    ) -> Flow<()> {
        if skips_back_into_take(iterator, IteratorEnd::Front, false) {
            let what = "skip items of a reversed `take` that follows a `map`";
            return Err(Stop::construct(what, "put the `map` last"));
        }
        self.run_through(&self.started(iterator.clone())?, steps, body)
    }

    /// Moves an iterator's closures and arrays into temporaries that last for one traversal.
    pub(super) fn started(&self, part: Value<'a>) -> Flow<Value<'a>> {
        let Value::Record(shape @ RecordShape::Iterator(adapter), mut parts) = part else {
            return self.pinned(part);
        };
        match (adapter, &parts[0]) {
            (AdapterKind::Owned, array @ (Value::Array(_) | Value::Large(_))) => {
                parts[0] = array.clone().borrowed(self.code)?
            }
            // The third part of a `scan` is the user's own value.
            _ => {
                for part in parts.iter_mut().take(2) {
                    *part = self.started(part.clone())?;
                }
            }
        }
        let started = Value::Record(shape, parts);
        if adapter == AdapterKind::Zip { self.measured(started) } else { Ok(started) }
    }

    /// Runs `body` on each item of an iterator that has been through `started`.
    pub(super) fn run_through(
        &self,
        iterator: &Value<'a>,
        steps: IsStepping<'_, 'a>,
        body: ItemHandler<'_, 'a>,
    ) -> Flow<()> {
        let code = self.code;
        let Value::Record(shape, parts) = iterator else { return Err(Stop::mismatch()) };
        let may_overrun = self.checks_overflow()
            && has_open_range(iterator)
            && involves(iterator, |adapter| {
                matches!(adapter, AdapterKind::Zip | AdapterKind::Take)
            });
        match *shape {
            RecordShape::Range { inclusive: false } if let Some(end) = parts[1].bound() => {
                code.count(parts[0].clone().scalar()?, end, |number| body(number.into()))
            }
            // To the race check the order means nothing, and a range's own bounds say more than its length.
            RecordShape::Iterator(AdapterKind::Rev)
                if code.is_marking()
                    && matches!(parts[0], Value::Record(RecordShape::Range { .. }, _)) =>
            {
                self.run_through(&parts[0], steps, body)
            }
            // Closures must see every item that std shows them, in order.
            RecordShape::Iterator(adapter)
                if may_overrun || involves(iterator, AdapterKind::is_ordered) =>
            {
                self.traverse_in_order(iterator, adapter, parts, steps, body)
            }
            _ => self.traverse_by_index(iterator, body),
        }
    }

    pub(super) fn traverse_by_index(
        &self,
        iterator: &Value<'a>,
        body: ItemHandler<'_, 'a>,
    ) -> Flow<()> {
        let length = self.length(iterator)?;
        self.code.count(length.like(0), length, |index| body(self.item(iterator, index)?))
    }

    fn traverse_in_order(
        &self,
        iterator: &Value<'a>,
        adapter: AdapterKind,
        parts: &[Value<'a>],
        steps: IsStepping<'_, 'a>,
        body: ItemHandler<'_, 'a>,
    ) -> Flow<()> {
        let (code, source) = (self.code, &parts[0]);
        let (seen, number) = (Register::holding(code.usize(0)), || parts[1].clone().scalar());
        let test =
            |item: &Value<'a>| self.apply(&parts[1], vec![item.clone().borrowed(code)?])?.scalar();
        let each = |body: ItemHandler<'_, 'a>| self.run_through(source, steps, body);
        let one_by_one =
            |body: ItemHandler<'_, 'a>| self.run_through(source, &|| code.bool(true), body);
        let unless_none = |option: Value<'a>, done| {
            let option = option.temporary(code)?;
            code.when(!option.is_some()?, || code.leave(done))?;
            option.payload().load()
        };
        match adapter {
            AdapterKind::Map => each(&|item| body(self.apply(&parts[1], vec![item])?)),
            AdapterKind::Copied | AdapterKind::Cloned => {
                each(&|item| body(self.copied(adapter, item)?))
            }
            AdapterKind::Enumerate => {
                each(&|item| body(Value::pair(seen.advance() + number()?, item)))
            }
            AdapterKind::Inspect => each(&|item| {
                self.apply(&parts[1], vec![item.clone().borrowed(code)?])?;
                body(item)
            }),
            AdapterKind::MapWhile => code.labelled(|done| {
                one_by_one(&|item| body(unless_none(self.apply(&parts[1], vec![item])?, done)?))
            }),
            AdapterKind::FromFn => {
                self.note_open_loop();
                code.repeat(|done| body(unless_none(self.apply(&parts[1], Vec::new())?, done)?))
            }
            AdapterKind::Successors => {
                self.note_open_loop();
                let next = parts[2].clone().temporary(code)?;
                code.repeat(|done| {
                    let item = unless_none(next.load()?, done)?;
                    next.store(self.apply(&parts[1], vec![item.clone().borrowed(code)?])?)?;
                    body(item)
                })
            }
            AdapterKind::WideRange { is_reversed } => self.count_wide(&parts[2], is_reversed, body),
            AdapterKind::Repeat => {
                self.note_open_loop();
                let item = parts[2].clone().temporary(code)?;
                code.repeat(|_| body(item.load()?))
            }
            AdapterKind::RepeatWith
            | AdapterKind::Lent(_)
            | AdapterKind::Split
            | AdapterKind::ChunkBy => {
                self.note_open_loop();
                let rest = iterator.clone().temporary(code)?;
                code.repeat(|done| body(self.take_item(&rest, IteratorEnd::Front, done)?))
            }
            AdapterKind::Cycle => {
                self.note_open_loop();
                let cursor = self.cursor(iterator, false)?;
                code.repeat(|done| body(self.pull(&cursor, IteratorEnd::Front, done)?))
            }
            AdapterKind::Peekable => code.labelled(|done| {
                let peeked = parts[1].clone().temporary(code)?;
                self.if_peeked(&peeked, |next| body(unless_none(next.load()?, done)?))?;
                each(body)
            }),
            AdapterKind::Filter => each(&|item| code.when(test(&item)?, || body(item))),
            AdapterKind::TakeWhile => code.labelled(|done| {
                one_by_one(&|item| {
                    code.when(!test(&item)?, || code.leave(done))?;
                    body(item)
                })
            }),
            AdapterKind::SkipWhile => {
                let skips = Register::holding(code.bool(true));
                self.run_through(source, &|| steps() | skips.get(), &|item| {
                    skips.set(code.and(skips.get(), || test(&item))?);
                    code.when(!skips.get(), || body(item))
                })
            }
            AdapterKind::Scan => code.labelled(|done| {
                let state = parts[2].clone().borrowed(code)?;
                one_by_one(&|item| {
                    body(unless_none(self.apply(&parts[1], vec![state.clone(), item])?, done)?)
                })
            }),
            AdapterKind::Flatten { .. } | AdapterKind::FilterMap => {
                if let Some(Value::Option(has_begun, Some(rest))) = parts.get(2) {
                    code.when(*has_begun, || self.traverse_as(rest, steps, body))?;
                }
                each(&|inner| match inner {
                    Value::Option(present, payload) => {
                        payload.map_or(Ok(()), |item| code.when(present, || body(*item)))
                    }
                    inner if adapter == (AdapterKind::Flatten { is_reversed: true }) => {
                        self.traverse_as(&reversed(self.iterator(inner)?), steps, body)
                    }
                    inner => self.traverse_as(&self.iterator(inner)?, steps, body),
                })
            }
            AdapterKind::Chain => {
                parts.iter().try_for_each(|part| self.run_through(part, steps, body))
            }
            AdapterKind::Skip => {
                let skipped = number()?;
                self.run_through(source, &|| steps() | seen.get().below(skipped), &|item| {
                    code.when(seen.advance().at_least(skipped), || body(item))
                })
            }
            AdapterKind::StepBy => one_by_one(&|item| {
                let phase = seen.get();
                seen.set((phase + 1).equals(number()?).select(phase.like(0), phase + 1));
                code.when(phase.equals(0), || body(item))
            }),
            AdapterKind::Take => code.labelled(|done| {
                if Specialization::of(source) == Specialization::Random {
                    // A fold goes by the length, and asks an empty source for nothing.
                    code.when(!steps() & self.length(source)?.equals(0), || code.leave(done))?;
                }
                let stop_when_full =
                    || code.when(seen.get().equals(number()?), || code.leave(done));
                stop_when_full()?;
                one_by_one(&|item| {
                    seen.advance();
                    body(item)?;
                    stop_when_full()
                })
            }),
            AdapterKind::Zip => self.traverse_zip(iterator, [source, &parts[1]], steps, body),
            AdapterKind::Rev => {
                let cursor = self.cursor(source, false)?;
                code.repeat(|done| body(self.pull(&cursor, IteratorEnd::Back, done)?))
            }
            _ => Err(Stop::mismatch()),
        }
    }
}
