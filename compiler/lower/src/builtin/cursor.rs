//! Iterators that are asked for one item at a time, from either end.
//!
//! `zip` and `rev` need this where a closure can tell which items std makes only to discard them.
//! Each adapter asks its source for the items that std's does.

use super::Adapter;
use super::extent::unknown_length;
use super::iterator::involves;
use super::zip::Access;
use crate::code::{Flow, Register, Stop};
use crate::language::Frame;
use crate::memory::{Shape, Value};
use crate::number::Scalar;
use omp_ir::Label;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Front,
    Back,
}

/// An iterator, and how far it has got.
pub enum Cursor<'a> {
    /// One without closures, of which the items from `front` up to `back` are left.
    Indexed {
        items: Value<'a>,
        front: Register<'a>,
        back: Register<'a>,
    },
    Adapted(Adapted<'a>),
}

pub struct Adapted<'a> {
    adapter: Adapter,
    parts: Vec<Value<'a>>,
    sources: Vec<Cursor<'a>>,
    /// The next number of `enumerate`, what `take` has left, or what `skip` and `step_by` discard next.
    count: Register<'a>,
    /// Whether std reaches its items by their indices.
    by_index: bool,
}

/// Whether std may skip items at the back of a `take` whose source has closures. It then runs them
/// or not by which of its methods is called, where the `take` is empty.
pub fn skips_back_into_take(items: &Value<'_>, end: End, skips: bool) -> bool {
    let Value::Record(Shape::Iterator(adapter), parts) = items else { return false };
    let inside = |end, skips| parts.iter().take(2).any(|it| skips_back_into_take(it, end, skips));
    match adapter {
        Adapter::Take if end == End::Back => {
            skips && involves(items, Adapter::is_ordered) || inside(end, true)
        }
        Adapter::Rev => inside(end.other(), skips),
        Adapter::StepBy => inside(end, true),
        Adapter::Skip => inside(end, skips || end == End::Front),
        Adapter::Enumerate | Adapter::Copied | Adapter::Take | Adapter::Chain => inside(end, skips),
        _ => inside(end, false),
    }
}

impl End {
    fn other(self) -> Self {
        if self == Self::Front { Self::Back } else { Self::Front }
    }
}

impl<'a> Cursor<'a> {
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
            Adapter::Skip => inner - inner.min(count),
            Adapter::StepBy => (inner - inner.min(count)).div_ceil(self.number()?),
            Adapter::Take => inner.min(count),
            Adapter::Zip => inner.min(self.sources[1].remaining()?),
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
    pub(super) fn cursor(&self, items: &Value<'a>, by_index: bool) -> Flow<Cursor<'a>> {
        let zero = self.code.usize(0);
        let (adapter, parts) = match items {
            _ if involves(items, Adapter::is_sequential) => return Err(unknown_length()),
            Value::Record(Shape::Iterator(adapter), parts)
                if involves(items, Adapter::is_ordered) =>
            {
                (*adapter, parts.clone())
            }
            _ => {
                let [front, back] = [zero, self.length(items)?].map(Register::holding);
                return Ok(Cursor::Indexed { items: items.clone(), front, back });
            }
        };
        let is_zip = adapter == Adapter::Zip;
        let by_index = by_index || is_zip && Access::of(items) == Access::Random;
        let sources = parts[..1 + usize::from(is_zip)].iter().map(|it| self.cursor(it, by_index));
        let sources = sources.collect::<Flow<_>>()?;
        let count = match adapter {
            Adapter::Skip | Adapter::Take => parts[1].clone().scalar()?,
            _ => zero,
        };
        Ok(Cursor::Adapted(Adapted {
            adapter,
            parts,
            sources,
            count: Register::holding(count),
            by_index,
        }))
    }

    /// The next item from `end`. Control leaves `exhausted` if there is none.
    pub(super) fn pull(&self, cursor: &Cursor<'a>, end: End, exhausted: Label) -> Flow<Value<'a>> {
        match cursor {
            Cursor::Adapted(adapted) => self.pull_through(adapted, end, exhausted),
            Cursor::Indexed { items, front, back } => {
                self.code.when(back.get().at_most(front.get()), || self.code.leave(exhausted))?;
                if end == End::Front {
                    return self.item(items, front.advance());
                }
                back.set(back.get() - 1);
                self.item(items, back.get())
            }
        }
    }

    fn pull_through(&self, it: &Adapted<'a>, end: End, exhausted: Label) -> Flow<Value<'a>> {
        use End::{Back, Front};
        let (code, source, zero) = (self.code, &it.sources[0], self.code.usize(0));
        let stop_at_zero =
            |number: Scalar<'a>| code.when(number.equals(0), || code.leave(exhausted));
        let next = |end| self.pull(source, end, exhausted);
        let nth = |end, discarded| self.pull_after(source, end, discarded, exhausted);
        match (it.adapter, end) {
            (Adapter::Map, _) => self.apply(&it.parts[1], vec![next(end)?]),
            (Adapter::Copied | Adapter::Cloned, _) => self.copied(it.adapter, next(end)?),
            (Adapter::Rev, _) => next(end.other()),
            (Adapter::Enumerate, Front) => Ok(Value::pair(it.count.advance(), next(end)?)),
            (Adapter::Enumerate, Back) => {
                let item = next(end)?;
                Ok(Value::pair(it.count.get() + source.remaining()?, item))
            }
            (Adapter::Skip, Front) => nth(end, it.replace_count(zero)),
            (Adapter::Skip, Back) => {
                let remaining = it.remaining()?;
                stop_at_zero(remaining)?;
                if !it.by_index {
                    return next(end);
                }
                // The skipped items are made along with the one at index 0.
                code.branch(
                    remaining.equals(1),
                    || nth(Front, it.replace_count(zero)),
                    || next(end),
                )
            }
            (Adapter::Take, _) => {
                stop_at_zero(it.count.get())?;
                let (left, inner) = (it.replace_count(it.count.get() - 1), source.remaining()?);
                if end == Front { next(end) } else { nth(end, inner - inner.min(left)) }
            }
            (Adapter::StepBy, Front) => nth(end, it.replace_count(it.number()? - 1)),
            (Adapter::StepBy, Back) => {
                let (step, is_first) = (it.number()?, it.count.get().equals(0));
                let rest = source.remaining()?.divided_by(step).1;
                nth(end, is_first.select(rest.equals(0).select(step, rest) - 1, rest))
            }
            (Adapter::Zip, _) => {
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
        cursor: &Cursor<'a>,
        end: End,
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
