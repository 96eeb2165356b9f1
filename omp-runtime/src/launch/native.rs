//! A loop's native body, in the form that host threads run.

use super::outputs::{Buffer, Output, Streams, Window};
use omp_host::{Body, Fence};

/// What the body is told of its run.
#[derive(Clone, Copy)]
pub struct Iteration<const K: usize> {
    /// Whether the unconditional and the conditional subscripts of the access table need checking.
    pub unconditional: bool,
    pub conditional: bool,
    /// Which copy of the reduced arrays to update.
    pub copy: usize,
    /// Whether a scan only asks for the iteration's contribution.
    pub is_first_pass: bool,
    /// One for each output.
    pub windows: [Window; K],
}

/// What a body gives, so that a `return` that is hidden in a macro doesn't compile.
pub struct EndOfIteration;

/// Ends a scan's first pass as a panic would, but with no message. The loop then runs in order.
#[cold]
pub fn abandon_first_pass() -> EndOfIteration {
    if cfg!(panic = "unwind") {
        std::panic::resume_unwind(Box::new(()));
    }
    // The second pass ends the process at this iteration.
    EndOfIteration
}

impl<const K: usize> Iteration<K> {
    #[inline(always)]
    pub(super) fn new(conditional: bool, outputs: [Output; K]) -> Self {
        let windows = outputs.map(|output| output.whole);
        Self { unconditional: false, conditional, copy: 0, is_first_pass: false, windows }
    }
}

/// The generated closure, with all that it is given.
#[derive(Clone, Copy)]
pub(super) struct Native<'a, const K: usize, V, F> {
    pub(super) closure: F,
    pub(super) views: V,
    pub(super) iteration: Iteration<K>,
    pub(super) is_steady: bool,
    pub(super) streams: Option<&'a Streams>,
}

impl<const N: usize, const K: usize, A, V, F> Body<N, A> for Native<'_, K, V, F>
where
    V: Copy + Sync,
    F: Fn([u64; N], &V, &mut A, Iteration<K>) -> EndOfIteration + Copy + Sync,
{
    #[inline(always)]
    fn is_steady(&self) -> bool {
        self.is_steady
    }

    #[inline(always)]
    fn iteration(&self, counters: [u64; N], total: &mut A, checked: bool) {
        (self.closure)(counters, &self.views, total, self.told(checked));
    }

    #[inline(always)]
    fn row(&self, mut counters: [u64; N], length: u64, total: &mut A, checked: bool) {
        let streams = if K > 0 && !checked { self.streams } else { None };
        let _fence = if streams.is_some() { Some(Fence) } else { None };
        let (mut buffers, end) = ([Buffer::EMPTY; K], counters[N - 1] + length);
        let mut iteration = self.told(checked);
        while counters[N - 1] < end {
            let mut count = end - counters[N - 1];
            // Only copies are lent, so that the rest stays in registers.
            if let Some(streams) = streams {
                let mut windows = iteration.windows;
                count = streams.open(&{ counters }, count, &mut buffers, &mut windows);
                iteration.windows = windows;
            }
            let stop = counters[N - 1] + count;
            while counters[N - 1] < stop {
                (self.closure)(counters, &self.views, total, iteration);
                counters[N - 1] += 1;
            }
            if let Some(streams) = streams {
                // SAFETY: those iterations have just run, and the fence is dropped in any case.
                unsafe { streams.close(&{ iteration.windows }, count) };
            }
        }
    }
}

impl<const K: usize, V, F> Native<'_, K, V, F> {
    #[inline(always)]
    fn told(&self, checked: bool) -> Iteration<K> {
        let conditional = checked | self.iteration.conditional;
        Iteration { unconditional: checked, conditional, ..self.iteration }
    }
}
