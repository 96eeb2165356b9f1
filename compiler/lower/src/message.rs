//! The host's half of a kernel's panics and prints.
//!
//! A kernel reports a site's number and a payload of words. In the status buffer, the halves of
//! word 0 say whether a loop was cut and whether it must run in order, and word 1 lacks a bit for each inner loop that failed its race check.
//! Each other word is an iteration above 16 bits of its report, so that an atomic minimum on each
//! keeps the whole report of the lowest iteration. In the print buffer, word 0 counts the words
//! after it, and a record is an iteration above its site, then the payload.
//!
//! A device without 64-bit atomics reports bit by bit instead, in half words. The first is the lowest
//! failing iteration. Each bit of the site and the payload then has the lowest iteration in whose
//! report it is clear, so it is set exactly if the two differ.

use crate::Request;
use omp_front::{Primitive, Reporter, Words};
use std::sync::Once;

/// The size of the buffer for one launch's `println!`s: 1 MiB.
pub const PRINT_BUFFER_WORDS: usize = (1 << 20) / 8;

/// The most iterations in one launch. The numbers above are for panics that come after them all.
pub const MAX_ITERATIONS: u64 = 1 << (u64::BITS - CHUNK_BITS - 1);

pub(crate) const RERUN_BYTE: usize = 4;
pub(crate) const RACES_WORD: usize = 1;
pub(crate) const REPORT_WORD: usize = 2;

/// The bits of a report that share a word with its iteration.
pub(crate) const CHUNK_BITS: u32 = 16;
const CHUNKS_PER_WORD: usize = (u64::BITS / CHUNK_BITS) as usize;

/// Where reports go bit by bit, the numbers from here on are for panics after all iterations.
pub(crate) const SHORT_ITERATIONS: u64 = 1 << 31;
/// The status words that one word of such a report takes.
pub(crate) const SPREAD_WORDS: usize = 32;

/// How a launch ended.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// Every iteration ran.
    Done,
    /// The driver ended a loop early, so the results are worthless.
    Cut,
    /// An iteration panicked.
    Failed(Failure),
}

/// The panic of a launch's lowest failing iteration.
#[derive(Clone, Debug)]
pub struct Failure {
    iteration: u64,
    site: Site,
    payload: Vec<u64>,
}

/// A place in the kernel that reports to the host.
#[derive(Clone, Debug)]
pub(crate) enum Site {
    /// One of std's panics. Each `{}` in the text stands for a number of the payload.
    Check { text: &'static str, types: Vec<Primitive>, raise: fn(u32, String) -> !, line: u32 },
    /// A macro that the user wrote.
    Macro { reporter: Reporter, words: usize },
}

/// The sites of one loop's kernels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Messages {
    pub sites: Vec<Site>,
    /// The longest payload of a panic.
    pub payload_words: usize,
    pub kernels: u64,
    pub notes_races: bool,
    /// Whether reports go bit by bit, and prints are counted in 32 bits.
    pub is_narrow: bool,
}

impl Failure {
    /// The number of iterations before it.
    pub fn iteration(&self) -> u64 {
        self.iteration
    }

    /// Panics as the serial loop would have.
    pub fn raise(self) -> ! {
        match self.site {
            Site::Check { text, types, raise, line } => {
                let mut numbers = types.iter().zip(self.payload).map(|(&ty, word)| show(ty, word));
                let pieces = text.split("{}").map(str::to_owned);
                raise(line, pieces.map(|it| it + &numbers.next().unwrap_or_default()).collect())
            }
            Site::Macro { reporter, .. } => {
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

/// A word's iteration and its chunk.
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
            [_, _, head, ref bits @ ..] if head != u64::MAX && self.is_narrow => {
                let lowest = head as u32;
                let join = |words: &[u64]| {
                    let halves = words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
                    halves.rfold(0, |word, half| word << 1 | u64::from(half != lowest))
                };
                let mut payload: Vec<_> = bits.chunks(SPREAD_WORDS).map(join).collect();
                let site = self.sites[payload.remove(0) as usize].clone();
                Outcome::Failed(Failure { iteration: lowest.into(), site, payload })
            }
            [_, _, head, ref chunks @ ..] if head != u64::MAX => {
                let (iteration, site) = split(head);
                let join = |chunks: &[u64]| {
                    chunks.iter().rfold(0, |word, &chunk| word << CHUNK_BITS | split(chunk).1)
                };
                let payload = chunks.chunks(CHUNKS_PER_WORD).map(join).collect();
                Outcome::Failed(Failure {
                    iteration,
                    site: self.sites[site as usize].clone(),
                    payload,
                })
            }
            _ => Outcome::Done,
        }
    }

    pub fn print(&self, buffer: &[u64], up_to: Option<u64>) {
        let Some((&wanted, room)) = buffer.split_first() else { return };
        let mut rest = room.get(..wanted as usize).unwrap_or(room);
        let mut records = Vec::new();
        while let Some(&head) = rest.split_off_first() {
            let (iteration, site) = split(head);
            let Site::Macro { reporter, words } = self.sites[site as usize] else { break };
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
