//! The device's half of panics and prints. The `message` module has the layouts.

use super::{Frame, Origin};
use crate::code::{Code, Flow, Register, Stop};
use crate::memory::{Inputs, Value};
use crate::message::{CHUNK_BITS, CHUNKS_PER_WORD, Messages, Site};
use crate::number::{Scalar, U32, U64};
use crate::{BufferRole, Cause, PRINT_BUFFER_WORDS};
use omp_front::{Fact, Type};
use omp_ir::{Address, Atomic, Buffer, Cell, Label, Op, Statement};
use omp_syntax::{Expr, Slot};
use std::cell::{OnceCell, RefCell};

/// The most numbers in one message.
const MAX_PAYLOAD_WORDS: usize = 256;
/// The greatest chunk is left for a status word that nothing has written.
const MAX_SITES: usize = (1 << CHUNK_BITS) - 1;

/// What a thread needs in order to report.
pub struct Reports<'a> {
    code: &'a Code,
    pub status: Buffer,
    prints: Buffer,
    /// The number of the iteration that is running.
    pub iteration: Register<'a>,
    /// What a panic leaves, once it has filled `site` and `payload`.
    pub faulted: OnceCell<Label>,
    site: Register<'a>,
    payload: RefCell<Vec<Register<'a>>>,
    sites: RefCell<Vec<Site>>,
}

fn word_at(buffer: Buffer, position: Scalar<'_>) -> Address {
    Address::Buffer { buffer, offset: (position * 8).id, cell: Cell::I64 }
}

impl<'a> Reports<'a> {
    pub fn new(code: &'a Code, inputs: &Inputs<'a>, iteration: Register<'a>) -> Self {
        Self {
            code,
            status: inputs.buffer(BufferRole::Status, "status", true),
            prints: inputs.buffer(BufferRole::Prints, "prints", true),
            iteration,
            faulted: OnceCell::new(),
            site: code.register(U32),
            payload: RefCell::default(),
            sites: RefCell::default(),
        }
    }

    pub fn messages(&self) -> Messages {
        Messages { sites: self.sites.take(), payload_words: self.payload.borrow().len() }
    }

    pub fn number(&self, site: Site) -> Flow<Scalar<'a>> {
        let mut sites = self.sites.borrow_mut();
        if sites.len() == MAX_SITES {
            return Err(Cause::TooManyMessages(MAX_SITES).into());
        }
        sites.push(site);
        Ok(self.code.constant(U32, sites.len() as u64 - 1))
    }

    fn fail<T>(&self, site: Site, words: &[Scalar<'a>]) -> Flow<T> {
        self.site.set(self.number(site)?);
        let mut payload = self.payload.borrow_mut();
        while payload.len() < words.len() {
            payload.push(self.code.register(U64));
        }
        payload.iter().zip(words).for_each(|(register, &word)| register.set(word));
        self.code.leave(*self.faulted.get().expect("the body is inside the block for faults"))
    }

    /// Reports the panic that left `faulted`.
    pub fn record_fault(&self) {
        let iteration = self.iteration.get();
        self.record(0, iteration, self.site.get());
        for (position, register) in self.payload.borrow().iter().enumerate() {
            for part in 0..CHUNKS_PER_WORD {
                let chunk = register.get() >> (part as i64 * i64::from(CHUNK_BITS));
                let chunk = chunk & ((1 << CHUNK_BITS) - 1);
                self.record(1 + position * CHUNKS_PER_WORD + part, iteration, chunk);
            }
        }
    }

    /// Offers one chunk of a report. The first is its site.
    pub fn record(&self, position: usize, iteration: Scalar<'a>, chunk: Scalar<'a>) {
        let address = word_at(self.status, self.code.usize(1 + position));
        self.code.op(U64, Op::Atomic(Atomic::MinU, address, tagged(iteration, chunk).id));
    }

    fn print(&self, site: Site, words: Vec<Scalar<'a>>) -> Flow<()> {
        let code = self.code;
        let record = [vec![tagged(self.iteration.get(), self.number(site)?)], words].concat();
        let (counter, len) = (word_at(self.prints, code.usize(0)), code.usize(record.len()));
        let start = code.op(U64, Op::Atomic(Atomic::Add, counter, len.id)) + 1;
        // The record that overflows keeps its site, which tells the host that it is incomplete.
        let write = |words: &[Scalar<'a>], start: Scalar<'a>| {
            code.when((start + words.len() as i64).at_most(PRINT_BUFFER_WORDS as i64), || {
                for (offset, word) in (0..).zip(words) {
                    code.push(Statement::Store(word_at(self.prints, start + offset), word.id));
                }
                Ok(())
            })
        };
        write(&record[..1], start)?;
        write(&record[1..], start + 1)
    }
}

fn tagged<'a>(iteration: Scalar<'a>, chunk: Scalar<'a>) -> Scalar<'a> {
    iteration.cast(U64) << i64::from(CHUNK_BITS) | chunk.cast(U64)
}

impl<'a> Frame<'a> {
    /// One of std's panics, on the current line.
    pub fn site(&self, text: &'static str, numbers: &[Scalar<'a>]) -> Site {
        let types = numbers.iter().map(|number| number.ty).collect();
        Site::Check { text, types, raise: self.callable.description.raise, line: self.line.get() }
    }

    /// Panics as std does if `condition` holds. Each `{}` in the text stands for a number.
    pub fn fail_if(
        &self,
        condition: Scalar<'a>,
        text: &'static str,
        numbers: &[Scalar<'a>],
    ) -> Flow<()> {
        if self.origin != Origin::User {
            return Ok(());
        }
        self.code.when(condition, || {
            let words: Vec<_> = numbers.iter().map(|number| number.word()).collect();
            self.kernel.reports.fail(self.site(text, numbers), &words)
        })
    }

    pub fn panic<T>(&self, slot: Slot, arguments: &[Expr]) -> Flow<T> {
        let (site, words) = self.message(slot, arguments)?;
        self.kernel.reports.fail(site, &words)
    }

    pub fn print(&self, slot: Slot, arguments: &[Expr]) -> Flow<Value<'a>> {
        let (site, words) = self.message(slot, arguments)?;
        self.kernel.reports.print(site, words).map(|()| Value::UNIT)
    }

    fn message(&self, slot: Slot, arguments: &[Expr]) -> Flow<(Site, Vec<Scalar<'a>>)> {
        let Fact::Reporter(reporter) = self.fact(slot) else {
            unreachable!("the slot holds a reporter")
        };
        let mut words = Vec::new();
        self.values(arguments)?.into_iter().try_for_each(|it| self.flatten(it, &mut words))?;
        Ok((Site::Macro { reporter, words: words.len() }, words))
    }

    /// Appends the words that `Printable::read` takes.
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
                let mut registers = Vec::new();
                self.code.when(present, || {
                    let mut inner = Vec::new();
                    self.flatten(*payload, &mut inner)?;
                    registers.extend(inner.into_iter().map(Register::holding));
                    Ok(())
                })?;
                words.extend(registers.into_iter().map(Register::get));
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
