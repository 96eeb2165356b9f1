//! Walks the iterations of collapsed loops a row at a time, so that the inner loop never divides.
//!
//! It uses `while`, and no closures, so that unoptimized builds have little to compile.

use super::LoopBody;

/// A position in the iteration space of collapsed loops.
pub(crate) struct RowCursor<const N: usize> {
    counts: [u64; N],
    counters: [u64; N],
}

impl<const N: usize> RowCursor<N> {
    #[inline]
    pub fn new(counts: [u64; N], mut iteration: u64) -> Self {
        let mut counters = [0; N];
        let mut axis = N - 1;
        while axis > 0 && iteration > 0 {
            counters[axis] = iteration % counts[axis];
            iteration /= counts[axis];
            axis -= 1;
        }
        counters[0] = iteration;
        Self { counts, counters }
    }

    /// Advances by at most `limit` iterations of one row. Gives the first one's counters, and how
    /// many.
    #[inline(always)]
    pub fn take(&mut self, limit: u64) -> ([u64; N], u64) {
        let first = self.counters;
        let row = self.counts[N - 1] - first[N - 1];
        let length = if N > 1 && row < limit { row } else { limit };
        self.counters[N - 1] += length;
        let mut axis = N - 1;
        while axis > 0 && self.counters[axis] == self.counts[axis] {
            self.counters[axis] = 0;
            axis -= 1;
            self.counters[axis] += 1;
        }
        (first, length)
    }
}

/// Runs the next `iterations` in order, on the accumulators `total`.
#[inline(always)]
pub(crate) fn sweep_rows<const N: usize, A>(
    body: &impl LoopBody<N, A>,
    cursor: &mut RowCursor<N>,
    mut iterations: u64,
    total: &mut A,
    checked: bool,
) {
    while iterations > 0 {
        let (counters, length) = cursor.take(iterations);
        body.row(counters, length, total, checked);
        iterations -= length;
    }
}
