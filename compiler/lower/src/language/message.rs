//! Lowers `panic!`, `println!` and std's checks, and flattens their arguments into words.

use super::{CodeOrigin, Frame};
use crate::Cause;
use crate::code::{Flow, Register, Stop};
use crate::memory::Value;
use crate::message::Explain;
use crate::message::MessageSite;
use crate::number::Scalar;
use omp_front::{Fact, Type};
use omp_syntax::{Expr, Slot};

/// The most numbers in one message.
const MAX_PAYLOAD_WORDS: usize = 256;

impl<'a> Frame<'a> {
    /// The message site for one of std's panics on the current line.
    pub fn site(&self, text: &'static str, numbers: &[Scalar<'a>]) -> MessageSite {
        let types = numbers.iter().map(|number| number.ty).collect();
        MessageSite::Check {
            text,
            types,
            raise: self.callable.description.raise,
            line: self.line.get(),
        }
    }

    /// Panics as std does if `condition` holds. Each `{}` in the text stands for a number.
    pub fn fail_if(
        &self,
        condition: Scalar<'a>,
        text: &'static str,
        numbers: &[Scalar<'a>],
    ) -> Flow<()> {
        if self.origin != CodeOrigin::User {
            return Ok(());
        }
        self.code.when(condition, || {
            let words: Vec<_> = numbers.iter().map(|number| number.word()).collect();
            self.kernel.reports.fail(self.site(text, numbers), &words)
        })
    }

    /// Panics as `unwrap` and `expect` do: with `text`, and then the `error` as `explain` gives it.
    pub fn fail_with<T>(&self, text: String, error: Option<(Value<'a>, Explain)>) -> Flow<T> {
        let (mut words, (error, explain)) = (Vec::new(), error.unzip());
        error.into_iter().try_for_each(|error| self.flatten(error, &mut words))?;
        let (raise, line) = (self.callable.description.raise, self.line.get());
        self.kernel.reports.fail(MessageSite::Failure { text, explain, raise, line }, &words)
    }

    pub fn panic<T>(&self, slot: Slot, arguments: &[Expr]) -> Flow<T> {
        let (site, words) = self.message(slot, arguments)?;
        self.kernel.reports.fail(site, &words)
    }

    pub fn print(&self, slot: Slot, arguments: &[Expr]) -> Flow<Value<'a>> {
        let (site, words) = self.message(slot, arguments)?;
        self.kernel.reports.print(site, words).map(|()| Value::UNIT)
    }

    fn message(&self, slot: Slot, arguments: &[Expr]) -> Flow<(MessageSite, Vec<Scalar<'a>>)> {
        let Fact::Reporter(reporter) = self.fact(slot) else {
            unreachable!("the slot holds a reporter")
        };
        let mut words = Vec::new();
        for argument in self.values(arguments)? {
            match argument.direct()? {
                Value::Option(_, None) => {
                    words.push(self.code.constant(crate::number::U64, omp_front::Words::BARE_NONE))
                }
                value => self.flatten(value, &mut words)?,
            }
        }
        Ok((MessageSite::Macro { reporter, words: words.len() }, words))
    }

    /// Appends the words that `Printable::read_if` takes.
    fn flatten(&self, value: Value<'a>, words: &mut Vec<Scalar<'a>>) -> Flow<()> {
        match value.direct()? {
            Value::Scalar(_) if words.len() >= MAX_PAYLOAD_WORDS => {
                return Err(Cause::MessageTooLong(MAX_PAYLOAD_WORDS).into());
            }
            Value::Scalar(scalar) => words.push(scalar.word()),
            Value::Record(_, parts) | Value::Array(parts) => {
                parts.into_iter().try_for_each(|part| self.flatten(part, words))?;
            }
            Value::Option(present, Some(payload)) => {
                words.push(present.word());
                // A reference in an absent payload points nowhere.
                let mut registers = None;
                self.code.when(present, || {
                    let mut inner = Vec::new();
                    self.flatten(*payload, &mut inner)?;
                    registers = Some(Vec::from_iter(inner.into_iter().map(Register::holding)));
                    Ok(())
                })?;
                let never =
                    || Stop::construct("print an option that is always `None`", "print the text");
                words.extend(registers.ok_or_else(never)?.into_iter().map(Register::get));
            }
            value => {
                let array = value.referent(self.code)?;
                let Some(Type::Array(_, len)) = array.array_type() else {
                    return Err(Stop::construct("print this value", "print its parts"));
                };
                for index in 0..len {
                    self.flatten(Value::Reference(array.element(self.code.usize(index))), words)?;
                }
            }
        }
        Ok(())
    }
}
