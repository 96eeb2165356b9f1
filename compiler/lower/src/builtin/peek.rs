//! The methods of `Peekable`.

use super::BuiltInCall;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{Place, Value};

impl<'a> Frame<'a> {
    /// `peek`, `next_if` or `next_if_eq`.
    pub(super) fn peek_method(
        &self,
        peekable: &Place<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let (code, [source, peeked]) = (self.code, [0, 1].map(|position| peekable.field(position)));
        code.when(!peeked.is_some()?, || {
            let next = self.next_item(&source, &source.load()?, "next").ok_or_else(|| {
                Stop::construct("peek into this iterator", "keep the next item in a variable")
            })?;
            peeked.store(Value::some(code, next?))
        })?;
        let next = peeked.payload();
        if call.name == "peek" {
            return next.borrowed_payload();
        }
        let is_wanted = code.and(next.is_some()?, || {
            let item = Value::Reference(next.payload());
            match call.name {
                "next_if" => self.apply(&call.value(0)?, vec![item])?.scalar(),
                _ => self.equal(item, call.value(0)?),
            }
        })?;
        let take = || {
            let item = next.load()?;
            peeked.store(Value::none(code)).map(|()| item)
        };
        code.branch(is_wanted, take, || Ok(Value::none(code)))
    }

    /// Runs `body` on the `Option` that a `Peekable` has peeked, if it has, and forgets it.
    pub(super) fn if_peeked(
        &self,
        peeked: &Place<'a>,
        body: impl FnOnce(Place<'a>) -> Flow<()>,
    ) -> Flow<()> {
        let Value::Option(has_peeked, Some(next)) = peeked.load()? else { return Ok(()) };
        self.code.when(has_peeked, || {
            peeked.store(Value::none(self.code))?;
            body(next.temporary(self.code)?)
        })
    }
}
