//! Iterations that really run at the same time: each waits for the others to arrive.
//!
//! A launch runs inline when all teams are taken, so these tests have a process to themselves.

use omp_host::{History, ParallelFor, RunMode, Sum, run};
use std::collections::HashSet;
use std::panic;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
struct Meeting {
    present: Mutex<HashSet<ThreadId>>,
    arrival: Condvar,
}

impl Meeting {
    /// Returns once `quorum` different threads have come.
    fn attend(&self, quorum: usize) {
        let mut present = self.present.lock().unwrap();
        present.insert(thread::current().id());
        self.arrival.notify_all();
        let waited = self.arrival.wait_timeout_while(present, PATIENCE, |all| all.len() < quorum);
        assert!(!waited.unwrap().1.timed_out(), "fewer than {quorum} threads took part");
    }
}

fn launch(count: usize, threads: usize, history: &History) -> ParallelFor<'_, 1> {
    ParallelFor {
        counts: [count as u64],
        mode: RunMode::Checked,
        threads,
        distribution: None,
        history,
        vector: None,
    }
}

#[test]
fn a_few_slow_iterations_each_get_a_thread() {
    for threads in [2, 3, 7] {
        let history = History::new();
        for _ in 0..3 {
            let meeting = Meeting::default();
            let launch = launch(threads, threads, &history);
            let (count, ()) =
                run::<1, (f32, ()), (Sum<false>, ()), _>(launch, |_, (count, ()), _| {
                    thread::sleep(Duration::from_millis(2));
                    meeting.attend(threads);
                    *count += 1.0_f32;
                });
            assert_eq!(count, threads as f32);
        }
    }
}

#[test]
fn a_loop_that_was_cheap_is_shared_once_it_is_slow() {
    let (history, meeting) = (History::new(), Meeting::default());
    let quorum = thread::available_parallelism().map_or(1, usize::from).min(2);
    (0..100).for_each(|_| run::<1, (), (), _>(launch(16, 2, &history), |_, (), _| ()));
    run::<1, (), (), _>(launch(16, 2, &history), |[i], (), _| {
        if i < 2 { thread::sleep(Duration::from_millis(2)) } else { meeting.attend(quorum) }
    });
}

#[test]
fn idle_threads_take_the_work_behind_a_stuck_iteration() {
    let (history, meeting) = (History::new(), Meeting::default());
    run::<1, (), (), _>(launch(100, 2, &history), |[i], (), _| {
        if i < 2 {
            meeting.attend(2);
        }
    });
}

#[test]
fn workers_outlive_their_panics_and_the_lowest_wins_though_it_comes_last() {
    for _ in 0..3 {
        let (history, meeting) = (History::new(), Meeting::default());
        let payload = panic::catch_unwind(|| {
            run::<1, (), (), _>(launch(4, 4, &history), |[i], (), _| {
                meeting.attend(4);
                match i {
                    0 => return,
                    1 => thread::sleep(Duration::from_millis(5)),
                    _ => {}
                }
                panic::resume_unwind(Box::new(i));
            });
        });
        assert_eq!(payload.unwrap_err().downcast_ref(), Some(&1_u64));
    }
}
