//! A loop's last verdicts, which most launches can use again.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize, fence};

use crate::{Checks, Conflict, Numbers, Table, bounds, races};

/// Launches with more numbers than fit are checked each time.
const WORDS: usize = 48;
/// Enough for a loop that alternates between a few lengths, as the levels of a grid do.
const ENTRIES: usize = 4;
const CHECKS: [Checks; 3] = [Checks::None, Checks::Conditional, Checks::All];

/// What a launch must know before it runs a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// The answer of [`races()`].
    pub conflict: Option<Conflict>,
    /// The answer of [`bounds()`].
    pub checks: Checks,
}

/// Remembers the numbers of the last few launches of one table that had no conflict.
#[derive(Debug)]
pub struct Memo {
    entries: [Entry; ENTRIES],
    /// Counts the verdicts learnt, and so names the entry to replace.
    learnt: AtomicUsize,
}

/// Threads share it without waiting: a reader trusts what it saw only if the version is even and
/// hasn't changed.
#[derive(Debug)]
struct Entry {
    /// Zero at first, and odd during a write.
    version: AtomicU64,
    /// A position in `CHECKS`.
    checks: AtomicU64,
    words: [AtomicU64; WORDS],
}

impl Default for Memo {
    fn default() -> Self {
        Self::new()
    }
}

impl Memo {
    /// One that remembers nothing.
    pub const fn new() -> Self {
        Self { entries: [const { Entry::new() }; ENTRIES], learnt: AtomicUsize::new(0) }
    }

    /// Checks a launch for bounds, and for races unless the loop is `independent`.
    /// Only the numbers may differ between calls.
    #[inline]
    pub fn verdict(&self, table: &Table<'_>, numbers: &Numbers<'_>, independent: bool) -> Verdict {
        match self.recall(numbers) {
            Some(checks) => Verdict { conflict: None, checks },
            None => self.learn(table, numbers, independent),
        }
    }

    /// The checks of a recent launch that had these numbers and no conflict.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn recall(&self, numbers: &Numbers<'_>) -> Option<Checks> {
        // An iterator's method would be a call, which would keep the numbers in memory.
        for entry in &self.entries {
            if let Some(checks) = entry.recall(numbers) {
                return Some(checks);
            }
        }
        None
    }

    #[inline(never)]
    fn learn(&self, table: &Table<'_>, numbers: &Numbers<'_>, independent: bool) -> Verdict {
        let conflict = if independent { None } else { races(table, numbers) };
        let checks = bounds(table, numbers);
        if conflict.is_none() {
            self.entries[self.learnt.fetch_add(1, Relaxed) % ENTRIES].store(numbers, checks);
        }
        Verdict { conflict, checks }
    }
}

impl Entry {
    const fn new() -> Self {
        let words = [const { AtomicU64::new(0) }; WORDS];
        Self { version: AtomicU64::new(0), checks: AtomicU64::new(0), words }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn recall(&self, numbers: &Numbers<'_>) -> Option<Checks> {
        let version = self.version.load(Acquire);
        let mut known = self.words.iter();
        encode(numbers, |word| (known.next()?.load(Relaxed) == word).then_some(()))?;
        let checks = CHECKS[self.checks.load(Relaxed) as usize];
        fence(Acquire);
        let is_whole = version.is_multiple_of(2) && self.version.load(Relaxed) == version;
        (version > 0 && is_whole).then_some(checks)
    }

    /// Does nothing while another thread stores.
    fn store(&self, numbers: &Numbers<'_>, checks: Checks) {
        let even = self.version.load(Relaxed) & !1;
        if self.version.compare_exchange(even, even + 1, Acquire, Relaxed).is_ok() {
            fence(Release);
            // Numbers that are cut short are never recalled, since their end can't be compared.
            let mut known = self.words.iter();
            encode(numbers, |word| known.next().map(|known| known.store(word, Relaxed)));
            let position = CHECKS.iter().position(|&known| known == checks);
            self.checks.store(position.unwrap_or(CHECKS.len() - 1) as u64, Relaxed);
            self.version.store(even + 2, Release);
        }
    }
}

/// Spells out the numbers, until `put` fails. No spelling of one table's is the start of another.
#[inline(always)]
fn encode(numbers: &Numbers<'_>, mut put: impl FnMut(u64) -> Option<()>) -> Option<()> {
    // Every value is within 2^64 of zero, so the high word is small.
    let high = |value: i128| u64::from((value >> 64) as u8);
    for axis in numbers.axes {
        put(axis.count)?;
        put(axis.start as u64)?;
        put(axis.step as u64)?;
        put(high(axis.start) << 8 | high(axis.step))?;
    }
    for parameter in numbers.parameters {
        put(parameter.unwrap_or(0) as u64)?;
        put(parameter.map_or(u64::MAX, high))?;
    }
    for source in numbers.cast_sources {
        put(source.map_or(0, |ty| u64::from(ty.bits) << 1 | u64::from(ty.signed)))?;
    }
    for (shape, &opaque) in numbers.shapes.iter().zip(numbers.opaque) {
        put((shape.len() as u64) << 1 | u64::from(opaque))?;
        for &length in *shape {
            put(length as u64)?;
        }
    }
    Some(())
}
