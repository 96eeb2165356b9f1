//! Scans and array reductions, which run as fixed blocks of iterations, each in order on one
//! thread.
//!
//! A scan takes two passes: the first sums each block's contributions, and the second starts each
//! block from the sum of those before it. A long scan goes in rounds, so that the second pass finds
//! its data in the caches. A reduced array has a copy for each block.

use crate::body::{RowCursor, sweep_rows};
use crate::threads::with_stack_for;
use crate::vector::Relay;
use crate::{ClosureBody, EndOfIteration, Grouping, History, IterationContext, ParallelFor};
use crate::{Reducer, RunMode, VectorLoop};
use omp_backend::thresholds::{Crossing, Threshold};
use std::hint::black_box;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};

const MOST_BLOCKS: Threshold = Threshold { real: 64, lowered: 5 };
/// The fewest iterations in a block of a scan. A scan with one block needs only one pass.
const LEAST_SCANNED_BLOCK: Threshold = Threshold { real: 16 << 10, lowered: 3 };
/// The fewest iterations for each private copy of a reduced array.
const LEAST_REDUCED_BLOCK: Threshold = Threshold { real: 16, lowered: 2 };
/// The fewest for each copy if iterations are known to be cheap.
const LEAST_STEADY_BLOCK: Threshold = Threshold { real: 4 << 10, lowered: 2 };
const MOST_COPIED_BYTES: Threshold = Threshold { real: 64 << 20, lowered: 16 << 10 };

/// What decides the rounds and the blocks of a launch.
#[derive(Clone, Copy)]
pub struct BlockLayout<'a> {
    /// The product of the trip counts.
    pub iterations: u64,
    /// The number of private copies of each reduced array, if the loop has any.
    pub copies: Option<u64>,
    /// For each scalar accumulator, whether it is in a `scan` clause.
    pub scanned: &'a [bool],
    /// What a scan's first pass has cost, which is much less than the whole body.
    pub first_pass: &'a History,
}

/// A loop's accumulators, as nested pairs. Overflow tallies may come first, and are never scanned.
pub trait AccumulatorList: Copy + Send + Sync {
    /// The number of accumulators.
    const LEN: usize;

    /// Takes the scanned accumulators from `self`, and the others from `other`.
    fn scanned_or(self, other: Self, scanned: &[bool]) -> Self;
}

impl AccumulatorList for () {
    const LEN: usize = 0;

    fn scanned_or(self, (): (), _: &[bool]) {}
}

impl<T: Copy + Send + Sync, A: AccumulatorList> AccumulatorList for (T, A) {
    const LEN: usize = 1 + A::LEN;

    fn scanned_or(self, other: Self, scanned: &[bool]) -> Self {
        let is_scanned = scanned.len().checked_sub(Self::LEN).is_some_and(|own| scanned[own]);
        (if is_scanned { self.0 } else { other.0 }, self.1.scanned_or(other.1, scanned))
    }
}

/// How many private copies to make of reduced arrays that have `bytes` in all, up to `useful`.
pub fn private_copies(
    mode: RunMode,
    iterations: u64,
    is_steady: bool,
    bytes: usize,
    useful: u64,
) -> u64 {
    let affordable = MOST_COPIED_BYTES.get() / bytes.max(1) as u64;
    let most = if mode == RunMode::Serial { 1 } else { MOST_BLOCKS.get() };
    // A cheap iteration takes about as long as clearing and merging a few words.
    let steady = LEAST_STEADY_BLOCK.get().max(bytes as u64 / 16);
    let least = if is_steady { steady } else { LEAST_REDUCED_BLOCK.get() };
    (iterations / least).min(affordable).min(useful).clamp(1, most)
}

/// Unwinds out of a scan's first pass without a panic message. The loop then runs in order.
#[cold]
pub fn abandon_first_pass() -> EndOfIteration {
    if cfg!(panic = "unwind") {
        std::panic::resume_unwind(Box::new(()));
    }
    // With `panic = "abort"`, the second pass reaches this iteration and panics there.
    EndOfIteration
}

/// [`accumulate`](crate::accumulate) for a loop with a scan or a reduced array.
pub fn run_in_blocks<const N: usize, const K: usize, A, R, V, F>(
    ParallelFor { counts, mode, threads, history, vector, .. }: ParallelFor<'_, N>,
    layout: BlockLayout<'_>,
    body: ClosureBody<'_, K, V, F>,
    values: &mut A,
) where
    A: AccumulatorList,
    R: Reducer<A>,
    V: Copy + Sync,
    F: Fn([u64; N], &V, &mut A, IterationContext<K>) -> EndOfIteration + Copy + Sync,
{
    // Cuts `range` into `blocks` blocks and runs the first `values.len()` of them. Each starts from
    // its own entry of `values`, and leaves its result there.
    let pass = |range: Range<u64>,
                blocks: u64,
                values: &mut [A],
                (is_first_pass, relay): (bool, &Relay<'_>)| {
        let history = if is_first_pass { layout.first_pass } else { history };
        let launch = ParallelFor {
            counts: [values.len() as u64],
            mode,
            threads,
            distribution: None,
            history,
            vector: None,
        };
        let (values, first, length) =
            (&BlockTotals(values.as_mut_ptr()), range.start, range.end - range.start);
        let (size, longer) = (length / blocks, length % blocks);
        let boundary = move |block: u64| first + size * block + longer.min(block);
        crate::run::<1, (), (), _>(
            launch,
            #[inline(always)]
            move |[block], (), checked| {
                // If LLVM saw how `start` follows from `block`, it would add a second counter.
                let (copy, start) = (block as usize, black_box(boundary(block)));
                let mut relay = relay.of_block(start..boundary(block + 1), copy);
                // SAFETY: `block` is below `values.len()`, and `run` calls this once for each
                // block, so nothing else borrows the slot.
                let (slot, mut body) = (unsafe { &mut *values.of(copy) }, body);
                // Neighbouring slots share a cache line, and the vector code updates its totals often.
                let mut totals = *slot;
                body.iteration.copy = copy;
                // SAFETY: the block, and so the copy with its number, runs on this thread alone.
                while let Some(piece) = unsafe { relay.next::<A, R>(&mut totals) } {
                    let (mut cursor, length) =
                        (RowCursor::new(counts, piece.start), piece.end - piece.start);
                    let mut shares = totals;
                    // Two calls with a constant flag give each pass its own code, so that the first
                    // pass is vectorized.
                    if is_first_pass {
                        (body.iteration.is_first_pass, body.streams) = (true, None);
                        sweep_rows(&body, &mut cursor, length, &mut shares, checked);
                    } else {
                        body.iteration.is_first_pass = false;
                        sweep_rows(&body, &mut cursor, length, &mut shares, checked);
                    }
                    totals = shares;
                }
                *slot = totals;
            },
        );
    };
    with_stack_for::<A>(|| {
        *values = in_rounds::<A, R>(layout, (mode, threads, vector), *values, &pass)
    });
}

/// The address of the blocks' accumulators, which threads share.
struct BlockTotals<A>(*mut A);

impl<A> BlockTotals<A> {
    fn of(&self, block: usize) -> *mut A {
        self.0.wrapping_add(block)
    }
}

// SAFETY: each block runs on one thread and touches only its own `A`, which is `Send`.
unsafe impl<A: Send> Sync for BlockTotals<A> {}

/// Runs blocks: the iterations, the number of blocks, their accumulators, whether this is a
/// scan's first pass, and the pass's vector code.
type Pass<'a, A> = dyn Fn(Range<u64>, u64, &mut [A], (bool, &Relay<'_>)) + 'a;

/// Drives the passes of each round, and gives the final accumulators. It is compiled once for each
/// accumulator type, and not for each body.
fn in_rounds<A: AccumulatorList, R: Reducer<A>>(
    BlockLayout { iterations, copies, scanned, .. }: BlockLayout<'_>,
    (mode, threads, vector): (RunMode, usize, Option<&dyn VectorLoop>),
    mut values: A,
    pass: &Pass<'_, A>,
) -> A {
    let (identity, scans) = (R::identity(), scanned.contains(&true));
    let vector = vector.filter(|_| mode != RunMode::Serial);
    vector.inspect(|&vector| Relay::begin(vector, iterations));
    let relay = |vector, is_first_pass| Relay::new(vector, (iterations, threads), is_first_pass);
    // The loop's own totals check themselves, where the vector code would update a tally.
    let may_tally = A::LEN > scanned.len() && R::GROUPING == Grouping::Blocks;
    let in_order = |range: Range<u64>, values: A| {
        if let Some(vector) = vector.filter(|_| may_tally && range.start == 0) {
            vector.contest().concede(iterations);
        }
        let mut values = [values];
        pass(range, 1, &mut values, (false, &relay(vector.filter(|_| !may_tally), false)));
        values[0]
    };
    let (mut first, longest) = (0, MOST_BLOCKS.get() * LEAST_SCANNED_BLOCK.get());
    while first < iterations {
        let length = if scans { longest.min(iterations - first) } else { iterations };
        let blocks = copies.unwrap_or(length / LEAST_SCANNED_BLOCK.get());
        // One thread gains nothing by a first pass, unless the blocks decide how totals round.
        let is_alone = threads <= 1 && copies.is_none() && R::GROUPING == Grouping::Free;
        if blocks <= 1 || is_alone || mode == RunMode::Serial {
            return in_order(first..iterations, values);
        }
        Crossing::Copies.note(copies.is_some());
        Crossing::ScannedBlocks.note(scans);
        Crossing::Rounds.note(first > 0);
        let (round, last) = (first..first + length, blocks as usize - 1);
        let mut shares = [identity].repeat(blocks as usize);
        shares[0] = values.scanned_or(identity, scanned);
        if scans {
            let sum =
                || pass(round.clone(), blocks, &mut shares[1..], (true, &relay(vector, true)));
            if panic::catch_unwind(AssertUnwindSafe(sum)).is_err() {
                // The first pass skips statements, which may panic at an earlier iteration. Running
                // in order finds the right panic.
                return in_order(first..iterations, values);
            }
            (0..last)
                .for_each(|block| shares[block + 1] = R::combine(shares[block], shares[block + 1]));
        }
        pass(round, blocks, &mut shares, (false, &relay(vector, false)));
        let reduced = |values: A| identity.scanned_or(values, scanned);
        let total =
            shares.iter().fold(reduced(values), |total, &end| R::combine(total, reduced(end)));
        values = shares[last].scanned_or(total, scanned);
        first += length;
    }
    values
}
