//! The host back end, through its public interface.

mod iterations;
mod panics;
mod reductions;

use omp_host::{History, Operator, ParallelFor, RunMode, run};

/// From none, which means one, to more than there are cores or iterations.
const THREADS: [usize; 6] = [0, 1, 2, 3, 8, 33];
const MODES: [RunMode; 3] = [RunMode::Unchecked, RunMode::Checked, RunMode::Serial];

/// Calls `test` with launches of each mode and number of threads. Each starts with no history,
/// which shares the work, and is then repeated with what was learned.
fn each_launch<const N: usize>(counts: [u64; N], mut test: impl FnMut(ParallelFor<'_, N>)) {
    for mode in MODES {
        for threads in THREADS {
            let history = History::new();
            (0..2).for_each(|_| {
                test(ParallelFor {
                    counts,
                    mode,
                    threads,
                    distribution: None,
                    history: &history,
                    vector: None,
                })
            });
        }
    }
}

/// Runs a loop with no accumulator.
fn for_each<const N: usize>(launch: ParallelFor<'_, N>, body: impl Fn([u64; N]) + Sync) {
    run::<N, (), (), _>(launch, |counters, (), _| body(counters));
}

/// Reduces the `term` of each iteration with `O`.
fn reduce<const N: usize, T: Copy + Send, O: Operator<T>>(
    launch: ParallelFor<'_, N>,
    term: impl Fn([u64; N]) -> T + Sync,
) -> T {
    let body = |at, (total, ()): &mut (T, ()), _| *total = O::combine(*total, term(at));
    run::<N, _, (O, ()), _>(launch, body).0
}

/// The iteration's number in the serial order.
fn position<const N: usize>(counts: [u64; N], counters: [u64; N]) -> u64 {
    counts.into_iter().zip(counters).fold(0, |position, (count, counter)| {
        assert!(counter < count, "{counters:?} is outside {counts:?}");
        position * count + counter
    })
}
