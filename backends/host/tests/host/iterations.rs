//! Which iterations run, and how.

use crate::*;
use omp_host::{Sum, num_threads, thread_num};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::thread;

/// Loops with and without lanes are cut up and swept differently.
fn assert_each_runs_once<const N: usize>(counts: [u64; N]) {
    let iterations = counts.iter().product();
    each_launch(counts, |launch| {
        let visits: Vec<_> = (0..iterations).map(|_| AtomicU8::new(0)).collect();
        let visit = |at| visits[position(counts, at) as usize].fetch_add(1, Relaxed);
        for_each(launch, |at| assert_eq!(visit(at), 0, "{at:?} in {launch:?}"));
        let earlier = reduce::<N, f64, Sum<false>>(launch, |at| visit(at).into());
        assert_eq!(earlier, iterations as f64, "{launch:?}");
        assert!(visits.iter().all(|visits| visits.load(Relaxed) == 2), "{launch:?}");
    });
}

#[test]
fn each_iteration_runs_once() {
    let edges = [32, 64, 128, 256, 992, 2048, 4096].into_iter().flat_map(|n| n - 1..=n + 1);
    for count in (0..=18).chain(edges).chain([70_001]) {
        assert_each_runs_once([count]);
    }
}

#[test]
fn each_iteration_of_collapsed_loops_runs_once() {
    for counts in [[0, 5], [5, 0], [1, 1], [2, 3], [1, 700], [700, 1], [97, 3], [63, 65], [9, 640]]
    {
        assert_each_runs_once(counts);
    }
    for counts in [[3, 0, 3], [2, 2, 2], [17, 1, 19], [1, 40, 1], [7, 11, 67]] {
        assert_each_runs_once(counts);
    }
    assert_each_runs_once([3, 1, 4, 5, 9]);
}

#[test]
fn too_many_iterations_are_refused_unless_one_loop_is_empty() {
    each_launch([1 << 40, 1 << 40, 0], |launch| for_each(launch, |_| unreachable!()));
    let history = History::new();
    let launch = ParallelFor {
        counts: [1 << 32; 2],
        mode: MODES[0],
        threads: 2,
        distribution: None,
        history: &history,
        vector: None,
    };
    let payload = panics::payload(|| for_each(launch, |_| ()));
    assert!(payload.downcast_ref::<&str>().unwrap().contains("collapse fewer"));
}

#[test]
fn the_body_is_told_its_mode_and_its_thread() {
    each_launch([300], |launch| {
        let threads = if launch.mode == RunMode::Serial { 1 } else { launch.threads.max(1) };
        let caller = thread::current().id();
        run::<1, (), (), _>(launch, |_, (), checked| {
            assert_eq!(checked, launch.mode != RunMode::Unchecked);
            assert_eq!(num_threads(), threads);
            assert!(thread_num() < threads);
            assert_eq!(thread_num() == 0, thread::current().id() == caller);
        });
        assert_eq!((thread_num(), num_threads()), (0, 1));
    });
}

#[test]
fn a_serial_loop_keeps_its_order() {
    let (history, counts) = (History::new(), [13, 101]);
    let launch = ParallelFor {
        counts,
        mode: RunMode::Serial,
        threads: 8,
        distribution: None,
        history: &history,
        vector: None,
    };
    let order = Mutex::new(Vec::new());
    reduce::<2, f32, Sum<false>>(launch, |at| {
        order.lock().unwrap().push(position(counts, at));
        0.0
    });
    assert!(order.into_inner().unwrap().into_iter().eq(0..13 * 101));
}

#[test]
fn a_nested_loop_runs_inline() {
    each_launch([12], |outer| {
        let total = reduce::<1, u64, Sum<true>>(outer, |[i]| {
            let (place, history) = ((thread_num(), num_threads()), History::new());
            let inner = ParallelFor {
                counts: [100],
                mode: MODES[0],
                threads: 4,
                distribution: None,
                history: &history,
                vector: None,
            };
            let runner = thread::current().id();
            let row = reduce::<1, u64, Sum<true>>(inner, |[j]| {
                assert_eq!((thread::current().id(), thread_num(), num_threads()), (runner, 0, 1));
                100 * i + j
            });
            assert_eq!((thread_num(), num_threads()), place);
            row
        });
        assert_eq!(total, (0..1200).sum());
    });
}

/// There are more of them than teams, and they teach one history different costs.
#[test]
fn many_threads_launch_at_once() {
    let shared = History::new();
    thread::scope(|scope| {
        for launcher in 0..20 {
            let shared = &shared;
            scope.spawn(move || {
                for round in 0..60 {
                    let (count, fresh) =
                        (1 + (launcher * 997 + round * 131) % 3000, History::new());
                    let history = if round % 2 == 0 { shared } else { &fresh };
                    let launch = ParallelFor {
                        counts: [count],
                        mode: MODES[0],
                        threads: 3,
                        distribution: None,
                        history,
                        vector: None,
                    };
                    let total = reduce::<1, u64, Sum<true>>(launch, |[i]| i + launcher);
                    assert_eq!(total, (launcher..launcher + count).sum());
                }
            });
        }
    });
}
