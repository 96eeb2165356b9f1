//! `nowait` and `depend`. Here the arrays that a loop touches are its dependences.

use super::kernels::seen;
use super::{N, counting};
use crate::case::catch;
use crate::data::{assert_copies, either};
use omp::prelude::*;
use omp_suite_macros::scenario;

#[target]
fn start_dividing(to: &mut [u32], from: &[u32]) {
    #[parallel_for(nowait)]
    for i in 0..to.len() {
        to[i] /= from[i];
    }
}

/// Runs `work` while a `nowait` loop that has faulted is unreported. The fault surfaces as a panic
/// at this thread's next wait, so the result is an error if `work` waits for the device.
///
/// The host runs every loop to its end at once, so there this only runs `work`.
pub fn behind_a_fault<R>(work: impl FnOnce() -> R) -> Result<R, String> {
    if omp::default_device().is_host() {
        return Ok(work());
    }
    let [mut quotients, zeros] = present([1, 0]);
    start_dividing(quotients.device_mut(), zeros.device());
    let result = catch(work).map_err(|panic| panic.to_string());
    assert_eq!(catch(taskwait).is_err(), result.is_ok(), "the fault must surface exactly once");
    result
}

/// Asserts that `work` neither waits for the device nor copies, and then waits for its loops.
#[track_caller]
fn without_waiting(work: impl FnOnce()) {
    behind_a_fault(|| assert_copies(0, 0, work)).expect("nothing here should wait or copy");
}

/// [`without_waiting`] for teams, except on lavapipe, where they may wait. Its older versions cut a
/// long kernel short, so the runtime must read the launch's status before it goes on.
#[track_caller]
fn teams_without_waiting(work: impl FnOnce()) {
    if omp::default_device().name().contains("llvmpipe") {
        assert_copies(0, 0, work);
        taskwait();
    } else {
        without_waiting(work);
    }
}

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
    assert_eq!(arrays.map(Mapped::into_vec), expected.map(|value| vec![value; N]));
}

#[target]
fn start_drawing(tickets: &mut [u32], next: &mut [u32]) {
    #[teams_distribute(nowait)]
    for ticket in tickets.iter_mut() {
        #[atomic]
        let drawn = {
            let old = next[0];
            next[0] += 1;
            old
        };
        *ticket = drawn;
    }
}

#[scenario]
fn taskwait_ends_teams_that_were_started() {
    let [mut tickets, mut next] = present([0, 0]);
    teams_without_waiting(|| {
        for part in tickets.device_mut().chunks_mut(N / 10) {
            start_drawing(part, next.device_mut());
        }
    });
    let mut tickets = tickets.into_vec();
    tickets.sort_unstable();
    assert_eq!((tickets, next.host()[0]), (counting(0), N as u32));
}

#[scenario]
fn taskwait_ends_a_loop_that_was_started() {
    let [mut a, b] = present([12, 3]);
    without_waiting(|| start_dividing(a.device_mut(), b.device()));
    assert_results([a], [4]);

    // A loop must wait to copy an absent array back. This also shows that a wait is noticed.
    let mut absent = vec![12; N];
    let waited = behind_a_fault(|| start_dividing(&mut vec![12; N], b.device())).is_err();
    assert_eq!(waited, either(true, false));
    start_dividing(&mut absent, b.device());
    taskwait();
    assert_eq!(absent, [4; N]);
}

#[scenario]
fn a_loop_that_waits_follows_a_chain_that_did_not() {
    let [mut a, mut b, c] = present([12, 100, 3]);
    let start_chain = |a: &mut Mapped<u32>, b: &mut Mapped<u32>| {
        start_dividing(a.device_mut(), c.device());
        start_dividing(b.device_mut(), a.device());
    };
    without_waiting(|| start_chain(&mut a, &mut b));
    a.fill(15);
    start_chain(&mut a, &mut b);
    assert_eq!(seen(b.device()), [100 / 4 / 5; N]);
}

#[scenario]
fn a_read_follows_a_write() {
    let [mut a, mut b, c] = present([1, 2, 3]);
    teams_without_waiting(|| {
        start(a.device_mut(), 10, c.device());
        start(b.device_mut(), 100, a.device());
    });
    assert_results([a, b], [13, 213]);
}

#[scenario]
fn a_write_follows_a_read() {
    let [mut a, mut b] = present([1, 2]);
    teams_without_waiting(|| {
        start(b.device_mut(), 10, a.device());
        start(a.device_mut(), 100, b.device());
    });
    assert_results([a, b], [121, 21]);
}

#[scenario]
fn a_write_follows_a_write() {
    let [mut a, b, c] = present([1, 2, 3]);
    teams_without_waiting(|| {
        start(a.device_mut(), 10, b.device());
        start(a.device_mut(), 10, c.device());
    });
    assert_results([a], [123]);
}

#[scenario]
fn a_loop_follows_the_writers_of_all_its_arrays() {
    let [mut a, mut b, c, mut d, mut e] = present([1, 2, 3, 4, 5]);
    teams_without_waiting(|| {
        start(a.device_mut(), 10, c.device());
        start(b.device_mut(), 10, c.device());
        start(a.device_mut(), 100, b.device());
        start(d.device_mut(), 10_000, a.device());
        start(e.device_mut(), 10_000, a.device());
    });
    assert_results([d, e], [41_323, 51_323]);
}

#[scenario]
fn overlapping_sections_are_ordered() {
    let [mut a, mut b, c] = present([1, 2, 3]);
    teams_without_waiting(|| {
        start(&mut a.device_mut()[..2], 10, c.device());
        start(&mut b.device_mut()[..2], 100, &a.device()[1..3]);
    });
    assert_eq!(b.host()[..3], [213, 201, 2]);
}
