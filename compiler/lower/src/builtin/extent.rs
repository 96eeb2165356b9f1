//! How many items an iterator has.

use super::AdapterKind;
use super::zip::{Specialization, is_of_option};
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{MemoryPlace, RecordShape, Value};
use crate::number::{Scalar, U64};
use omp_front::Type;

/// A number of items. An inclusive range can have one more than `usize::MAX`.
#[derive(Clone, Copy)]
pub struct ItemCount<'a> {
    /// The number of items, saturated at `usize::MAX`.
    pub count: Scalar<'a>,
    /// Whether there is one more item than `count`, or `None` if there can't be.
    pub has_more: Option<Scalar<'a>>,
}

impl<'a> ItemCount<'a> {
    fn exactly(count: Scalar<'a>) -> Self {
        Self { count, has_more: None }
    }

    /// The index of the last item.
    pub fn last(self) -> Scalar<'a> {
        self.has_more.map_or(self.count, |more| self.count + more.cast(U64)) - 1
    }

    /// The extent after `skip` or `step_by` has left `count` items. The extra item of `self` is
    /// added to `count`, unless `is_whole` says that nothing was dropped, so that it is still
    /// extra.
    fn thinned(self, count: Scalar<'a>, is_whole: Scalar<'a>) -> Self {
        match self.has_more {
            None => Self::exactly(count),
            Some(more) => Self {
                count: count + (more & !is_whole).cast(U64),
                has_more: Some(more & is_whole),
            },
        }
    }
}

impl<'a> Frame<'a> {
    /// The number of items, or `usize::MAX` for more than that.
    pub fn length(&self, iterator: &Value<'a>) -> Flow<Scalar<'a>> {
        Ok(self.extent(iterator)?.map_or(self.code.usize(usize::MAX), |extent| extent.count))
    }

    /// The iterator's number of items, or `None` if it is endless.
    pub(super) fn extent(&self, iterator: &Value<'a>) -> Flow<Option<ItemCount<'a>>> {
        let (adapter, parts) = match iterator {
            Value::Reference(slice) => return Ok(Some(ItemCount::exactly(slice.len()?))),
            Value::Array(elements) => {
                return Ok(Some(ItemCount::exactly(self.code.usize(elements.len()))));
            }
            Value::Large(MemoryPlace { ty: Type::Array(_, len), .. }) => {
                return Ok(Some(ItemCount::exactly(self.code.usize(*len))));
            }
            Value::Record(RecordShape::Range { inclusive }, bounds) => {
                let start = bounds[0].clone().scalar()?;
                return Ok(bounds[1].bound().map(|end| of_range(start, end, *inclusive)));
            }
            Value::Record(
                RecordShape::Iterator(AdapterKind::Repeat | AdapterKind::RepeatWith),
                _,
            ) => return Ok(None),
            Value::Record(
                RecordShape::Iterator(AdapterKind::Lent(Some(Specialization::Counted))),
                parts,
            ) => {
                return self.extent(&parts[2].clone().referent(self.code)?.load()?);
            }
            Value::Record(RecordShape::Iterator(adapter), _) if adapter.is_generator() => {
                return Err(unknown_length());
            }
            Value::Record(RecordShape::Iterator(adapter), parts) => (*adapter, parts),
            _ => return Err(Stop::mismatch()),
        };
        let (inner, number) = (self.extent(&parts[0])?, || parts[1].clone().scalar());
        match (adapter, inner) {
            (AdapterKind::Zip, _) => {
                Ok(inner.into_iter().chain(self.extent(&parts[1])?).reduce(shorter))
            }
            (AdapterKind::Chain, _) => Ok(inner
                .zip(self.extent(&parts[1])?)
                .map(|(a, b)| ItemCount::exactly(a.count + b.count.min(!a.count)))),
            (AdapterKind::Flatten { .. }, _) if parts[1].bound().is_some() => {
                let (each, most) = (number()?, self.code.usize(usize::MAX));
                let count = inner.map_or(most, |inner| inner.count);
                let fits = count.at_most(most.divided_by(each.max(each.like(1))).0);
                Ok(Some(ItemCount::exactly(fits.select(count * each, most))))
            }
            (AdapterKind::FilterMap, Some(left)) if is_of_option(parts) => {
                let is_some = self.code.and(left.count.differs(0), || {
                    self.item(&parts[0], left.count.like(0))?.temporary(self.code)?.is_some()
                })?;
                Ok(Some(ItemCount::exactly(is_some.cast(U64))))
            }
            (AdapterKind::Peekable, _) => {
                let Value::Option(has_peeked, Some(next)) = &parts[1] else { return Ok(inner) };
                let Value::Option(is_some, _) = **next else { return Err(Stop::mismatch()) };
                Ok(inner.map(|ItemCount { count, .. }| {
                    let with_next = is_some.select(count + count.differs(-1).cast(U64), 0);
                    ItemCount::exactly(has_peeked.select(with_next, count))
                }))
            }
            _ if adapter.is_sequential() || adapter == AdapterKind::Cycle => Err(unknown_length()),
            (AdapterKind::Take, _) => {
                let most = number()?;
                Ok(Some(ItemCount::exactly(inner.map_or(most, |inner| inner.count.min(most)))))
            }
            (_, None) => Ok(None),
            (_, Some(inner @ ItemCount { count, .. })) => Ok(Some(match adapter {
                AdapterKind::Chunks | AdapterKind::RChunks => {
                    ItemCount::exactly(count.div_ceil(number()?))
                }
                AdapterKind::Owned => ItemCount::exactly(count - number()?),
                AdapterKind::ChunksExact => ItemCount::exactly(count.divided_by(number()?).0),
                AdapterKind::Windows => ItemCount::exactly(count - count.min(number()? - 1)),
                AdapterKind::Skip => {
                    inner.thinned(count - count.min(number()?), number()?.equals(0))
                }
                AdapterKind::StepBy => {
                    let (step, steps) = (number()?, count.div_ceil(number()?));
                    // The item past `count` is taken only if a step lands on it.
                    let has_more =
                        inner.has_more.map(|more| more & count.divided_by(step).1.equals(0));
                    ItemCount { has_more, ..inner }.thinned(steps, step.equals(1))
                }
                _ => inner,
            })),
        }
    }
}

pub fn unknown_length() -> Stop {
    let what = "reverse or zip this iterator, whose length is not known";
    Stop::construct(what, "do that before filtering, or write a loop")
}

fn of_range<'a>(start: Scalar<'a>, end: Scalar<'a>, inclusive: bool) -> ItemCount<'a> {
    let (span, ascends) = ((end - start).bits().cast(U64), start.at_most(end));
    if !inclusive {
        return ItemCount::exactly(ascends.select(span, 0));
    }
    ItemCount {
        count: ascends.select(span + span.differs(-1).cast(U64), 0),
        has_more: (start.width() == 64).then(|| ascends & span.equals(-1)),
    }
}

fn shorter<'a>(a: ItemCount<'a>, b: ItemCount<'a>) -> ItemCount<'a> {
    ItemCount {
        count: a.count.min(b.count),
        has_more: a.has_more.zip(b.has_more).map(|(a, b)| a & b),
    }
}
