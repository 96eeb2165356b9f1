//! The closure that the macros generate, as a [`LoopBody`] that also streams its outputs.

use super::LoopBody;
use crate::streaming::{Fence, OutputArray, StreamBuffer, StreamedOutputs, Window};

/// What the closure needs to know of the launch. `K` is the number of outputs.
#[derive(Clone, Copy)]
pub struct IterationContext<const K: usize> {
    /// Whether the subscripts that every iteration evaluates need bounds checks.
    pub unconditional: bool,
    /// Whether the subscripts under a condition need bounds checks.
    pub conditional: bool,
    /// Which private copy of the reduced arrays to update.
    pub copy: usize,
    /// Whether this is a scan's first pass, which needs only the iteration's contribution.
    pub is_first_pass: bool,
    /// Where to store each output: in the array itself, or in a streaming buffer.
    pub windows: [Window; K],
}

/// The closure's return type. Users can't name it, so a `return` hidden in a macro doesn't compile.
pub struct EndOfIteration;

impl<const K: usize> IterationContext<K> {
    /// The context of an ordinary iteration, which stores straight into its `outputs`.
    #[inline(always)]
    pub fn new(conditional: bool, outputs: [OutputArray; K]) -> Self {
        let windows = outputs.map(|output| output.whole);
        Self { unconditional: false, conditional, copy: 0, is_first_pass: false, windows }
    }
}

/// The generated closure, with its arguments.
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
    fn streams(&self) -> bool {
        K > 0 && self.streams.is_some()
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
            // `open` and `close` aren't inlined. They get copies, so that the originals can stay in
            // registers.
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
                // SAFETY: the windows and `count` are from `open`, those iterations have just run,
                // and `_fence` is dropped on return or unwinding.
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
