//! Processes that are forked from one which has run loops.

use super::*;
use std::ffi::c_int;
use std::panic::{self, AssertUnwindSafe};
use std::{process, thread};

unsafe extern "C" {
    fn fork() -> c_int;
    safe fn waitpid(child: c_int, status: &mut c_int, options: c_int) -> c_int;
    safe fn alarm(seconds: u32) -> u32;
}

/// Runs `test` in a forked child, which must pass it and exit.
fn in_fork(test: impl FnOnce()) {
    // SAFETY: the child only runs `test` and exits, and glibc lets it allocate.
    let (child, mut status) = (unsafe { fork() }, 0);
    if child == 0 {
        alarm(60);
        process::exit(panic::catch_unwind(AssertUnwindSafe(test)).is_err().into());
    }
    assert_eq!((waitpid(child, &mut status, 0), status), (child, 0));
}

fn passes_everywhere() {
    for mut command in everywhere("") {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{command:?}: {}", tools::printed(&output));
    }
}

#[target]
fn dealt_sum(count: u32) -> u32 {
    let mut sum = 0;
    #[parallel_for(reduction(+: sum), schedule(static), thread_limit(8))]
    for i in 0..count {
        sum += i % 7;
    }
    sum
}

#[test]
fn a_child_runs_its_loops_on_the_host_while_the_parent_goes_on() {
    if tools::in_child().is_none() {
        return passes_everywhere();
    }
    let (device, (started, start)) = (omp::default_device(), std::sync::mpsc::channel());
    thread::spawn(move || while dealt_sum(70) == 210 && started.send(()).is_ok() {});
    start.recv().unwrap();
    for _ in 0..5 {
        assert_eq!(dealt_sum(700), 2100);
        in_fork(|| {
            assert!(omp::default_device().is_host());
            assert_eq!([dealt_sum(700), device.install(|| dealt_sum(7))], [2100, 21]);
            in_fork(|| assert_eq!(dealt_sum(700), 2100));
        });
    }
}

#[test]
fn a_child_never_reads_stale_data() {
    if tools::in_child().is_none() {
        return passes_everywhere();
    }
    let (mut fetched, mut left) = (Mapped::to(vec![8; 9]), Mapped::to(vec![8; 9]));
    divide(fetched.device_mut(), 2);
    divide(left.device_mut(), 2);
    assert_eq!(fetched[0], 4);
    let was_on_host = omp::default_device().is_host();
    in_fork(|| {
        divide(fetched.device_mut(), 2);
        assert_eq!(fetched[0], 2);
        if !was_on_host {
            assert_panics(&["forked", "before the fork"], || _ = sum(left.device()));
        }
    });
    assert_eq!([fetched[0], left[0]], [4, 4]);
}
