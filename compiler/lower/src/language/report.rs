//! Writes the device code that reports panics and prints. `crate::message` describes the buffers'
//! layouts, and decodes them on the host.

use crate::code::{Code, Flow, Register};
use crate::memory::Inputs;
use crate::message::{
    CHUNK_BITS, MessageSite, Messages, RACES_WORD, REPORT_WORD, SHORT_ITERATIONS, SPREAD_WORDS,
};
use crate::number::{Scalar, U32, U64};
use crate::{BufferRole, Cause, MAX_ITERATIONS, PRINT_BUFFER_WORDS};
use omp_front::Primitive;
use omp_ir::{Address, Atomic, Buffer, Cell, Label, Op, Query, Statement};
use std::cell::{self, RefCell};

/// A site's number fills one chunk. All ones is reserved for a status word that nothing has
/// written.
const MAX_SITES: usize = (1 << CHUNK_BITS) - 1;

/// The registers and buffers through which a thread reports panics and prints.
pub struct ReportWriter<'a> {
    code: &'a Code,
    pub status: Buffer,
    prints: Buffer,
    /// The number of the iteration that is running.
    pub iteration: Register<'a>,
    /// The label of the innermost `catch`, which a panic breaks to once it has filled `site` and
    /// `payload`.
    faulted: cell::Cell<Option<Label>>,
    /// The label of the `catch` whose panics store their own reports.
    at_once: cell::Cell<Option<Label>>,
    /// The labels of each [`catch_to_report`](Self::catch_to_report).
    pub final_labels: RefCell<Vec<Label>>,
    /// Whether the thread has panicked outside any iteration.
    is_late: Register<'a>,
    /// Whether the current code is extra to the serial loop's, as a scan's first pass is, and so
    /// must not print.
    is_muted: cell::Cell<bool>,
    print_sites: cell::Cell<usize>,
    /// How many of the kernel's loops only write a report, and so are short.
    pub loops: cell::Cell<usize>,
    site: Register<'a>,
    payload: RefCell<Vec<Register<'a>>>,
    messages: RefCell<Messages>,
}

fn word_at(buffer: Buffer, position: Scalar<'_>) -> Address {
    Address::Buffer { buffer, offset: (position * 8).id, cell: Cell::I64 }
}

fn half_at(buffer: Buffer, position: Scalar<'_>) -> Address {
    Address::Buffer { buffer, offset: (position * 4).id, cell: Cell::I32 }
}

impl<'a> ReportWriter<'a> {
    /// `earlier` holds the message sites of the loop's earlier kernels.
    pub fn new(inputs: &Inputs<'a>, iteration: Register<'a>, earlier: Messages) -> Self {
        let code = inputs.code;
        Self {
            code,
            status: inputs.buffer(BufferRole::Status, "status", true),
            prints: inputs.buffer(BufferRole::Prints, "prints", true),
            iteration,
            faulted: cell::Cell::new(None),
            at_once: cell::Cell::new(None),
            final_labels: RefCell::default(),
            is_late: code.register(Primitive::Bool),
            is_muted: cell::Cell::new(false),
            print_sites: cell::Cell::new(0),
            loops: cell::Cell::new(0),
            site: code.register(U32),
            payload: RefCell::default(),
            messages: RefCell::new(earlier),
        }
    }

    pub fn messages(&self) -> Messages {
        let messages = self.messages.take();
        let payload_words = messages.payload_words.max(self.payload.borrow().len());
        Messages { payload_words, kernels: messages.kernels + 1, ..messages }
    }

    fn number(&self, site: MessageSite) -> Flow<Scalar<'a>> {
        let sites = &mut self.messages.borrow_mut().sites;
        if sites.len() == MAX_SITES {
            return Err(Cause::TooManyMessages(MAX_SITES).into());
        }
        sites.push(site);
        Ok(self.code.constant(U32, sites.len() as u64 - 1))
    }

    pub fn fail<T>(&self, site: MessageSite, words: &[Scalar<'a>]) -> Flow<T> {
        let number = self.number(site)?;
        if self.faulted.get() == self.at_once.get() {
            return self.report_at_once(number, words);
        }
        self.site.set(number);
        let mut payload = self.payload.borrow_mut();
        while payload.len() < words.len() {
            payload.push(self.code.register(U64));
        }
        payload.iter().zip(words).for_each(|(register, &word)| register.set(word));
        self.resume()
    }

    fn report_at_once<T>(&self, site: Scalar<'a>, words: &[Scalar<'a>]) -> Flow<T> {
        for (position, word) in [&[site.cast(U64)], words].concat().into_iter().enumerate().rev() {
            let address = word_at(self.status, self.code.usize(position));
            self.code.push(Statement::Store(address, word.id));
        }
        self.resume()
    }

    /// Directly inside [`catch_at_once`](Self::catch_at_once), reports the panic that an inner
    /// `catch` has left in the thread's registers.
    pub fn report_caught(&self) -> Flow<()> {
        let words: Vec<_> = self.payload.borrow().iter().map(|it| it.get()).collect();
        self.report_at_once(self.site.get(), &words)
    }

    /// Jumps to the innermost `catch`, with the panic that is already in the thread's registers.
    pub fn resume<T>(&self) -> Flow<T> {
        self.code.leave(self.faulted.get().expect("what can panic is inside a `catch`"))
    }

    /// Runs `body`, and then `handler` if it panicked.
    pub fn catch(
        &self,
        body: impl FnOnce() -> Flow<()>,
        handler: impl FnOnce() -> Flow<()>,
    ) -> Flow<()> {
        let code = self.code;
        code.labelled(|done| {
            code.labelled(|faulted| {
                let outer = self.faulted.replace(Some(faulted));
                let result = body();
                self.faulted.set(outer);
                result.and_then(|()| code.leave(done))
            })?;
            handler()
        })
    }

    /// A [`catch`](Self::catch) whose handler ends the launch in a panic, so that what `body` has
    /// stored no longer matters.
    pub fn catch_to_report(
        &self,
        body: impl FnOnce() -> Flow<()>,
        handler: impl FnOnce() -> Flow<()>,
    ) -> Flow<()> {
        let noted = || {
            self.final_labels.borrow_mut().extend(self.faulted.get());
            body()
        };
        self.catch(noted, handler)
    }

    /// Runs `body`, in which a panic stores its payload in the status buffer, and then its site's
    /// number at the start.
    pub fn catch_at_once(&self, body: impl FnOnce() -> Flow<()>) -> Flow<()> {
        let marked = || {
            self.at_once.set(self.faulted.get());
            body()
        };
        self.catch(marked, || Ok(()))
    }

    /// Tells the vector compiler that the rest of the current block seldom runs.
    pub fn mark_rare(&self) {
        let address =
            Address::Buffer { buffer: self.status, offset: self.code.usize(0).id, cell: Cell::U8 };
        self.code.push(Statement::Store(address, self.code.constant(U32, 0).id));
    }

    /// Runs code that is part of no iteration, and leaves its panic for `record_late_fault`.
    pub fn catch_late(&self, body: impl FnOnce() -> Flow<()>) -> Flow<()> {
        let note = || {
            self.is_late.set(self.code.bool(true));
            Ok(())
        };
        self.catch(|| self.muted(body), note)
    }

    /// Drops the prints of what `fill` writes.
    pub fn muted<T>(&self, fill: impl FnOnce() -> T) -> T {
        let before = self.is_muted.replace(true);
        let result = fill();
        self.is_muted.set(before);
        result
    }

    /// A `u64` that no pass knows anything of, for code that is only analysed.
    pub fn unknown(&self) -> Scalar<'a> {
        let zero = self.code.usize(0);
        self.code.op(U64, Op::Atomic(Atomic::Or, word_at(self.status, zero), zero.id))
    }

    pub fn is_muted(&self) -> bool {
        self.is_muted.get()
    }

    /// How many prints have been written.
    pub fn print_sites(&self) -> usize {
        self.print_sites.get()
    }

    /// Reports the thread's panic, as that of the iteration that is running.
    pub fn record_fault(&self) -> Flow<()> {
        self.record(self.iteration.get())
    }

    /// Ends a kernel by reporting a panic from outside any iteration. Each thread of each kernel
    /// reports under its own number, above all iterations, so that reports don't mix.
    pub fn record_late_fault(&self) -> Flow<()> {
        let code = self.code;
        let [team, thread] = [Query::Team, Query::Thread].map(|it| code.query(it).cast(U64));
        let kernel = code.constant(U64, self.messages.borrow().kernels.min(15));
        let (shift, first) = match self.messages.borrow().is_narrow {
            true => (26, SHORT_ITERATIONS),
            false => (42, MAX_ITERATIONS),
        };
        let number = (kernel << shift | team << 10 | thread) + first as i64;
        code.when(self.is_late.get(), || self.record(number))
    }

    fn record(&self, iteration: Scalar<'a>) -> Flow<()> {
        if self.messages.borrow().is_narrow {
            return self.record_bits(iteration.cast(U32));
        }
        let chunks = |register: &Register<'a>| {
            let word = register.get();
            let shifts = (0..u64::BITS.into()).step_by(CHUNK_BITS as usize);
            shifts.map(move |shift: i64| word >> shift & ((1 << CHUNK_BITS) - 1))
        };
        let payload = self.payload.borrow();
        let report = [self.site.get()].into_iter().chain(payload.iter().flat_map(chunks));
        for (position, chunk) in (REPORT_WORD..).zip(report) {
            let address = word_at(self.status, self.code.usize(position));
            self.code.op(U64, Op::Atomic(Atomic::MinU, address, tagged(iteration, chunk).id));
        }
        Ok(())
    }

    fn record_bits(&self, iteration: Scalar<'a>) -> Flow<()> {
        let code = self.code;
        let enter =
            |half| code.op(U32, Op::Atomic(Atomic::MinU, half_at(self.status, half), iteration.id));
        let payload = self.payload.borrow();
        let report =
            [self.site.get().cast(U64)].into_iter().chain(payload.iter().map(|it| it.get()));
        let report: Vec<_> = (REPORT_WORD + 1..).step_by(SPREAD_WORDS).zip(report).collect();
        let enter_bit = |bit: Scalar<'a>| {
            report.iter().try_for_each(|&(start, word)| {
                code.when((word >> bit & 1).equals(0), || {
                    enter(bit.cast(U64) + 2 * start as i64);
                    Ok(())
                })
            })
        };
        self.loops.update(|loops| loops + 1);
        code.when(iteration.at_most(enter(code.usize(2 * REPORT_WORD))), || {
            code.count(code.constant(U32, 0), code.constant(U32, 64), enter_bit)
        })
    }

    /// Tells the host that an inner loop failed its race check. Loops from number 63 on share one
    /// bit.
    pub fn note_race(&self, number: u64) -> Flow<()> {
        let code = self.code;
        self.messages.borrow_mut().notes_races = true;
        code.as_leader(|| {
            let others = code.constant(U64, !(1 << number.min(63)));
            let address = word_at(self.status, code.usize(RACES_WORD));
            code.op(U64, Op::Atomic(Atomic::And, address, others.id));
            Ok(())
        })
    }

    pub(super) fn print(&self, site: MessageSite, words: Vec<Scalar<'a>>) -> Flow<()> {
        if self.is_muted.get() {
            return Ok(());
        }
        self.print_sites.update(|count| count + 1);
        self.code.once(|| self.append(site, words))
    }

    fn append(&self, site: MessageSite, words: Vec<Scalar<'a>>) -> Flow<()> {
        let code = self.code;
        let record = [vec![tagged(self.iteration.get(), self.number(site)?)], words].concat();
        let start = self.reserve(code.usize(record.len())) + 1;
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

    /// Reserves `len` words in the print buffer, and gives how many were reserved before.
    fn reserve(&self, len: Scalar<'a>) -> Scalar<'a> {
        let (code, first) = (self.code, self.code.usize(0));
        if !self.messages.borrow().is_narrow {
            return code.op(U64, Op::Atomic(Atomic::Add, word_at(self.prints, first), len.id));
        }
        let add = |len: Scalar<'a>| {
            let op = Op::Atomic(Atomic::Add, half_at(self.prints, first), len.cast(U32).id);
            code.op(U32, op).cast(U64)
        };
        // The count stops past the buffer's end, so that it never wraps.
        add(add(first).at_most(PRINT_BUFFER_WORDS as i64).select(len, 0))
    }
}

fn tagged<'a>(iteration: Scalar<'a>, chunk: Scalar<'a>) -> Scalar<'a> {
    iteration.cast(U64) << i64::from(CHUNK_BITS) | chunk.cast(U64)
}
