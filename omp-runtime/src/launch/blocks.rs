//! Host loops that run as fixed blocks of iterations, each in order on one thread.
//!
//! A scan takes two passes: the first sums each block's contributions, and the second starts each
//! block from the sum of those before it. A reduced array has a copy for each block.

use super::accumulators::Pairs;
use super::placement::{EndOfIteration, HostRun, Iteration};
use crate::mutex::Mutex;
use omp_host::{Mode, Reducer};
use std::panic::{self, AssertUnwindSafe};

const MOST_BLOCKS: u64 = 64;
/// A scan of one block takes one pass.
const LEAST_SCANNED_BLOCK: u64 = 16 << 10;
const LEAST_REDUCED_BLOCK: u64 = 16;
const MOST_COPIED_BYTES: usize = 64 << 20;

/// How many copies to make of reduced arrays that have `bytes` in all.
pub(super) fn copies(run: &HostRun, bytes: usize, useful: u64) -> u64 {
    let affordable = (MOST_COPIED_BYTES / bytes.max(1)) as u64;
    let most = if run.mode == Mode::Serial { 1 } else { MOST_BLOCKS };
    (run.iterations() / LEAST_REDUCED_BLOCK).min(affordable).min(useful).clamp(1, most)
}

pub(super) fn run<const N: usize, A, R, V, F>(run: &HostRun, originals: A, views: V, body: F) -> A
where
    A: Pairs,
    R: Reducer<A>,
    V: Copy + Sync,
    F: Fn([u64; N], &V, &mut A, Iteration) -> EndOfIteration + Copy + Sync,
{
    let (sites, counts, iterations) = (run.site.accumulators, run.counts::<N>(), run.iterations());
    let scanned = (iterations / LEAST_SCANNED_BLOCK).clamp(1, MOST_BLOCKS);
    let mut blocks = if run.mode == Mode::Serial { 1 } else { run.copies.unwrap_or(scanned) };

    // Runs the first of `blocks` blocks, one for each of `starts`, and gives what they end with.
    let pass = |blocks: u64, starts: Vec<A>, is_first_pass: bool| {
        let (values, iteration) = (Mutex::new(starts), run.iteration());
        let boundary =
            |block: u64| (u128::from(iterations) * u128::from(block) / u128::from(blocks)) as u64;
        let launch =
            omp_host::Launch { distribution: None, ..run.launch([values.lock().len() as u64]) };
        let values_of_blocks = &values;
        omp_host::run::<1, (), (), _>(
            launch,
            #[inline(always)]
            move |[block], (), checked| {
                let copy = block as usize;
                let (mut shares, iteration) = (
                    values_of_blocks.lock()[copy],
                    Iteration { copy, is_first_pass, ..iteration(checked) },
                );
                for_each_iteration(
                    counts,
                    boundary(block)..boundary(block + 1),
                    #[inline(always)]
                    |counters| {
                        body(counters, &views, &mut shares, iteration);
                    },
                );
                values_of_blocks.lock()[copy] = shares;
            },
        );
        std::mem::take(&mut *values.lock())
    };

    let identity = R::identity();
    let mut starts = vec![originals.scanned_or(identity, sites)];
    if blocks > 1 && sites.iter().any(|site| site.scanned) {
        let first = || pass(blocks, vec![identity; blocks as usize - 1], true);
        match panic::catch_unwind(AssertUnwindSafe(first)) {
            Ok(sums) => sums
                .into_iter()
                .for_each(|sum| starts.push(R::combine(starts[starts.len() - 1], sum))),
            // The whole body may fail at an earlier iteration, which one pass in order finds.
            Err(_) => blocks = 1,
        }
    }
    starts.resize(blocks as usize, identity);
    let ends = pass(blocks, starts, false);
    let reduced = |values: A| identity.scanned_or(values, sites);
    let total = ends.iter().fold(reduced(originals), |total, &end| R::combine(total, reduced(end)));
    ends[ends.len() - 1].scanned_or(total, sites)
}

#[inline(always)]
fn for_each_iteration<const N: usize>(
    counts: [u64; N],
    mut iterations: std::ops::Range<u64>,
    mut visit: impl FnMut([u64; N]),
) {
    while !iterations.is_empty() {
        let (mut counters, mut rest) = ([0; N], iterations.start);
        for axis in (0..N).rev() {
            (counters[axis], rest) = (rest % counts[axis], rest / counts[axis]);
        }
        let row = (counts[N - 1] - counters[N - 1]).min(iterations.end - iterations.start);
        for _ in 0..row {
            visit(counters);
            counters[N - 1] += 1;
        }
        iterations.start += row;
    }
}
