//! `nowait` and `depend`. Here the arrays that a loop touches are its dependences.

use super::{BYTES, N, counting};
use crate::case::catch;
use crate::data::assert_copies;
use omp::prelude::*;
use omp_suite_macros::scenario;

/// Starts `to = to * scale + from`, whose result shows the order of two such loops.
#[target]
fn start(to: &mut [u32], scale: u32, from: &[u32]) {
    #[teams_distribute(nowait)]
    for i in 0..to.len() {
        to[i] = to[i] * scale + from[i];
    }
}

fn present<const ARRAYS: usize>(values: [u32; ARRAYS]) -> [Mapped<u32>; ARRAYS] {
    values.map(|value| Mapped::to(vec![value; N]))
}

#[track_caller]
fn assert_results<const ARRAYS: usize>(arrays: [Mapped<u32>; ARRAYS], expected: [u32; ARRAYS]) {
    taskwait();
    assert_eq!(arrays.map(Mapped::into_vec), expected.map(|value| vec![value; N]));
}

#[scenario]
fn taskwait_ends_teams_that_were_started() {
    let [mut a, mut b, c] = present([1, 2, 3]);
    assert_copies(0, 0, || {
        start(a.device_mut(), 10, c.device());
        start(b.device_mut(), 100, c.device());
        taskwait();
    });
    assert_results([a, b], [13, 203]);
}

/// A loop that waited would panic at once, as the host's does.
#[scenario]
fn nowait_leaves_a_fault_to_taskwait() {
    let [mut values] = present([0]);
    let started = catch(|| {
        #[parallel_for(nowait)]
        for value in values.iter_mut() {
            *value = 1 / *value;
        }
    });
    assert_eq!(started.is_err(), omp::default_device().is_host());
    assert_eq!(catch(taskwait).is_err(), started.is_ok());
}

#[scenario]
fn a_read_follows_a_write() {
    let [mut a, mut b, c] = present([1, 2, 3]);
    start(a.device_mut(), 10, c.device());
    start(b.device_mut(), 100, a.device());
    assert_results([a, b], [13, 213]);
}

#[scenario]
fn a_write_follows_a_read() {
    let [mut a, mut b, c] = present([1, 2, 3]);
    start(b.device_mut(), 10, a.device());
    start(a.device_mut(), 10, c.device());
    assert_results([a, b], [13, 21]);
}

#[scenario]
fn a_write_follows_a_write() {
    let [mut a, b, c] = present([1, 2, 3]);
    start(a.device_mut(), 10, b.device());
    start(a.device_mut(), 10, c.device());
    assert_results([a], [123]);
}

#[scenario]
fn two_loops_read_one_array() {
    let [mut a, mut b, c] = present([1, 2, 3]);
    start(a.device_mut(), 10, c.device());
    start(b.device_mut(), 10, c.device());
    assert_results([a, b, c], [13, 23, 3]);
}

#[scenario]
fn a_loop_follows_the_writers_of_all_its_arrays() {
    let [mut a, mut b, c] = present([1, 2, 3]);
    start(a.device_mut(), 10, c.device());
    start(b.device_mut(), 10, c.device());
    start(a.device_mut(), 100, b.device());
    assert_results([a], [1323]);
}

#[scenario]
fn overlapping_sections_are_ordered() {
    let [mut a, b, c] = present([1, 2, 3]);
    start(&mut a.device_mut()[..2], 10, b.device());
    start(&mut a.device_mut()[1..3], 10, c.device());
    assert_eq!(a.host()[..4], [12, 123, 13, 1]);
}

#[scenario]
fn disjoint_sections_leave_each_other_alone() {
    let [mut a, b, c] = present([1, 2, 3]);
    start(&mut a.device_mut()[..2], 10, b.device());
    start(&mut a.device_mut()[2..4], 10, c.device());
    assert_eq!(a.host()[..5], [12, 12, 13, 13, 1]);
}

#[scenario]
fn serial_blocks_are_ordered() {
    let mut digits = Mapped::to(vec![0u32]);
    for digit in 1..=5 {
        #[serial(nowait)]
        {
            digits[0] = digits[0] * 10 + digit;
        }
    }
    assert_eq!(digits.host(), [12345]);
}

#[scenario]
fn a_loop_follows_entering() {
    let (mut a, b) = (Mapped::to(vec![5; N]), Mapped::to(counting(0)));
    assert_copies(0, 0, || start(a.device_mut(), 1, b.device()));
    taskwait();
    assert_eq!(a.host(), counting(5));
}

#[scenario]
fn leaving_follows_a_loop() {
    let [mut a, b] = present([1, 2]);
    start(a.device_mut(), 10, b.device());
    drop(b);
    let _in_its_place = present([9]);
    assert_eq!(a.into_vec(), [12; N]);
}

#[scenario]
fn updates_take_their_place_among_loops() {
    let [mut a, mut b] = present([1, 2]);
    assert_copies(BYTES, BYTES, || {
        start(a.device_mut(), 10, b.device());
        b.device_mut().fill(3);
        omp::update_device_nowait(b.device());
        start(a.device_mut(), 10, b.device());
        omp::update_host_during(a.device_mut(), || b.device_mut().fill(4));
    });
    assert_eq!(*a, [123; N]);
}
