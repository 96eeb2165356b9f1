//! Host loops that run as fixed blocks of iterations, each in order on one thread.
//!
//! A scan takes two passes: the first sums each block's contributions, and the second starts each
//! block from the sum of those before it. A long scan goes in rounds, so that the second pass finds
//! its data in the caches. A reduced array has a copy for each block.

use super::Site;
use super::accumulators::Pairs;
use super::native::{EndOfIteration, Iteration, Native};
use super::placement::HostRun;
use omp_backend::thresholds::{Crossing, Threshold};
use omp_host::{Body, Launch, Mode, Reducer};
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};

const MOST_BLOCKS: Threshold = Threshold { real: 64, lowered: 5 };
/// A scan of one block takes one pass.
const LEAST_SCANNED_BLOCK: Threshold = Threshold { real: 16 << 10, lowered: 3 };
const LEAST_REDUCED_BLOCK: Threshold = Threshold { real: 16, lowered: 2 };
/// The same, if iterations are known to be cheap.
const LEAST_STEADY_BLOCK: Threshold = Threshold { real: 4 << 10, lowered: 2 };
const MOST_COPIED_BYTES: Threshold = Threshold { real: 64 << 20, lowered: 16 << 10 };

/// How many copies to make of reduced arrays that have `bytes` in all.
pub(super) fn copies(run: &HostRun, bytes: usize, useful: u64) -> u64 {
    let affordable = MOST_COPIED_BYTES.get() / bytes.max(1) as u64;
    let most = if run.mode == Mode::Serial { 1 } else { MOST_BLOCKS.get() };
    // A cheap iteration takes about as long as clearing and merging a few words.
    let steady = LEAST_STEADY_BLOCK.get().max(bytes as u64 / 16);
    let least = if run.is_steady { steady } else { LEAST_REDUCED_BLOCK.get() };
    (run.iterations() / least).min(affordable).min(useful).clamp(1, most)
}

pub(super) fn run<const N: usize, const K: usize, A, R, V, F>(
    run: &HostRun,
    values: &mut A,
    native: Native<'_, K, V, F>,
) where
    A: Pairs,
    R: Reducer<A>,
    V: Copy + Sync,
    F: Fn([u64; N], &V, &mut A, Iteration<K>) -> EndOfIteration + Copy + Sync,
{
    let (counts, launch) = (run.counts::<N>(), Launch { distribution: None, ..run.launch([0]) });
    let (site, iterations) = (run.site, run.iterations());
    let layout = Layout { site, iterations, copies: run.copies, mode: run.mode };
    // Runs the first of `blocks` blocks, one for each of `values`, and leaves what they end with.
    let pass = |range: Range<u64>, blocks: u64, values: &mut [A], is_first_pass: bool| {
        let mut launch = Launch { counts: [values.len() as u64], ..launch };
        if is_first_pass {
            launch.history = &site.memory.first_pass;
        }
        let (values, first, length) =
            (&Slots(values.as_mut_ptr()), range.start, range.end - range.start);
        let (size, longer) = (length / blocks, length % blocks);
        let boundary = move |block: u64| first + size * block + longer.min(block);
        omp_host::run::<1, (), (), _>(
            launch,
            #[inline(always)]
            move |[block], (), checked| {
                let (copy, iterations) = (block as usize, boundary(block)..boundary(block + 1));
                // SAFETY: there is a slot for each block, and a block runs once.
                let (slot, mut native) = (unsafe { &mut *values.of(copy) }, native);
                let mut shares = *slot;
                native.iteration.copy = copy;
                // Each pass is compiled by itself, so that the first is vectorized.
                if is_first_pass {
                    (native.iteration.is_first_pass, native.streams) = (true, None);
                    run_rows(&native, counts, iterations, &mut shares, checked);
                } else {
                    native.iteration.is_first_pass = false;
                    run_rows(&native, counts, iterations, &mut shares, checked);
                }
                *slot = shares;
            },
        );
    };
    omp_host::with_stack_for::<A>(|| *values = in_rounds::<A, R>(layout, *values, &pass));
}

/// What decides the rounds and the blocks.
#[derive(Clone, Copy)]
struct Layout {
    site: &'static Site,
    iterations: u64,
    copies: Option<u64>,
    mode: Mode,
}

/// The accumulators of each block.
struct Slots<A>(*mut A);

impl<A> Slots<A> {
    fn of(&self, block: usize) -> *mut A {
        self.0.wrapping_add(block)
    }
}

// SAFETY: each thread uses slots of its own.
unsafe impl<A: Send> Sync for Slots<A> {}

type Pass<'a, A> = dyn Fn(Range<u64>, u64, &mut [A], bool) + 'a;

fn in_rounds<A: Pairs, R: Reducer<A>>(
    Layout { site, iterations, copies, mode }: Layout,
    mut values: A,
    pass: &Pass<'_, A>,
) -> A {
    let (sites, identity) = (site.accumulators, R::identity());
    let scans = sites.iter().any(|site| site.scanned);
    let in_order = |range: Range<u64>, values: A| {
        let mut values = [values];
        pass(range, 1, &mut values, false);
        values[0]
    };
    let (mut first, longest) = (0, MOST_BLOCKS.get() * LEAST_SCANNED_BLOCK.get());
    while first < iterations {
        let length = if scans { longest.min(iterations - first) } else { iterations };
        let blocks = copies.unwrap_or(length / LEAST_SCANNED_BLOCK.get());
        if blocks <= 1 || mode == Mode::Serial {
            return in_order(first..iterations, values);
        }
        Crossing::Copies.note(copies.is_some());
        Crossing::ScannedBlocks.note(scans);
        Crossing::Rounds.note(first > 0);
        let (round, last) = (first..first + length, blocks as usize - 1);
        let mut shares = [identity].repeat(blocks as usize);
        shares[0] = values.scanned_or(identity, sites);
        if scans {
            let sum = || pass(round.clone(), blocks, &mut shares[1..], true);
            if panic::catch_unwind(AssertUnwindSafe(sum)).is_err() {
                // The whole body may fail at an earlier iteration, which one pass in order finds.
                return in_order(first..iterations, values);
            }
            (0..last)
                .for_each(|block| shares[block + 1] = R::combine(shares[block], shares[block + 1]));
        }
        pass(round, blocks, &mut shares, false);
        let reduced = |values: A| identity.scanned_or(values, sites);
        let total =
            shares.iter().fold(reduced(values), |total, &end| R::combine(total, reduced(end)));
        values = shares[last].scanned_or(total, sites);
        first += length;
    }
    values
}

#[inline(always)]
fn run_rows<const N: usize, A>(
    body: &impl Body<N, A>,
    counts: [u64; N],
    mut iterations: Range<u64>,
    shares: &mut A,
    checked: bool,
) {
    while !iterations.is_empty() {
        let (mut counters, mut rest) = ([0; N], iterations.start);
        for axis in (1..N).rev() {
            (counters[axis], rest) = (rest % counts[axis], rest / counts[axis]);
        }
        counters[0] = rest;
        let length = (counts[N - 1] - counters[N - 1]).min(iterations.end - iterations.start);
        body.row(counters, length, shares, checked);
        iterations.start += length;
    }
}
