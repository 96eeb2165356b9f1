//! Tests that no two iterations name the same element, without running the loop.
//!
//! Each thread marks its iterations' elements in a bitmap of its own, which stays in its cache and
//! needs no locked instruction. The bitmaps are then compared.

use crate::threads::{Distribution, History, Schedule, Work};
use omp_backend::Mutex;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const BITS: usize = u64::BITS as usize;
/// The fewest elements whose marking pays for another thread.
const LEAST_SHARE: u64 = 1 << 13;
/// The most words of bitmaps for each marked element. Clearing more costs as much as a locked
/// instruction.
const MOST_WORDS: u64 = 16;

/// Whether all the ranges that `named` gives for the iterations of a loop with these `counts` are
/// apart. Only elements below `len` count. It takes at most 8 bytes for each element.
///
/// The answer is also no if `named` gives none for an iteration, or if the ranges are too sparse
/// for the test to pay.
pub fn are_disjoint<const N: usize, const K: usize>(
    counts: [u64; N],
    len: usize,
    threads: usize,
    named: impl Fn([u64; N]) -> Option<[Range<usize>; K]> + Sync,
) -> bool {
    if counts.contains(&0) {
        return true;
    }
    let Some(first) = named([0; N]) else { return false };
    let each = first.iter().fold(0, |sum: usize, range| sum.saturating_add(range.len()));
    let iterations = counts.iter().product::<u64>();
    let marked = iterations.saturating_mul(each.max(1) as u64);
    all_parts_mark(iterations, marked, len, threads, &|iterations, bitmap| {
        let (mut counters, mut marks) = (counters_of(iterations.start, counts), Marks::new(bitmap));
        for _ in iterations {
            for range in named(counters)? {
                marks.add(range.start..range.end.min(len))?;
            }
            advance(&mut counters, counts);
        }
        marks.store()
    })
}

/// Marks the elements of some iterations in a bitmap, and gives none if that fails.
type Marker<'a> = dyn Fn(Range<u64>, &mut [u64]) -> Option<()> + Sync + 'a;

/// Whether `marker` succeeds for all iterations, and no two threads mark one element.
fn all_parts_mark(
    iterations: u64,
    marked: u64,
    len: usize,
    threads: usize,
    marker: &Marker<'_>,
) -> bool {
    let words = len.div_ceil(BITS);
    let affordable = marked.saturating_mul(MOST_WORDS) / words.max(1) as u64;
    let parts = (marked / LEAST_SHARE).max(1).min(affordable).min(threads.clamp(1, BITS) as u64);
    if parts <= 1 {
        return parts == 1 && marker(0..iterations, &mut vec![0; words]).is_some();
    }
    let bitmaps = Mutex::new(Vec::new());
    let is_marked = all_parts(parts, iterations, &|share| {
        let mut bitmap = vec![0; words];
        marker(share, &mut bitmap).map(|()| bitmaps.lock().push(bitmap)).is_some()
    });
    let bitmaps = &*bitmaps.lock();
    is_marked
        && all_parts(parts, words as u64, &|share| {
            let (share, mut twice) = (share.start as usize..share.end as usize, 0);
            let mut seen = bitmaps[0][share.clone()].to_vec();
            for bitmap in &bitmaps[1..] {
                for (seen, word) in seen.iter_mut().zip(&bitmap[share.clone()]) {
                    twice |= *seen & word;
                    *seen |= word;
                }
            }
            twice == 0
        })
}

/// Sets bits in a bitmap, and gives none for one that is set already.
struct Marks<'a> {
    bitmap: &'a mut [u64],
    /// The last word's new bits stay in a register, so that neighbours needn't wait for a store.
    word: usize,
    bits: u64,
}

impl<'a> Marks<'a> {
    #[inline(always)]
    fn new(bitmap: &'a mut [u64]) -> Self {
        Self { bitmap, word: 0, bits: 0 }
    }

    #[inline(always)]
    fn add(&mut self, Range { mut start, end }: Range<usize>) -> Option<()> {
        if end == start.wrapping_add(1) {
            return self.set(start / BITS, 1 << (start % BITS));
        }
        while start < end {
            let count = (end - start).min(BITS - start % BITS);
            self.set(start / BITS, u64::MAX >> (BITS - count) << (start % BITS))?;
            start += count;
        }
        Some(())
    }

    #[inline(always)]
    fn set(&mut self, word: usize, bits: u64) -> Option<()> {
        if word != self.word {
            self.store()?;
            (self.word, self.bits) = (word, 0);
        }
        (self.bits & bits == 0).then(|| self.bits |= bits)
    }

    #[inline(always)]
    fn store(&mut self) -> Option<()> {
        let word = self.bitmap.get_mut(self.word)?;
        (*word & self.bits == 0).then(|| *word |= self.bits)
    }
}

#[inline(always)]
fn counters_of<const N: usize>(mut iteration: u64, counts: [u64; N]) -> [u64; N] {
    let mut counters = [0; N];
    for axis in (0..N).rev() {
        (iteration, counters[axis]) = (iteration / counts[axis], iteration % counts[axis]);
    }
    counters
}

#[inline(always)]
fn advance<const N: usize>(counters: &mut [u64; N], counts: [u64; N]) {
    for axis in (0..N).rev() {
        counters[axis] += 1;
        if axis == 0 || counters[axis] < counts[axis] {
            return;
        }
        counters[axis] = 0;
    }
}

/// Cuts `0..len` into `parts` shares, and tests each on a thread of its own.
fn all_parts(parts: u64, len: u64, test: &(dyn Fn(Range<u64>) -> bool + Sync)) -> bool {
    static HISTORY: History = History::new();

    let mut shares = Shares { size: len.div_ceil(parts), len, test, all_pass: true.into() };
    let schedule = Schedule {
        iterations: parts,
        block: None,
        is_steady: false,
        threads: parts as usize,
        distribution: Some(Distribution::Dynamic(1)),
        history: &HISTORY,
    };
    schedule.run(&mut shares);
    shares.all_pass.into_inner()
}

struct Shares<'a> {
    size: u64,
    len: u64,
    test: &'a (dyn Fn(Range<u64>) -> bool + Sync),
    all_pass: AtomicBool,
}

impl Work for Shares<'_> {
    fn reserve(&mut self, _: usize) {}

    unsafe fn run(&self, parts: Range<u64>, _: usize) {
        let [start, end] = [parts.start, parts.end].map(|part| self.len.min(part * self.size));
        self.all_pass.fetch_and((self.test)(start..end), Relaxed);
    }
}

#[test]
fn one_shared_element_is_found_wherever_it_lies() {
    for (rows, columns, width) in [(1, 2, 1), (7, 9, 3), (300, 211, 1), (40, 25, 70), (3, 5, 128)] {
        let (count, counts) = (rows * columns, [rows as u64, columns as u64]);
        // 1,009 is prime, so the iterations take the places in a scattered order.
        let start = |iteration: usize| iteration * 1009 % count * width;
        let test = |threads, intruder: Option<(usize, usize)>| {
            are_disjoint(counts, count * width, threads, |[row, column]| {
                let own = row as usize * columns + column as usize;
                let last = intruder.filter(|it| it.0 == own).map(|it| start(it.1) + width - 1);
                Some([start(own)..start(own) + width, last.map_or(0..0, |it| it..it + 1)])
            })
        };
        for threads in [1, 2, 5] {
            assert!(test(threads, None));
            for pair in [(0, 1), (0, count - 1), (count - 1, count / 2 - 1), (count / 2, 0)] {
                assert!(!test(threads, Some(pair)), "{pair:?} of {count}");
            }
        }
    }
}
