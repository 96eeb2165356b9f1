//! Decodes a kernel's panics and prints on the host. `language::report` writes the device's side.
//!
//! A report is a site's number and a payload of words. The status buffer starts as all ones. The
//! low half of word 0 changes if the driver cut a loop short, and the high half if the launch must
//! be rerun in order. In word 1, each inner loop that fails its race check clears a bit. Word 2
//! is cleared by the first thread that reports anything, which then sounds the alarm.
//!
//! From word 3 on, a panic's report is split into 16-bit chunks, each stored below its iteration's
//! number. An atomic minimum on every word thus keeps the whole report of the lowest iteration.
//!
//! In the print buffer, word 0 counts the words that follow. Each record is one word with the
//! iteration above the site's number, and then the payload.
//!
//! A device without 64-bit atomics reports a panic bit by bit, with 32-bit minimums. The first cell
//! gets the lowest failing iteration. Each bit of the site and the payload has a cell, which gets
//! the lowest iteration whose report has that bit clear. So a bit is set exactly if its cell
//! differs from the first.

use crate::Request;
use omp_front::{Primitive, Reporter, Words};
use std::borrow::Cow;
use std::sync::Once;

/// The size of the buffer for one launch's `println!`s: 1 MiB.
pub const PRINT_BUFFER_WORDS: usize = (1 << 20) / 8;

/// The most iterations in one launch. Higher numbers tag the panics that happen outside any
/// iteration, so that those sort last.
pub const MAX_ITERATIONS: u64 = 1 << (u64::BITS - CHUNK_BITS - 1);

pub(crate) const RERUN_BYTE: usize = 4;
pub(crate) const RACES_WORD: usize = 1;
pub(crate) const LATCH_WORD: usize = 2;
pub(crate) const REPORT_WORD: usize = 3;

/// The bits of a report that share a word with its iteration.
pub(crate) const CHUNK_BITS: u32 = 16;
const CHUNKS_PER_WORD: usize = (u64::BITS / CHUNK_BITS) as usize;

/// The counterpart of [`MAX_ITERATIONS`] for bit-by-bit reports.
pub(crate) const SHORT_ITERATIONS: u64 = 1 << 31;
/// The status words that one word of a bit-by-bit report takes: 64 cells of 32 bits.
pub(crate) const SPREAD_WORDS: usize = 32;

/// How a launch ended.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// Every iteration ran.
    Done,
    /// The driver ended a loop early, so the results are worthless.
    Cut,
    /// An iteration panicked.
    Failed(KernelPanic),
}

/// The panic of a launch's lowest failing iteration.
#[derive(Clone, Debug)]
pub struct KernelPanic {
    iteration: u64,
    site: MessageSite,
    payload: Vec<u64>,
}

/// A place in the kernel that reports to the host.
#[derive(Clone, Debug)]
pub(crate) enum MessageSite {
    /// One of std's panics. Each `{}` in the text stands for a number of the payload.
    Check {
        text: &'static str,
        types: Vec<Primitive>,
        raise: fn(u32, Cow<'static, str>) -> !,
        line: u32,
    },
    /// A macro that the user wrote.
    Macro { reporter: Reporter, words: usize },
    /// A failed `unwrap` or `expect`, with what formats the error of a `Result`.
    Failure {
        text: String,
        explain: Option<Explain>,
        raise: fn(u32, Cow<'static, str>) -> !,
        line: u32,
    },
    /// A failed claim. The payload is the element and two iterations.
    Conflict { array: &'static str, raise: fn(u32, Cow<'static, str>) -> !, line: u32 },
    /// No panic, but a reason why the launch must be undone and left to the host.
    Handover(Handover),
}

pub(crate) type Explain = fn(&mut Words<'_>) -> String;

/// What a kernel finds, as it runs, that only the serial loop gives the right answer for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum Handover {
    #[error(
        "an unstable sort has met equal elements that differ, whose order only std knows; \
        write `sort_by` or `sort_by_key`"
    )]
    UnstableTies,
    #[error(
        "only std knows the order in which `select_nth_unstable` leaves over 16 elements; \
        sort them instead"
    )]
    LongSelection,
}

/// The message sites of one loop's kernels, and the layout of their reports.
#[derive(Clone, Debug, Default)]
pub(crate) struct Messages {
    pub sites: Vec<MessageSite>,
    /// The longest payload of a panic.
    pub payload_words: usize,
    /// How many of the loop's kernels have been written.
    pub kernels: u64,
    pub notes_races: bool,
    /// Whether reports go bit by bit, and prints are counted in 32 bits.
    pub is_narrow: bool,
}

impl KernelPanic {
    /// The panic of a check whose message has no numbers.
    pub(crate) fn at(site: MessageSite) -> Self {
        Self { iteration: 0, site, payload: Vec::new() }
    }

    /// The failing iteration's number, counted from 0.
    pub fn iteration(&self) -> u64 {
        self.iteration
    }

    /// The reason, if this is no panic of the program's.
    pub fn handover(&self) -> Option<Handover> {
        if let MessageSite::Handover(reason) = self.site { Some(reason) } else { None }
    }

    /// Panics as the serial loop would have.
    pub fn raise(self) -> ! {
        match self.site {
            MessageSite::Check { text, raise, line, .. } if !text.contains("{}") => {
                raise(line, text.into())
            }
            MessageSite::Check { text, types, raise, line } => {
                let mut numbers = types.iter().zip(self.payload).map(|(&ty, word)| show(ty, word));
                let pieces = text.split("{}").map(str::to_owned);
                raise(line, pieces.map(|it| it + &numbers.next().unwrap_or_default()).collect())
            }
            MessageSite::Failure { text, explain, raise, line } => {
                let error = explain.map(|explain| explain(&mut Words(&self.payload)));
                raise(line, (text + &error.unwrap_or_default()).into())
            }
            MessageSite::Conflict { array, raise, line } => {
                let words = &self.payload;
                raise(line, crate::claims::conflict(array, words[0], [words[1], words[2]]).into())
            }
            MessageSite::Handover(_) => unreachable!("the launch is undone instead"),
            MessageSite::Macro { reporter, .. } => {
                reporter(&mut Words(&self.payload));
                unreachable!("the reporter of a panic panics")
            }
        }
    }
}

fn show(ty: Primitive, word: u64) -> String {
    match ty {
        Primitive::Bool => (word != 0).to_string(),
        Primitive::Int { signed: true, .. } => word.cast_signed().to_string(),
        Primitive::Int { signed: false, .. } => word.to_string(),
        Primitive::F32 => format!("{:?}", f32::from_bits(word as u32)),
        Primitive::F64 => format!("{:?}", f64::from_bits(word)),
    }
}

/// Splits a word of a report into its iteration and its chunk.
fn split(word: u64) -> (u64, u64) {
    (word >> CHUNK_BITS, word & ((1 << CHUNK_BITS) - 1))
}

impl Messages {
    pub fn new(request: &Request<'_>) -> Self {
        let is_narrow = !request.capabilities.buffer_atomics64 && request.variant.short;
        Self { is_narrow, ..Self::default() }
    }

    pub fn status_words(&self) -> usize {
        if self.is_narrow {
            return REPORT_WORD + 1 + SPREAD_WORDS * (1 + self.payload_words);
        }
        REPORT_WORD + 1 + CHUNKS_PER_WORD * self.payload_words
    }

    pub fn outcome(&self, status: &[u64]) -> Outcome {
        match *status {
            [flags, ..] if flags as u32 != u32::MAX => Outcome::Cut,
            [_, _, _, head, ref bits @ ..] if head != u64::MAX && self.is_narrow => {
                let lowest = head as u32;
                let join = |words: &[u64]| {
                    let halves = words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
                    halves.rfold(0, |word, half| word << 1 | u64::from(half != lowest))
                };
                let mut payload: Vec<_> = bits.chunks(SPREAD_WORDS).map(join).collect();
                let site = self.sites[payload.remove(0) as usize].clone();
                Outcome::Failed(KernelPanic { iteration: lowest.into(), site, payload })
            }
            [_, _, _, head, ref chunks @ ..] if head != u64::MAX => {
                let (iteration, site) = split(head);
                let join = |chunks: &[u64]| {
                    chunks.iter().rfold(0, |word, &chunk| word << CHUNK_BITS | split(chunk).1)
                };
                let payload = chunks.chunks(CHUNKS_PER_WORD).map(join).collect();
                Outcome::Failed(KernelPanic {
                    iteration,
                    site: self.sites[site as usize].clone(),
                    payload,
                })
            }
            _ => Outcome::Done,
        }
    }

    /// The panic of a kernel for the host's lanes, from its site's number and its payload.
    pub fn panic(&self, iteration: u64, report: &[u64]) -> KernelPanic {
        let site = self.sites[report[0] as usize].clone();
        KernelPanic { iteration, site, payload: report[1..].to_vec() }
    }

    pub fn print(&self, buffer: &[u64], up_to: Option<u64>) {
        let Some((&wanted, room)) = buffer.split_first() else { return };
        let mut rest = room.get(..wanted as usize).unwrap_or(room);
        let mut records = Vec::new();
        while let Some(&head) = rest.split_off_first() {
            let (iteration, site) = split(head);
            let MessageSite::Macro { reporter, words } = self.sites[site as usize] else { break };
            let Some(payload) = rest.split_off(..words) else { break };
            if up_to.is_none_or(|last| iteration <= last) {
                records.push((iteration, reporter, payload));
            }
        }
        // The sort is stable, and one iteration's records are already in order.
        records.sort_by_key(|&(iteration, ..)| iteration);
        for (_, reporter, payload) in records {
            reporter(&mut Words(payload));
        }
        if wanted > room.len() as u64 {
            static WARNING: Once = Once::new();
            WARNING.call_once(|| {
                eprintln!(
                    "omp-offload: warning: a loop printed more than its buffer of 1 MiB holds, \
                     so lines are missing; print from fewer iterations"
                );
            });
        }
    }
}
