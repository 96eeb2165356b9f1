//! `split` and `chunk_by`, which cut a slice where a closure says.

use crate::code::{Flow, Register};
use crate::language::Frame;
use crate::memory::{Place, Value};
use crate::number::Scalar;
use omp_ir::Label;

impl<'a> Frame<'a> {
    /// Takes a piece out of a `Split`. Control breaks to `exhausted` after the last.
    pub(super) fn next_split(&self, split: &Place<'a>, exhausted: Label) -> Flow<Value<'a>> {
        let (code, [rest, test, goes_on]) = (self.code, [0, 1, 2].map(|it| split.field(it)));
        code.when(!goes_on.load()?.scalar()?, || code.leave(exhausted))?;
        let slice = rest.load()?.referent(code)?;
        let len = slice.len()?;
        let end = self.first_index(len.like(0), len, |index| {
            let element = Value::Reference(slice.element(index));
            self.apply(&Value::Reference(test.clone()), vec![element])?.scalar()
        })?;
        let start = (end + 1).min(len);
        goes_on.store(end.below(len).into())?;
        rest.store(Value::Reference(slice.slice(start, len - start)))?;
        Ok(Value::Reference(slice.slice(len.like(0), end)))
    }

    /// Takes a run out of a `ChunkBy`. Control breaks to `exhausted` if there is none.
    pub(super) fn next_run(&self, runs: &Place<'a>, exhausted: Label) -> Flow<Value<'a>> {
        let (code, [rest, test]) = (self.code, [0, 1].map(|it| runs.field(it)));
        let slice = rest.load()?.referent(code)?;
        let len = slice.len()?;
        code.when(len.equals(0), || code.leave(exhausted))?;
        let end = self.first_index(len.like(1), len, |index| {
            let pair = [index - 1, index].map(|it| Value::Reference(slice.element(it)));
            Ok(!self.apply(&Value::Reference(test.clone()), pair.into())?.scalar()?)
        })?;
        rest.store(Value::Reference(slice.slice(end, len - end)))?;
        Ok(Value::Reference(slice.slice(len.like(0), end)))
    }

    /// The `last` of a `ChunkBy`, which std finds from the back.
    pub(super) fn last_run(&self, runs: &Place<'a>) -> Flow<Value<'a>> {
        let (slice, test) = (runs.field(0).load()?.referent(self.code)?, runs.field(1));
        let len = slice.len()?;
        let size = self.first_index(len.like(1), len, |size| {
            let pair = [len - size - 1, len - size].map(|it| Value::Reference(slice.element(it)));
            Ok(!self.apply(&Value::Reference(test.clone()), pair.into())?.scalar()?)
        })?;
        Ok(Value::option(len.differs(0), Value::Reference(slice.slice(len - size, size))))
    }

    /// The first index in `start..end` that `is_it` accepts, or else `end`.
    fn first_index(
        &self,
        start: Scalar<'a>,
        end: Scalar<'a>,
        is_it: impl Fn(Scalar<'a>) -> Flow<Scalar<'a>>,
    ) -> Flow<Scalar<'a>> {
        let (code, found) = (self.code, Register::holding(end));
        code.labelled(|done| {
            code.count(start, end, |index| {
                code.when(is_it(index)?, || {
                    found.set(index);
                    code.leave(done)
                })
            })
        })?;
        Ok(found.get())
    }
}
