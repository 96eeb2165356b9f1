//! A loop's body as threads call it: for one iteration, or for one row of iterations.

mod closure;
mod rows;

pub use closure::{ClosureBody, EndOfIteration, IterationContext};
pub(crate) use rows::{RowCursor, sweep_rows};

/// The body of a loop over `N` axes, with the accumulators `A`.
///
/// Its methods should be `#[inline(always)]`, so that they are compiled for each CPU level.
pub trait LoopBody<const N: usize, A>: Copy + Sync {
    /// Whether every iteration is cheap and costs about the same, so that timing can mostly be
    /// skipped.
    fn is_steady(&self) -> bool {
        false
    }

    /// Whether it stores its outputs past the caches.
    fn streams(&self) -> bool {
        false
    }

    /// Runs one iteration.
    fn iteration(&self, counters: [u64; N], total: &mut A, checked: bool);

    /// Runs `length` iterations along the last axis, in order.
    #[inline(always)]
    fn row(&self, mut counters: [u64; N], length: u64, total: &mut A, checked: bool) {
        let end = counters[N - 1] + length;
        while counters[N - 1] < end {
            self.iteration(counters, total, checked);
            counters[N - 1] += 1;
        }
    }
}

impl<const N: usize, A, F: Fn([u64; N], &mut A, bool) + Copy + Sync> LoopBody<N, A> for F {
    #[inline(always)]
    fn iteration(&self, counters: [u64; N], total: &mut A, checked: bool) {
        (*self)(counters, total, checked);
    }
}
