//! Bodies that panic.

use crate::*;
use omp_host::{Sum, num_threads};
use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// What `work` panics with.
pub fn payload<T>(work: impl FnOnce() -> T) -> Box<dyn Any + Send> {
    panic::catch_unwind(AssertUnwindSafe(work)).err().expect("it panics")
}

/// Panics without printing.
fn fail_at(position: u64) -> ! {
    panic::resume_unwind(Box::new(position))
}

#[test]
fn the_lowest_panic_wins_after_all_before_it_have_run() {
    let counts = [50, 100];
    for lowest in [0, 1, 63, 2499, 2500, 4999] {
        each_launch(counts, |launch| {
            let before = AtomicU64::new(0);
            let body = |at| match position(counts, at) {
                position if position < lowest => before.fetch_add(1, Relaxed) as f32,
                position if (position - lowest).is_multiple_of(7) => fail_at(position),
                _ => 0.0,
            };
            let plain = payload(|| for_each(launch, |at| _ = body(at)));
            let in_lanes = payload(|| reduce::<2, f32, Sum<false>>(launch, body));
            assert_eq!([plain.downcast_ref(), in_lanes.downcast_ref()], [Some(&lowest); 2]);
            assert_eq!((before.load(Relaxed), num_threads()), (2 * lowest, 1), "{launch:?}");
            assert_eq!(reduce::<2, u64, Sum<true>>(launch, |_| 1), 5000);
        });
    }
}

/// Dividing this many iterations must not overflow.
#[test]
fn the_longest_loop_stops_at_its_panic() {
    each_launch([u64::MAX], |launch| {
        let body = |[i]: [u64; 1]| if i < 5 { 0.0 } else { fail_at(i) };
        let plain = payload(|| for_each(launch, |at| _ = body(at)));
        let in_lanes = payload(|| reduce::<1, f32, Sum<false>>(launch, body));
        assert_eq!([plain.downcast_ref(), in_lanes.downcast_ref()], [Some(&5_u64); 2]);
    });
}

#[test]
fn a_panic_in_a_nested_loop_reaches_the_outer_caller() {
    each_launch([40], |launch| {
        let row = |[i]: [u64; 1]| {
            for_each(launch, |[j]| {
                if i >= 17 && j >= 3 {
                    fail_at(40 * i + j)
                }
            });
        };
        assert_eq!(payload(|| for_each(launch, row)).downcast_ref(), Some(&(40 * 17 + 3_u64)));
    });
}
