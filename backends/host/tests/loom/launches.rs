//! Launches, in every order of their threads' steps with up to a few preemptions.
//! `LOOM_MAX_PREEMPTIONS` sets how many.
//!
//! Loom reports a deadlock, and any access to a cell that is not ordered after the last. So a lost
//! wake-up shows, as does an iteration that runs twice, too early, or after its launch has
//! returned.

use crate::job::TeamJob;
use crate::schedule::{Schedule, Work};
use crate::team::Team;
use crate::{Distribution, History, sync};
use loom::cell::Cell;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

struct CountingWork<F> {
    iteration: F,
    /// The number of iterations that each result slot has had.
    slots: Vec<Cell<u64>>,
}

// SAFETY: loom runs all its threads on one system thread, and checks each use of a cell.
unsafe impl<F> Sync for CountingWork<F> {}

impl<F: Fn(u64)> Work for CountingWork<F> {
    fn reserve(&mut self, partials: usize) {
        self.slots = (0..=partials).map(|_| Cell::new(0)).collect();
    }

    unsafe fn run(&self, iterations: Range<u64>, slot: usize) {
        for number in iterations {
            (self.iteration)(number);
            self.slots[slot].set(self.slots[slot].get() + 1);
        }
    }
}

struct Model {
    team: Team,
    members: usize,
}

impl Model {
    fn check(members: usize, preemptions: usize, launches: fn(&Self)) {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound.get_or_insert(preemptions);
        let orders = Arc::new(AtomicU64::new(0));
        let counter = Arc::clone(&orders);
        builder.check(move || {
            counter.fetch_add(1, Relaxed);
            let mut team = Team::new();
            assert_eq!(team.grow(members), members);
            let model = Self { team, members };
            launches(&model);
            loom::stop_exploring();
            let each_member = Some(Distribution::Static(None));
            model.launch(members as u64, each_member, |member| {
                (member > 0).then(sync::retire).unwrap_or(())
            });
        });
        println!("{orders:?} orders were tried");
    }

    fn launch(&self, iterations: u64, distribution: Option<Distribution>, iteration: impl Fn(u64)) {
        let (history, threads) = (&History::new(), self.members);
        let schedule =
            Schedule { iterations, block: None, is_steady: false, threads, distribution, history };
        let mut body = CountingWork { iteration, slots: Vec::new() };
        let job =
            TeamJob::new(&mut body, 0..iterations, &schedule, None, self.team.shares(threads));
        self.team.run(threads, &job);
        job.finish();
        assert_eq!(body.slots.iter().map(Cell::get).sum::<u64>(), iterations);
    }

    /// Each iteration reads what the launcher wrote, and the launcher what each iteration wrote.
    fn increment(&self, iterations: u64, distribution: Option<Distribution>) {
        let values: Vec<_> = (0..iterations).map(Cell::new).collect();
        self.launch(iterations, distribution, |number| {
            let value = &values[number as usize];
            value.set(value.get() + 1);
        });
        assert!(values.iter().map(Cell::get).eq(1..=iterations));
    }
}

#[test]
fn one_worker_steals_sleeps_and_is_woken_again() {
    Model::check(2, 2, |model| {
        model.increment(3, None);
        model.increment(2, None);
    });
}

#[test]
fn two_workers_take_each_iteration_once() {
    Model::check(3, 1, |model| model.increment(3, None));
}

#[test]
fn a_static_schedule_waits_for_its_members() {
    Model::check(2, 3, |model| model.increment(3, Some(Distribution::Static(Some(1)))));
}

#[test]
fn a_dynamic_schedule_deals_each_chunk_once() {
    Model::check(2, 3, |model| model.increment(3, Some(Distribution::Dynamic(1))));
}

#[test]
fn the_lowest_panic_wins() {
    Model::check(2, 2, |model| {
        let first = Cell::new(false);
        let iteration = |number| match number {
            0 => first.set(true),
            _ => panic::resume_unwind(Box::new(number)),
        };
        let payload = panic::catch_unwind(AssertUnwindSafe(|| model.launch(4, None, iteration)));
        assert_eq!((payload.unwrap_err().downcast_ref(), first.get()), (Some(&1u64), true));
    });
}
