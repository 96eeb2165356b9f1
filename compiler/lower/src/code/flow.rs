//! Structured control flow: branches, blocks and loops that can give values or diverge.

use super::{Code, Mark, Register};
use crate::Cause;
use crate::memory::{LocalStorage, Value};
use crate::number::Scalar;
use omp_ir::{Block, Label, Statement};

/// How often a loop's body is lowered, waiting for the targets of its references to settle, before
/// the loop is refused.
const MAX_PASSES: usize = 16;

/// The result of lowering some code, which may diverge or be refused.
pub type Flow<T> = Result<T, Stop>;

/// Why there is nothing more to lower in the current block.
pub enum Stop {
    /// Control never gets here.
    Diverged,
    /// The loop can't be lowered.
    Refused(Box<Cause>),
}

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Self {
        Self::Refused(Box::new(cause))
    }
}

impl Stop {
    pub fn construct(what: &'static str, remedy: &'static str) -> Self {
        Cause::Construct { what, remedy }.into()
    }

    /// A value has the wrong kind for its use, as after a coercion that lowering doesn't know.
    pub fn mismatch() -> Self {
        Self::construct(
            "follow the types in this expression",
            "bind its parts with `let`, and write their types",
        )
    }
}

/// The end of a block, where paths meet with a value.
#[derive(Clone)]
pub struct Join<'a> {
    code: &'a Code,
    label: Label,
    result: LocalStorage<'a>,
}

impl<'a> Join<'a> {
    /// Ends the block with `value`.
    pub fn leave<T>(&self, value: Value<'a>) -> Flow<T> {
        self.result.store(value)?;
        self.code.leave(self.label)
    }

    /// Ends the block with `value` if `condition` holds.
    pub fn leave_if(&self, condition: Scalar<'a>, value: Value<'a>) -> Flow<()> {
        self.code.when(condition, || self.leave(value))
    }
}

impl Code {
    /// The block that `fill` writes, whether or not its end is reached.
    pub fn nested(&self, fill: impl FnOnce() -> Flow<()>) -> Flow<Block> {
        match self.block(fill) {
            (block, Ok(()) | Err(Stop::Diverged)) => Ok(block),
            (_, Err(refusal)) => Err(refusal),
        }
    }

    pub fn leave<T>(&self, label: Label) -> Flow<T> {
        self.push(Statement::Break(label));
        Err(Stop::Diverged)
    }

    pub fn when(&self, condition: Scalar<'_>, then: impl FnOnce() -> Flow<()>) -> Flow<()> {
        self.push(Statement::If(
            condition.id,
            self.side(self.truth(condition), then)?,
            Block::new(),
        ));
        Ok(())
    }

    pub fn branch<'a>(
        &'a self,
        condition: Scalar<'a>,
        then: impl FnOnce() -> Flow<Value<'a>>,
        otherwise: impl FnOnce() -> Flow<Value<'a>>,
    ) -> Flow<Value<'a>> {
        let result = LocalStorage::new(self);
        let truth = self.truth(condition);
        let then = self.side(truth, || result.store(then()?))?;
        let otherwise = self.side(truth.map(|it| !it), || result.store(otherwise()?))?;
        self.push(Statement::If(condition.id, then, otherwise));
        result.into_value()
    }

    /// `first && second()`.
    pub fn and<'a>(
        &'a self,
        first: Scalar<'a>,
        second: impl FnOnce() -> Flow<Scalar<'a>>,
    ) -> Flow<Scalar<'a>> {
        self.replaced_if(first, first, second)
    }

    /// `first || second()`.
    pub fn or<'a>(
        &'a self,
        first: Scalar<'a>,
        second: impl FnOnce() -> Flow<Scalar<'a>>,
    ) -> Flow<Scalar<'a>> {
        self.replaced_if(!first, first, second)
    }

    fn replaced_if<'a>(
        &'a self,
        condition: Scalar<'a>,
        first: Scalar<'a>,
        second: impl FnOnce() -> Flow<Scalar<'a>>,
    ) -> Flow<Scalar<'a>> {
        let (register, mut replacement) = (Register::holding(first), None);
        self.when(condition, || second().map(|second| register.set(*replacement.insert(second))))?;
        let same =
            self.truth(condition).and_then(|holds| if holds { replacement } else { Some(first) });
        let result = register.get();
        same.inspect(|&same| self.note_equal(result, same));
        Ok(result)
    }

    /// A block that `body` can leave early.
    pub fn labelled(&self, body: impl FnOnce(Label) -> Flow<()>) -> Flow<()> {
        let label = self.label();
        self.push(Statement::Block(label, self.nested(|| body(label))?));
        Ok(())
    }

    /// A block that `body` can leave early with a value.
    pub fn join<'a>(&'a self, body: impl FnOnce(&Join<'a>) -> Flow<Value<'a>>) -> Flow<Value<'a>> {
        let result = LocalStorage::new(self);
        self.labelled(|label| {
            result.store(body(&Join { code: self, label, result: result.clone() })?)
        })?;
        result.into_value()
    }

    /// A loop that ends when `body` leaves its label.
    ///
    /// A later iteration may read what an earlier one stored. So the body is lowered again until it
    /// stops changing the shape of outer storage, for example by giving a reference a new target.
    pub fn repeat(&self, body: impl Fn(Label) -> Flow<()>) -> Flow<()> {
        self.loops.update(|loops| loops + 1);
        let (age, label) = (self.loops(), self.label());
        for _ in 0..MAX_PASSES {
            let before = self.oldest_reshaped.replace(usize::MAX);
            let was_in_loop = self.is_in_loop.replace(true);
            let block = self.nested(|| body(label));
            self.is_in_loop.set(was_in_loop);
            let (block, settled) = (block?, self.oldest_reshaped.get() >= age);
            self.note_reshaping(before);
            if settled {
                self.push(Statement::Loop(label, block));
                return Ok(());
            }
        }
        Err(Stop::construct(
            "tell where a reference that changes in this loop points",
            "keep an index or a copy of the value instead",
        ))
    }

    /// Notes that storage of this age has changed shape after code was written for its old shape.
    pub fn note_reshaping(&self, age: usize) {
        self.oldest_reshaped.update(|oldest| oldest.min(age));
    }

    /// `for index in start..end`.
    pub fn count<'a>(
        &'a self,
        start: Scalar<'a>,
        end: Scalar<'a>,
        body: impl Fn(Scalar<'a>) -> Flow<()>,
    ) -> Flow<()> {
        let counter = Register::holding(start);
        self.repeat(|done| {
            self.when(end.at_most(counter.get()), || self.leave(done))?;
            let index = counter.advance();
            body(self.mark(Mark::Counter, &[start, end]).map_or(index, |it| it.cast(index.ty)))
        })
    }
}
