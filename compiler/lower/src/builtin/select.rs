//! `select_nth_unstable` and its kin, for the cases in which std's order of the rest is simple.

use super::BuiltInCall;
use crate::Cause;
use crate::code::{Flow, Register};
use crate::language::Frame;
use crate::memory::{Place, RecordShape, Value};
use crate::message::{Handover, MessageSite};

/// Up to this length std sorts the whole slice by insertion.
const INSERTED: usize = 16;

impl<'a> Frame<'a> {
    pub(super) fn select_nth(
        &self,
        slice: &Place<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let (code, len, nth) = (self.code, slice.len()?, call.scalar(0)?);
        let precedes = |a: &Place<'a>, b: &Place<'a>| self.sorts_before(call, 1, [a, b]);
        let text = "partition_at_index index {} greater than length of slice {}";
        self.fail_if(nth.at_least(len), text, &[nth, len])?;
        // For either end, std swaps in the first of the greatest or least elements.
        let is_last = nth.equals(len - 1);
        let is_end = is_last | nth.equals(0);
        code.when(is_end, || {
            let best = Register::holding(len.like(0));
            code.count(len.like(1), len, |index| {
                let [low, high] =
                    [[best.get(), index], [index, best.get()]].map(|[for_last, for_first]| {
                        slice.element(is_last.select(for_last, for_first))
                    });
                best.set(precedes(&low, &high)?.select(index, best.get()));
                Ok(())
            })?;
            slice.element(best.get()).swap(&slice.element(nth))
        })?;
        code.when(!is_end, || {
            if slice.fixed_len().is_none_or(|len| len > INSERTED) {
                if self.kernel.request.is_for_lanes() {
                    return Err(Cause::NoLanes("a selection among over 16 elements").into());
                }
                let site = MessageSite::Handover(Handover::LongSelection);
                code.when(len.above(INSERTED as i64), || self.kernel.reports.fail(site, &[]))?;
            }
            self.insert_all(slice, len.like(1), &precedes)
        })?;
        let parts = [
            slice.slice(len.like(0), nth),
            slice.element(nth),
            slice.slice(nth + 1, len - nth - 1),
        ];
        Ok(Value::Record(RecordShape::Tuple, parts.map(Value::Reference).into()))
    }
}
