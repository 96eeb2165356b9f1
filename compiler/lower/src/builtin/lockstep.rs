//! Two iterators side by side: one runs the loop, and the other follows it.

use super::cursor::{ItemCursor, IteratorEnd, skips_back_into_take};
use super::iterator::involves;
use super::step::can_resume;
use super::zip::{Specialization, has_open_range};
use super::{AdapterKind, BuiltInCall};
use crate::code::{Flow, Stop};
use crate::language::{Frame, ORDER, PARTIAL_ORDER};
use crate::memory::{Place, Value};
use crate::number::I32;
use omp_front::Type;
use omp_ir::Label;

/// An iterator that is asked for its items one by one.
pub enum Follower<'a> {
    Counted(ItemCursor<'a>),
    /// What is left of one whose length isn't known.
    Rest(Place<'a>),
}

impl<'a> Frame<'a> {
    pub(super) fn follower(&self, items: &Value<'a>, by_index: bool) -> Flow<Follower<'a>> {
        match involves(items, AdapterKind::is_sequential) && can_resume(items) {
            true => items.clone().temporary(self.code).map(Follower::Rest),
            false => self.cursor(items, by_index).map(Follower::Counted),
        }
    }

    /// The next item. Control breaks to `exhausted` if there is none.
    pub(super) fn follow(&self, follower: &Follower<'a>, exhausted: Label) -> Flow<Value<'a>> {
        match follower {
            Follower::Counted(cursor) => self.pull(cursor, IteratorEnd::Front, exhausted),
            Follower::Rest(rest) => self.take_item(rest, IteratorEnd::Front, exhausted),
        }
    }

    /// An iterator's `eq`, `ne`, `cmp` or `partial_cmp`.
    pub(super) fn compare_items(
        &self,
        first: Value<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let (code, is_equality) = (self.code, matches!(call.name, "eq" | "ne"));
        let second = self.started(self.iterator(call.value(0)?)?)?;
        if has_open_range(&first) || skips_back_into_take(&second, IteratorEnd::Front, false) {
            return Err(Stop::construct("compare these iterators", "write a loop"));
        }
        let answer = |is_ordered, sign| match &call.result {
            Type::Option(ordering, _) => {
                let ordering = Value::from_words(ordering, &mut || sign);
                Ok(Value::option(is_ordered, ordering.ok_or_else(|| call.unknown())?))
            }
            _ if is_equality => Ok((sign.equals(0) ^ code.bool(call.name == "ne")).into()),
            _ => call.variant(sign),
        };
        let ordered = |sign: i64| answer(code.bool(true), code.constant(I32, 0) + sign);
        code.join(|decided| {
            let sides =
                [self.measured(self.started(first.clone())?)?, self.measured(second.clone())?];
            // std makes no item if it trusts both lengths, and they differ.
            if is_equality
                && sides.iter().all(|it| Specialization::of(it) >= Specialization::Counted)
            {
                let differ = self.length(&sides[0])?.differs(self.length(&sides[1])?);
                decided.leave_if(differ, ordered(1)?)?;
            }
            let follower = self.follower(&second, false)?;
            code.labelled(|second_ended| {
                self.traverse(&first, &|a| {
                    let b = self.follow(&follower, second_ended)?;
                    if is_equality {
                        return decided.leave_if(!self.equal(a, b)?, ordered(1)?);
                    }
                    let order = if call.name == "cmp" { ORDER } else { PARTIAL_ORDER };
                    let it = self.compare(order, a, b)?;
                    decided.leave_if(!it.equal, answer(it.is_ordered(), it.discriminant())?)
                })?;
                code.labelled(|both_ended| {
                    self.follow(&follower, both_ended)?;
                    decided.leave(ordered(-1)?)
                })?;
                decided.leave(ordered(0)?)
            })?;
            ordered(1)
        })
    }
}
