//! Workers with nothing to do use no CPU.

#![cfg(target_os = "linux")]

use omp::prelude::*;
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, thread};

#[parallel]
fn folder_of_a_worker() -> std::path::PathBuf {
    let folder = Mutex::new(None);
    #[parallel_for(num_threads(2), schedule(static))]
    for _ in 0..2 {
        if omp::thread_num() == 1 {
            *folder.lock().unwrap() = fs::canonicalize("/proc/thread-self").ok();
        }
    }
    folder.into_inner().unwrap().unwrap()
}

#[test]
fn a_worker_falls_asleep_and_is_not_woken() {
    let status = folder_of_a_worker().join("status");
    // A thread that slept through an interval has not been switched in it.
    let look = || {
        let status = fs::read_to_string(&status).unwrap();
        let lines = status.lines().filter(|it| it.starts_with("State") || it.contains("switches"));
        lines.collect::<String>()
    };
    let sleeps_through = |_| {
        let before = look();
        thread::sleep(Duration::from_millis(100));
        before.contains("sleeping") && look() == before
    };
    assert!((0..1000).any(sleeps_through));
}
