//! `cycle`, which keeps its source whole and moves a position around it.

use super::AdapterKind;
use super::zip::has_open_range;
use crate::code::{Flow, Stop};
use crate::language::{Frame, is_stateless};
use crate::memory::{RecordShape, Value};
use crate::number::Scalar;
use omp_ir::Label;

impl<'a> Frame<'a> {
    /// `source.cycle()`.
    pub(super) fn cycle(&self, source: Value<'a>) -> Flow<Value<'a>> {
        // Each round has a new copy of the closure, which only one with a state could tell.
        if let Value::Record(RecordShape::Iterator(AdapterKind::Map), parts) = &source
            && is_stateless(&parts[1])
        {
            self.require_plain_clone(&parts[1])?;
            return Ok(AdapterKind::Map.over([self.cycle(parts[0].clone())?, parts[1].clone()]));
        }
        if !Self::is_indexable(&source) || has_open_range(&source) {
            return Err(Stop::construct(
                "`cycle` an iterator that has a filter, a state, a `chain` or no end",
                "call `cycle` on the range or the slice's iterator, before the other adaptors",
            ));
        }
        // std clones the source for each round, and so the elements of an array in it.
        self.require_plain_clone(&source)?;
        Ok(AdapterKind::Cycle.over([source, self.code.usize(0).into()]))
    }

    /// The item at `position`, and the next position. Control breaks to `exhausted` if the source
    /// is empty.
    pub(super) fn cycle_item(
        &self,
        source: &Value<'a>,
        position: Scalar<'a>,
        exhausted: Label,
    ) -> Flow<(Value<'a>, Scalar<'a>)> {
        let extent = self.extent(source)?.ok_or_else(Stop::mismatch)?;
        self.code.when(extent.count.equals(0), || self.code.leave(exhausted))?;
        let next = position.equals(extent.last()).select(position.like(0), position + 1);
        Ok((self.item(source, position)?, next))
    }

    /// `items.skip(count)`. A cycle moves its position at once, however many rounds that is.
    pub(super) fn skipped(&self, items: Value<'a>, count: Scalar<'a>) -> Flow<Value<'a>> {
        use AdapterKind::{Copied, Cycle, Skip};
        match &items {
            Value::Record(RecordShape::Iterator(Copied), parts)
                if matches!(parts[0], Value::Record(RecordShape::Iterator(Cycle), _)) =>
            {
                Ok(Copied.over([self.skipped(parts[0].clone(), count)?]))
            }
            Value::Record(RecordShape::Iterator(Cycle), parts) => {
                let extent = self.extent(&parts[0])?.ok_or_else(Stop::mismatch)?;
                let (position, last) = (parts[1].clone().scalar()?, extent.last());
                let remainder = count.divided_by(extent.count.max(count.like(1))).1;
                let (steps, room) = (count.above(last).select(remainder, count), last - position);
                let moved = steps.above(room).select(steps - room - 1, position + steps);
                Ok(Cycle.over([parts[0].clone(), moved.into()]))
            }
            _ => Ok(Skip.over([items, count.into()])),
        }
    }
}
