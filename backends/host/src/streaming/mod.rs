//! Streaming stores for outputs: arrays of which each iteration replaces one element, and that the
//! loop uses in no other way.
//!
//! When outputs are too large for the caches, a run of iterations writes to small buffers, which
//! are then copied out with non-temporal stores. That spares reading the old values from memory.

mod bypass;
mod cache;

pub use bypass::Bypass;
pub(crate) use bypass::Fence;

use bypass::LINE;
use omp_backend::thresholds::Threshold;
use omp_plan::Lattice;
use std::mem::{self, MaybeUninit};

/// A larger buffer would keep loads and stores from overlapping.
const BUFFER_BYTES: usize = 512;
/// In a shorter row, too many cache lines are shared with other rows.
const LEAST_ROW_BYTES: Threshold = Threshold { real: 2048, lowered: 1 };
/// A CPU has write-combining buffers for only a few cache lines at a time.
const MOST_OUTPUTS: usize = 4;

/// Where the body stores the elements of an output.
#[derive(Clone, Copy)]
pub struct Window {
    /// The address of the window's first element.
    pub start: *mut u8,
    /// The subscript of that element in the output.
    pub origin: usize,
}

// SAFETY: only a view's `through` dereferences the pointer, and threads share that view only if its
// element type allows it.
unsafe impl Sync for Window {}

/// An output, as its view describes it.
#[derive(Clone, Copy)]
pub struct OutputArray {
    pub(crate) whole: Window,
    /// The size of an element, if it fits a cache line and can be overwritten without a drop.
    size: Option<usize>,
    /// Its number among the captures.
    capture: usize,
}

impl OutputArray {
    /// The array at `start`, which is the loop's capture with this number.
    #[inline(always)]
    pub fn new<T>(start: *mut T, capture: usize) -> Self {
        let is_plain = !mem::needs_drop::<T>() && (1..=LINE).contains(&size_of::<T>());
        let whole = Window { start: start.cast(), origin: 0 };
        Self { whole, size: is_plain.then_some(size_of::<T>()), capture }
    }

    /// An output that is never streamed, for a view that ignores its window.
    pub const NONE: Self =
        Self { whole: Window { start: std::ptr::null_mut(), origin: 0 }, size: None, capture: 0 };
}

/// Whether a loop with this many iterations could have outputs that are worth streaming.
#[inline]
pub fn may_stream(iterations: u64, threads: usize) -> bool {
    Bypass::pays(iterations.saturating_mul(LINE as u64), threads)
}

/// Collects one output's elements on the stack until they are streamed.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct StreamBuffer(MaybeUninit<[u8; BUFFER_BYTES]>);

impl StreamBuffer {
    pub(crate) const EMPTY: Self = Self(MaybeUninit::uninit());
}

struct StreamedOutput {
    whole: Window,
    size: usize,
    lattice: Lattice,
}

impl StreamedOutput {
    fn address(&self, subscript: usize) -> *mut u8 {
        self.whole.start.wrapping_add(subscript * self.size)
    }
}

/// The outputs of a launch that streams them.
pub struct StreamedOutputs {
    bypass: Bypass,
    streams: Vec<StreamedOutput>,
    /// The number of iterations that fill the buffer of the widest element.
    most: usize,
}

impl StreamedOutputs {
    /// Gives `None` unless all of the outputs can be streamed, and that pays. `lattices` says, for
    /// each capture, which element each iteration writes.
    pub fn new(
        outputs: &[OutputArray],
        lattices: &[Option<Lattice>],
        counts: &[u64],
        threads: usize,
    ) -> Option<Box<Self>> {
        let stream = |output: &OutputArray| {
            let (size, lattice) = (output.size?, (*lattices.get(output.capture)?)?);
            Some(StreamedOutput { whole: output.whole, size, lattice })
        };
        let streams: Vec<_> = outputs.iter().map(stream).collect::<Option<_>>()?;
        let sizes = || streams.iter().map(|stream| stream.size as u64);
        let bytes = counts.iter().fold(sizes().sum(), |bytes: u64, &n| bytes.saturating_mul(n));
        let row_bytes = counts.last()?.saturating_mul(sizes().min()?);
        let pays = streams.len() <= MOST_OUTPUTS
            && row_bytes >= LEAST_ROW_BYTES.get()
            && Bypass::pays(bytes, threads);
        let most = BUFFER_BYTES / sizes().max()?.next_power_of_two() as usize;
        let bypass = Bypass::new().filter(|_| pays)?;
        Some(Box::new(Self { bypass, streams, most }))
    }

    /// Points the windows at the buffers, and says how many of the `left` iterations from
    /// `counters` on may write there. A full batch ends on a cache line of the first output.
    #[inline(never)]
    pub(crate) fn open(
        &self,
        counters: &[u64],
        left: u64,
        buffers: &mut [StreamBuffer],
        windows: &mut [Window],
    ) -> u64 {
        for ((stream, buffer), window) in self.streams.iter().zip(buffers).zip(&mut *windows) {
            let origin = stream.lattice.at(counters);
            *window = Window { start: buffer.0.as_mut_ptr().cast(), origin };
        }
        let first = &self.streams[0];
        let excess = first.address(windows[0].origin).addr() % LINE;
        left.min((self.most - excess / first.size % self.most) as u64)
    }

    /// Copies the buffers to the outputs.
    ///
    /// # Safety
    /// The windows and `count` must be from [`open`](Self::open), and those iterations must have
    /// run. The thread must drop a [`Fence`] before the loop ends.
    #[inline(never)]
    pub(crate) unsafe fn close(&self, windows: &[Window], count: u64) {
        for (stream, window) in self.streams.iter().zip(windows) {
            let (target, bytes) = (stream.address(window.origin), count as usize * stream.size);
            // SAFETY: only unchecked loops stream, so the plan has proven these elements in bounds
            // and private to these iterations. Each iteration has confirmed its store.
            unsafe { self.bypass.copy(window.start, target, bytes) };
        }
    }
}

#[test]
fn only_large_outputs_with_long_rows_are_streamed() {
    let outputs = [OutputArray::new(std::ptr::null_mut::<f32>(), 0)];
    let lattices = [Some(Lattice::default())];
    let streams = |counts: &[u64]| StreamedOutputs::new(&outputs, &lattices, counts, 2).is_some();
    let is_possible = Bypass::new().is_some() && cache::bytes(2).is_some();
    assert_eq!(may_stream(1 << 32, 2) && streams(&[1 << 32]), is_possible);
    assert!(!may_stream(1 << 10, 2) && !streams(&[1 << 10]));
    assert!(!streams(&[1 << 32, 16]));
}
