//! Keeps one runtime's spinning threads out of another's timing.

use std::time::{Duration, Instant};
use std::{fs, thread};

/// Longer than any of the runtimes spins.
const LONGEST_SPIN: Duration = Duration::from_millis(250);

/// Returns once every other thread of the process sleeps.
pub(crate) fn await_idle_threads() {
    let start = Instant::now();
    while running_threads().is_none_or(|running| running > 1) && start.elapsed() < LONGEST_SPIN {
        thread::sleep(Duration::from_micros(500));
    }
}

/// Counts this thread too. Only Linux tells.
fn running_threads() -> Option<usize> {
    let threads = fs::read_dir("/proc/self/task").ok()?.flatten();
    let states = threads.filter_map(|thread| fs::read_to_string(thread.path().join("stat")).ok());
    Some(states.filter(|state| state.contains(") R ")).count())
}
