//! Copies memory on the team. One core copies at a fraction of the rate of a GPU's link.

use crate::threads::{History, Schedule, Work};
use omp_backend::Bytes;
use std::mem::MaybeUninit;
use std::ops::Range;

/// The bytes in one iteration.
const CHUNK: usize = 16 << 10;
/// More threads than this only contend for memory, and were slower beside an H100.
const MOST_THREADS: usize = 8;

/// Copies `from` to `to`, on up to `threads` threads if that pays.
///
/// # Panics
/// If their lengths differ.
pub fn copy(to: &mut Bytes, from: &Bytes, threads: usize) {
    static HISTORY: History = History::new();

    assert_eq!(to.len(), from.len());
    if from.len() <= 4 * CHUNK {
        return to.copy_from_slice(from);
    }
    let schedule = Schedule {
        iterations: from.len().div_ceil(CHUNK) as u64,
        block: None,
        is_steady: true,
        threads: threads.min(MOST_THREADS),
        distribution: None,
        history: &HISTORY,
    };
    schedule.run(&mut Chunks { to: to.as_mut_ptr(), from });
}

struct Chunks<'a> {
    to: *mut MaybeUninit<u8>,
    from: &'a Bytes,
}

// SAFETY: threads write through `to` only at their own iterations.
unsafe impl Sync for Chunks<'_> {}

impl Work for Chunks<'_> {
    fn reserve(&mut self, _: usize) {}

    unsafe fn run(&self, iterations: Range<u64>, _: usize) {
        let [start, end] =
            [iterations.start, iterations.end].map(|it| self.from.len().min(it as usize * CHUNK));
        let from = &self.from[start..end];
        // SAFETY: `copy` borrows the destination mutably, and it is as long as the source.
        unsafe { self.to.add(start).copy_from_nonoverlapping(from.as_ptr(), from.len()) }
    }
}

#[test]
fn every_byte_arrives_whatever_the_length() {
    for len in [0, 1, 4 * CHUNK + 1, 100 * CHUNK, 333 * CHUNK - 7] {
        let from: Vec<_> = (0..len).map(|at| MaybeUninit::new((at % 251) as u8)).collect();
        let mut to = vec![MaybeUninit::new(255); len + 1];
        copy(&mut to[..len], &from, 3);
        // SAFETY: both arrays were initialized.
        let [to, from] = [&to, &from].map(|bytes| unsafe { bytes.assume_init_ref() });
        assert!(to[..len] == *from && to[len] == 255);
    }
}
