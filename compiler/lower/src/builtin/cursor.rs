//! Pull-style iteration: iterators that are asked for one item at a time, from either end.
//!
//! `zip` and `rev` need this where a closure could observe which items std produces only to discard
//! them. Each adapter asks its source for the same items as std's adapter does.

use super::AdapterKind;
use super::extent::unknown_length;
use super::iterator::involves;
use super::zip::Specialization;
use crate::code::{Flow, Register, Stop};
use crate::language::Frame;
use crate::memory::{RecordShape, Value};
use crate::number::Scalar;
use omp_ir::Label;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IteratorEnd {
    Front,
    Back,
}

/// An iterator, and how far it has got.
pub enum ItemCursor<'a> {
    /// An iterator without closures. The items in `front..back` are left.
    Indexed {
        items: Value<'a>,
        front: Register<'a>,
        back: Register<'a>,
    },
    Adapted(Adapted<'a>),
}

pub struct Adapted<'a> {
    adapter: AdapterKind,
    parts: Vec<Value<'a>>,
    sources: Vec<ItemCursor<'a>>,
    /// For `enumerate`, the next index. For `take`, the items left. For `skip` and `step_by`, how
    /// many items to discard next. For `cycle`, the next index in its source.
    count: Register<'a>,
    /// Whether std reaches its items by their indices.
    by_index: bool,
}

/// Whether std may skip items at the back of a `take` whose source has closures. If the `take` is
/// empty, whether those closures run depends on which of std's methods is called, so lowering
/// refuses this.
pub fn skips_back_into_take(items: &Value<'_>, end: IteratorEnd, skips: bool) -> bool {
    let Value::Record(RecordShape::Iterator(adapter), parts) = items else { return false };
    let inside = |end, skips| parts.iter().take(2).any(|it| skips_back_into_take(it, end, skips));
    match adapter {
        AdapterKind::Take if end == IteratorEnd::Back => {
            skips && involves(items, AdapterKind::is_ordered) || inside(end, true)
        }
        AdapterKind::Rev => inside(end.other(), skips),
        AdapterKind::StepBy => inside(end, true),
        AdapterKind::Skip => inside(end, skips || end == IteratorEnd::Front),
        AdapterKind::Enumerate | AdapterKind::Copied | AdapterKind::Take | AdapterKind::Chain => {
            inside(end, skips)
        }
        _ => inside(end, false),
    }
}

impl IteratorEnd {
    pub fn other(self) -> Self {
        if self == Self::Front { Self::Back } else { Self::Front }
    }
}

impl<'a> ItemCursor<'a> {
    fn remaining(&self) -> Flow<Scalar<'a>> {
        match self {
            Self::Indexed { front, back, .. } => Ok(back.get() - front.get()),
            Self::Adapted(adapted) => adapted.remaining(),
        }
    }
}

impl<'a> Adapted<'a> {
    fn number(&self) -> Flow<Scalar<'a>> {
        self.parts[1].clone().scalar()
    }

    fn remaining(&self) -> Flow<Scalar<'a>> {
        let (inner, count) = (self.sources[0].remaining()?, self.count.get());
        Ok(match self.adapter {
            AdapterKind::Skip => inner - inner.min(count),
            AdapterKind::StepBy => (inner - inner.min(count)).div_ceil(self.number()?),
            AdapterKind::Take => inner.min(count),
            AdapterKind::Zip => inner.min(self.sources[1].remaining()?),
            _ => inner,
        })
    }

    fn replace_count(&self, count: Scalar<'a>) -> Scalar<'a> {
        let before = self.count.get();
        self.count.set(count);
        before
    }
}

impl<'a> Frame<'a> {
    pub(super) fn cursor(&self, items: &Value<'a>, by_index: bool) -> Flow<ItemCursor<'a>> {
        let zero = self.code.usize(0);
        let (adapter, parts) = match items {
            _ if involves(items, AdapterKind::is_sequential) => return Err(unknown_length()),
            Value::Record(RecordShape::Iterator(adapter), parts)
                if involves(items, AdapterKind::is_ordered) =>
            {
                (*adapter, parts.clone())
            }
            _ => {
                let [front, back] = [zero, self.length(items)?].map(Register::holding);
                return Ok(ItemCursor::Indexed { items: items.clone(), front, back });
            }
        };
        let is_zip = adapter == AdapterKind::Zip;
        let by_index = by_index || is_zip && Specialization::of(items) == Specialization::Random;
        let sources = parts[..1 + usize::from(is_zip)].iter().map(|it| self.cursor(it, by_index));
        let sources = sources.collect::<Flow<_>>()?;
        let count = match adapter {
            AdapterKind::Skip | AdapterKind::Take | AdapterKind::Enumerate | AdapterKind::Cycle => {
                parts[1].clone().scalar()?
            }
            _ => zero,
        };
        Ok(ItemCursor::Adapted(Adapted {
            adapter,
            parts,
            sources,
            count: Register::holding(count),
            by_index,
        }))
    }

    /// The next item from `end`. Control breaks to `exhausted` if there is none.
    pub(super) fn pull(
        &self,
        cursor: &ItemCursor<'a>,
        end: IteratorEnd,
        exhausted: Label,
    ) -> Flow<Value<'a>> {
        match cursor {
            ItemCursor::Adapted(adapted) => self.pull_through(adapted, end, exhausted),
            ItemCursor::Indexed { items, front, back } => {
                self.code.when(back.get().at_most(front.get()), || self.code.leave(exhausted))?;
                if end == IteratorEnd::Front {
                    return self.item(items, front.advance());
                }
                back.set(back.get() - 1);
                self.item(items, back.get())
            }
        }
    }

    fn pull_through(
        &self,
        it: &Adapted<'a>,
        end: IteratorEnd,
        exhausted: Label,
    ) -> Flow<Value<'a>> {
        use IteratorEnd::{Back, Front};
        let (code, source, zero) = (self.code, &it.sources[0], self.code.usize(0));
        let stop_at_zero =
            |number: Scalar<'a>| code.when(number.equals(0), || code.leave(exhausted));
        let next = |end| self.pull(source, end, exhausted);
        let nth = |end, discarded| self.pull_after(source, end, discarded, exhausted);
        match (it.adapter, end) {
            (AdapterKind::Map, _) => self.apply(&it.parts[1], vec![next(end)?]),
            (AdapterKind::Copied | AdapterKind::Cloned, _) => self.copied(it.adapter, next(end)?),
            (AdapterKind::Cycle, Front) => {
                let (item, next) = self.cycle_item(&it.parts[0], it.count.get(), exhausted)?;
                it.count.set(next);
                Ok(item)
            }
            (AdapterKind::Rev, _) => next(end.other()),
            (AdapterKind::Enumerate, Front) => Ok(Value::pair(it.count.advance(), next(end)?)),
            (AdapterKind::Enumerate, Back) => {
                let item = next(end)?;
                Ok(Value::pair(it.count.get() + source.remaining()?, item))
            }
            (AdapterKind::Skip, Front) => nth(end, it.replace_count(zero)),
            (AdapterKind::Skip, Back) => {
                let remaining = it.remaining()?;
                stop_at_zero(remaining)?;
                if !it.by_index {
                    return next(end);
                }
                // std produces the skipped items when it is asked for the item at index 0.
                code.branch(
                    remaining.equals(1),
                    || nth(Front, it.replace_count(zero)),
                    || next(end),
                )
            }
            (AdapterKind::Take, _) => {
                stop_at_zero(it.count.get())?;
                let (left, inner) = (it.replace_count(it.count.get() - 1), source.remaining()?);
                if end == Front { next(end) } else { nth(end, inner - inner.min(left)) }
            }
            (AdapterKind::StepBy, Front) => nth(end, it.replace_count(it.number()? - 1)),
            (AdapterKind::StepBy, Back) => {
                let (step, is_first) = (it.number()?, it.count.get().equals(0));
                let rest = source.remaining()?.divided_by(step).1;
                nth(end, is_first.select(rest.equals(0).select(step, rest) - 1, rest))
            }
            (AdapterKind::Zip, _) => {
                let pairs = it.remaining()?;
                if it.by_index {
                    stop_at_zero(pairs)?;
                }
                for side in it.sources.iter().filter(|_| end == Back) {
                    code.count(pairs, side.remaining()?, |_| {
                        self.pull(side, end, exhausted).map(drop)
                    })?;
                }
                Ok(Value::pair(next(end)?, self.pull(&it.sources[1], end, exhausted)?))
            }
            _ => Err(Stop::mismatch()),
        }
    }

    /// `nth` or `nth_back`.
    fn pull_after(
        &self,
        cursor: &ItemCursor<'a>,
        end: IteratorEnd,
        discarded: Scalar<'a>,
        exhausted: Label,
    ) -> Flow<Value<'a>> {
        let seen = Register::holding(discarded.like(0));
        self.code.join(|found| {
            self.code.repeat(|_| {
                let item = self.pull(cursor, end, exhausted)?;
                found.leave_if(seen.advance().equals(discarded), item)
            })?;
            Err(Stop::Diverged)
        })
    }
}
