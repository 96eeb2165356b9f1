//! A loop's native body, in the form that host threads run.

use super::LoopBody;
use crate::streaming::{Fence, OutputArray, StreamBuffer, StreamedOutputs, Window};

/// What the body is context of its run.
#[derive(Clone, Copy)]
pub struct IterationContext<const K: usize> {
    /// Whether the subscripts that every iteration evaluates need bounds checks.
    pub unconditional: bool,
    /// Whether the subscripts under a condition need bounds checks.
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

impl<const K: usize> IterationContext<K> {
    /// The context of an ordinary iteration, which stores straight into its `outputs`.
    #[inline(always)]
    pub fn new(conditional: bool, outputs: [OutputArray; K]) -> Self {
        let windows = outputs.map(|output| output.whole);
        Self { unconditional: false, conditional, copy: 0, is_first_pass: false, windows }
    }
}

/// The generated closure, with all that it is given.
#[derive(Clone, Copy)]
pub struct ClosureBody<'a, const K: usize, V, F> {
    /// Runs one iteration. It captures nothing, and reaches the program's variables by `views`.
    pub closure: F,
    /// The axes and the views of the captures.
    pub views: V,
    /// What each iteration is context, before bounds checks and streaming adjust it.
    pub iteration: IterationContext<K>,
    /// The answer to [`LoopBody::is_steady`].
    pub is_steady: bool,
    /// The outputs, if this launch streams them.
    pub streams: Option<&'a StreamedOutputs>,
}

impl<const N: usize, const K: usize, A, V, F> LoopBody<N, A> for ClosureBody<'_, K, V, F>
where
    V: Copy + Sync,
    F: Fn([u64; N], &V, &mut A, IterationContext<K>) -> EndOfIteration + Copy + Sync,
{
    #[inline(always)]
    fn is_steady(&self) -> bool {
        self.is_steady
    }

    #[inline(always)]
    fn iteration(&self, counters: [u64; N], total: &mut A, checked: bool) {
        (self.closure)(counters, &self.views, total, self.context(checked));
    }

    #[inline(always)]
    fn row(&self, mut counters: [u64; N], length: u64, total: &mut A, checked: bool) {
        let streams = if K > 0 && !checked { self.streams } else { None };
        let _fence = if streams.is_some() { Some(Fence) } else { None };
        let (mut buffers, end) = ([StreamBuffer::EMPTY; K], counters[N - 1] + length);
        let mut iteration = self.context(checked);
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

impl<const K: usize, V, F> ClosureBody<'_, K, V, F> {
    #[inline(always)]
    fn context(&self, checked: bool) -> IterationContext<K> {
        let conditional = checked | self.iteration.conditional;
        IterationContext { unconditional: checked, conditional, ..self.iteration }
    }
}
