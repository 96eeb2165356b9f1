//! The entry points, and the part of a run that is compiled for each loop's body and types.

use std::ops::Range;

use crate::body::{RowCursor, sweep_rows};
use crate::lanes::sweep_lanes;
use crate::level::CpuLevel;
use crate::reduction::{PartialResults, block_size};
use crate::threads::{Membership, Schedule, Work, fits_a_worker, with_stack_for};
use crate::vector::{ClosureWork, VectorWork};
use crate::{Distribution, Grouping, History, LoopBody, Reducer, VectorLoop};

/// One run of a loop over `N` collapsed axes.
#[derive(Clone, Copy, Debug)]
pub struct ParallelFor<'a, const N: usize> {
    /// The trip count of each collapsed loop, outermost first.
    pub counts: [u64; N],
    /// Which variant of the body runs, and where.
    pub mode: RunMode,
    /// The most threads that may take part, counting the caller.
    pub threads: usize,
    /// The `schedule` clause. Without one, the loop's cost decides how many threads take part.
    pub distribution: Option<Distribution>,
    /// What earlier runs of this loop have cost.
    pub history: &'a History,
    /// The same body as vector code, which may take over some or all of the iterations.
    pub vector: Option<&'a dyn VectorLoop>,
}

/// How the body runs, which follows from what the plan has proven.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunMode {
    /// In parallel with `checked == false`, using the CPU's best vector instructions.
    Unchecked,
    /// In parallel with `checked == true`.
    Checked,
    /// In order on the calling thread, with `checked == true`.
    Serial,
}

/// Calls `body(counters, accumulators, checked)` once for each iteration, and reduces.
///
/// The body should be an `#[inline(always)] move` closure. The result starts from `R::identity()`,
/// and its bits depend on nothing in `launch` but the counts.
///
/// # Panics
///
/// With the payload of the lowest iteration that panics, once all threads have stopped. Also if
/// there are more than `u64::MAX` iterations.
#[inline]
pub fn run<const N: usize, A, R, F>(launch: ParallelFor<'_, N>, body: F) -> A
where
    A: Copy + Send,
    R: Reducer<A>,
    F: Fn([u64; N], &mut A, bool) + Sync + Copy,
{
    run_body::<N, A, R, F>(launch, body)
}

/// Runs all iterations of `body`, and adds their contributions to `totals`.
///
/// A serial loop updates `totals` directly, so that floats round as they do without directives.
/// It panics as [`run`] does.
#[inline(always)]
pub fn accumulate<const N: usize, A, R, F>(launch: ParallelFor<'_, N>, body: F, totals: &mut A)
where
    A: Copy + Send,
    R: Reducer<A>,
    F: LoopBody<N, A>,
{
    with_stack_for::<A>(
        #[inline(always)]
        || {
            if const { size_of::<A>() > 0 } && launch.mode == RunMode::Serial {
                return run_in_order(launch.counts, &{ body }, totals);
            }
            *totals = R::combine(*totals, run_body::<N, A, R, F>(launch, body));
        },
    );
}

/// [`run`] for any [`LoopBody`].
#[inline(always)]
fn run_body<const N: usize, A, R, F>(launch: ParallelFor<'_, N>, body: F) -> A
where
    A: Copy + Send,
    R: Reducer<A>,
    F: LoopBody<N, A>,
{
    // Streamed outputs go in short batches, and memory sets the pace. AVX-512 only slows those.
    let level = if body.streams() { CpuLevel::best().narrowed() } else { CpuLevel::allowed() };
    // SAFETY: the level is at most the CPU's best.
    unsafe { run_at::<N, A, R, F>(level, launch, body) }
}

/// Runs all iterations on the calling thread as the serial loop would, on the real accumulators.
#[inline(never)]
fn run_in_order<const N: usize, A>(counts: [u64; N], body: &impl LoopBody<N, A>, totals: &mut A) {
    let _membership = Membership::enter(0, 1);
    sweep_rows(body, &mut RowCursor::new(counts, 0), count_iterations(&counts), totals, true);
}

/// Runs the copy of the loop that is compiled for `level`.
///
/// # Safety
///
/// The CPU must have `level`.
#[inline(always)]
unsafe fn run_at<const N: usize, A, R, F>(level: CpuLevel, launch: ParallelFor<'_, N>, body: F) -> A
where
    A: Copy + Send,
    R: Reducer<A>,
    F: LoopBody<N, A>,
{
    let ParallelFor { counts, mode, threads, distribution, history, vector } = launch;
    let iterations = count_iterations(&counts);
    let (is_steady, streams) = (body.is_steady(), body.streams());
    let block = (R::GROUPING != Grouping::Free).then(|| block_size(iterations, is_steady));
    let results = PartialResults::<A, R>::new();
    let mut work =
        TypedWork { body, counts, mode, level, block: block.unwrap_or(u64::MAX), results };
    let threads = if mode == RunMode::Serial || !fits_a_worker::<A>() { 1 } else { threads };
    let schedule = Schedule { iterations, block, is_steady, threads, distribution, history };
    match vector {
        Some(vector) if mode != RunMode::Serial => {
            VectorWork::<A, R>::run(&mut work, vector, &{ counts }, (schedule, streams));
        }
        _ => schedule.run(&mut work),
    }
    work.results.total()
}

#[inline]
fn count_iterations(counts: &[u64]) -> u64 {
    match counts.iter().try_fold(1u64, |product, &count| product.checked_mul(count)) {
        Some(iterations) => iterations,
        None if counts.contains(&0) => 0,
        None => panic!("the collapsed loops have 2^64 iterations or more; collapse fewer of them"),
    }
}

/// A body that rustc has compiled, as the [`Work`] that threads run.
struct TypedWork<const N: usize, A, R, F> {
    body: F,
    counts: [u64; N],
    mode: RunMode,
    level: CpuLevel,
    block: u64,
    results: PartialResults<A, R>,
}

impl<const N: usize, A, R, F> Work for TypedWork<N, A, R, F>
where
    A: Copy + Send,
    R: Reducer<A>,
    F: LoopBody<N, A>,
{
    fn reserve(&mut self, partials: usize) {
        self.results.reserve(partials);
    }

    unsafe fn run(&self, iterations: Range<u64>, slot: usize) {
        // A debug build would compile the other levels without vectorizing them.
        const HAS_LEVELS: bool =
            cfg!(all(target_arch = "x86_64", any(test, not(debug_assertions))));
        // SAFETY: the caller of `run_at` guarantees that the CPU has `self.level`, and our caller
        // that no other thread uses these slots.
        unsafe {
            match (self.mode, self.level) {
                #[cfg(target_arch = "x86_64")]
                (RunMode::Unchecked, CpuLevel::Avx512) if HAS_LEVELS => {
                    self.run_avx512(iterations, slot)
                }
                #[cfg(target_arch = "x86_64")]
                (RunMode::Unchecked, CpuLevel::Avx2) if HAS_LEVELS => {
                    self.run_avx2(iterations, slot)
                }
                // An x86 CPU without AVX2 is too rare to be worth a fourth copy of every body.
                (RunMode::Unchecked, _) if !HAS_LEVELS => {
                    self.run_baseline::<false>(iterations, slot)
                }
                _ => self.run_baseline::<true>(iterations, slot),
            }
        }
    }
}

impl<const N: usize, A, R, F> ClosureWork<A, R> for TypedWork<N, A, R, F>
where
    A: Copy + Send,
    R: Reducer<A>,
    F: LoopBody<N, A>,
{
    fn results(&self) -> &PartialResults<A, R> {
        &self.results
    }
}

/// The loop compiled for each CPU level. The caller of each function must guarantee that no other
/// thread uses its slots, as for [`Work::run`], and that the CPU has the function's features.
impl<const N: usize, A, R, F> TypedWork<N, A, R, F>
where
    A: Copy,
    R: Reducer<A>,
    F: LoopBody<N, A>,
{
    #[inline(never)]
    unsafe fn run_baseline<const CHECKED: bool>(&self, iterations: Range<u64>, slot: usize) {
        // SAFETY: our caller guarantees that no other thread uses these slots.
        unsafe { self.run_blocks::<CHECKED>(iterations, slot) }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
    unsafe fn run_avx2(&self, iterations: Range<u64>, slot: usize) {
        // SAFETY: our caller guarantees that no other thread uses these slots.
        unsafe { self.run_blocks::<false>(iterations, slot) }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,bmi1,bmi2,lzcnt,popcnt")]
    unsafe fn run_avx512(&self, iterations: Range<u64>, slot: usize) {
        // SAFETY: our caller guarantees that no other thread uses these slots.
        unsafe { self.run_blocks::<false>(iterations, slot) }
    }

    #[inline(always)]
    unsafe fn run_blocks<const CHECKED: bool>(&self, iterations: Range<u64>, mut slot: usize) {
        // A local copy of the body keeps its captures in registers, since no store can alias it.
        let (body, block) = (self.body, self.block);
        let mut cursor = RowCursor::new(self.counts, iterations.start);
        let mut left = iterations.end - iterations.start;
        while left > 0 {
            let is_last = const { matches!(R::GROUPING, Grouping::Free) } || left < block;
            let length = if is_last { left } else { block };
            let value = sweep::<N, CHECKED, A, R, F>(&body, &mut cursor, length);
            // SAFETY: our caller guarantees that no other thread uses the slots of these blocks.
            unsafe { self.results.add(slot, value) };
            slot += (slot > 0) as usize;
            left -= length;
        }
    }
}

/// Runs the next `iterations` in order, and reduces them as one block.
#[inline(always)]
fn sweep<const N: usize, const CHECKED: bool, A, R, F>(
    body: &F,
    cursor: &mut RowCursor<N>,
    iterations: u64,
) -> A
where
    R: Reducer<A>,
    F: LoopBody<N, A>,
{
    if const { matches!(R::GROUPING, Grouping::Lanes) } {
        return sweep_lanes::<N, CHECKED, A, R, F>(body, cursor, iterations);
    }
    let mut total = R::identity();
    sweep_rows(body, cursor, iterations, &mut total, CHECKED);
    total
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;
    use crate::Sum;

    #[test]
    fn every_cpu_level_gives_the_same_bits() {
        let history = History::new();
        let launch = ParallelFor {
            counts: [37, 301],
            mode: RunMode::Unchecked,
            threads: 1,
            distribution: None,
            history: &history,
            vector: None,
        };
        let body =
            |[i, j]: [u64; 2], (sum, ()): &mut (f32, ()), _| *sum += 1.0 / (i + j + 1) as f32;
        let expected = run::<2, _, (Sum<false>, ()), _>(launch, body).0;
        for level in [CpuLevel::Baseline, CpuLevel::Avx2].map(|level| level.min(CpuLevel::best())) {
            // SAFETY: the level is at most the CPU's best.
            let (sum, ()) = unsafe { run_at::<2, _, (Sum<false>, ()), _>(level, launch, body) };
            assert_eq!(sum.to_bits(), expected.to_bits());
        }
    }
}
