//! Caches a loop's verdicts and footprints, keyed by the launch's numbers.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize, fence};

use crate::{Checks, Conflict, Footprint, Numbers, Table, bounds, footprint, races};

/// The size of a cache key. A launch whose numbers don't fit is analyzed every time.
const WORDS: usize = 48;
/// Enough for a loop that alternates between a few lengths, as in a multigrid solver.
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

/// Caches the verdicts of one table's last few launches that had no conflict.
#[derive(Debug)]
pub struct Memo {
    entries: [MemoEntry; ENTRIES],
    /// The number of verdicts stored so far, which picks the entry to replace, round-robin.
    learnt: AtomicUsize,
}

/// One cached verdict under a sequence lock, so that no thread waits. A reader trusts what it read
/// only if the version is even and unchanged.
#[derive(Debug)]
struct MemoEntry {
    /// Zero at first, and odd during a write.
    version: AtomicU64,
    /// An index into `CHECKS`.
    checks: AtomicU64,
    words: [AtomicU64; WORDS],
}

impl Default for Memo {
    fn default() -> Self {
        Self::new()
    }
}

impl Memo {
    /// An empty cache.
    pub const fn new() -> Self {
        Self { entries: [const { MemoEntry::new() }; ENTRIES], learnt: AtomicUsize::new(0) }
    }

    /// Analyzes a launch's bounds, and its races unless the loop is `independent`. Every call on
    /// one `Memo` must pass the same `table` and `independent`.
    #[inline]
    pub fn verdict(&self, table: &Table<'_>, numbers: &Numbers<'_>, raced: usize) -> Verdict {
        match self.recall(numbers) {
            Some(checks) => Verdict { conflict: None, checks },
            None => self.learn(table, numbers, raced),
        }
    }

    /// The checks of a recent launch that had these numbers and no conflict.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn recall(&self, numbers: &Numbers<'_>) -> Option<Checks> {
        // `find_map` might not be inlined, which would force the numbers out of registers.
        for entry in &self.entries {
            if let Some(checks) = entry.recall(numbers) {
                return Some(checks);
            }
        }
        None
    }

    #[inline(never)]
    fn learn(&self, table: &Table<'_>, numbers: &Numbers<'_>, raced: usize) -> Verdict {
        let conflict = races(&Table { accesses: &table.accesses[..raced], ..*table }, numbers);
        let checks = bounds(table, numbers);
        if conflict.is_none() {
            self.entries[self.learnt.fetch_add(1, Relaxed) % ENTRIES].store(numbers, checks);
        }
        Verdict { conflict, checks }
    }
}

impl MemoEntry {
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

    /// Stores a verdict, unless another thread is storing into this entry.
    fn store(&self, numbers: &Numbers<'_>, checks: Checks) {
        let even = self.version.load(Relaxed) & !1;
        if self.version.compare_exchange(even, even + 1, Acquire, Relaxed).is_ok() {
            fence(Release);
            // A truncated key never matches, since `recall` fails when it runs out of words.
            let mut known = self.words.iter();
            encode(numbers, |word| known.next().map(|known| known.store(word, Relaxed)));
            let position = CHECKS.iter().position(|&known| known == checks);
            self.checks.store(position.unwrap_or(CHECKS.len() - 1) as u64, Relaxed);
            self.version.store(even + 2, Release);
        }
    }
}

/// Caches the footprints of one table's last few launches, each with its encoded numbers.
#[derive(Debug, Default)]
pub struct FootprintMemo(VecDeque<(Vec<u64>, Arc<[Footprint]>)>);

impl FootprintMemo {
    /// An empty cache.
    pub const fn new() -> Self {
        Self(VecDeque::new())
    }

    /// The [`footprint()`] of each array. Every call on one cache must pass the same `table`.
    pub fn footprints(&mut self, table: &Table<'_>, numbers: &Numbers<'_>) -> Arc<[Footprint]> {
        let encodes = |key: &[u64]| {
            let mut known = key.iter();
            encode(numbers, |word| (*known.next()? == word).then_some(())).is_some()
        };
        if let Some((_, footprints)) = self.0.iter().find(|(key, _)| encodes(key)) {
            return Arc::clone(footprints);
        }
        let mut key = Vec::new();
        encode(numbers, |word| {
            key.push(word);
            Some(())
        });
        let arrays = 0..numbers.shapes.len();
        let footprints = Arc::from_iter(arrays.map(|array| footprint(table, numbers, array)));
        self.0.truncate(ENTRIES - 1);
        self.0.push_front((key, Arc::clone(&footprints)));
        footprints
    }
}

/// Encodes the numbers as words, stopping if `put` fails. For one table, no encoding is a prefix of
/// another.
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
