//! Has our exit handler run before the drivers' own.
//!
//! Handlers run newest first, and a driver adds many while it loads and first compiles. Only the
//! destructors of the exiting thread's locals come before them all, so the main thread gets one. For
//! an exit on another thread, our handler is added again and again while drivers add theirs.

use super::{VISITS, atexit, finish};
use omp_backend::fork::NoFork;
use omp_backend::fork::get_or_init;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{OnceLock, mpsc};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// How often the handler may be added after long calls, and how often by the clock.
const MOST_HANDLERS: usize = 1 << 12;
const MOST_TICKS: usize = 1 << 14;
/// A driver has added nearly all of its own after this many of its loads and kernels.
const FIRST_STEPS: usize = 8;
/// How often the handler is added during those, and how long after one its work may go on.
const TICK: Duration = Duration::from_micros(50);
const AFTERMATH: Duration = Duration::from_millis(200);

/// Adds our handler, unless that has been done too often.
pub(super) fn add_handler() {
    static HANDLERS: AtomicUsize = AtomicUsize::new(0);
    if !cfg!(test) && HANDLERS.fetch_add(1, Relaxed) < MOST_HANDLERS {
        register();
    }
}

/// A child that was forked under the C library's lock on the handlers could never exit.
fn register() -> bool {
    let _no_fork = NoFork::new();
    atexit(finish) == 0
}

/// Comes before a driver is loaded or opened, or compiles a kernel.
pub(crate) fn expect_handlers() {
    static STEPS: AtomicUsize = AtomicUsize::new(0);
    static TICKER: OnceLock<Option<Thread>> = OnceLock::new();
    if !cfg!(test) && STEPS.fetch_add(1, Relaxed) < FIRST_STEPS {
        // Without the thread, the handler is still added after each long call.
        get_or_init(&TICKER, start_ticker).iter().for_each(Thread::unpark);
    }
}

/// A thread holds a lock of std's as it starts and ends, which a fork must not meet. So this waits
/// for its start, and it never ends.
fn start_ticker() -> Option<Thread> {
    let (started, start) = mpsc::channel();
    let tick = move || {
        _ = started.send(());
        let mut ticks = 0..MOST_TICKS;
        let mut add = || ticks.next().is_some() && register();
        loop {
            thread::park();
            let start = Instant::now();
            while VISITS.load(Relaxed) > 0 && add() || start.elapsed() < AFTERMATH {
                thread::sleep(TICK);
            }
        }
    };
    let ticker = thread::Builder::new().name("omp-exit".into()).spawn(tick).ok()?;
    start.recv().ok().map(|()| ticker.thread().clone())
}

#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
mod main_thread {
    use crate::exit::{OWNER, finish};
    use std::sync::atomic::Ordering::SeqCst;

    struct Watch;

    impl Drop for Watch {
        fn drop(&mut self) {
            // In a library that another thread has loaded, this is only that thread's end.
            let is_main = |task: std::path::PathBuf| task.ends_with(std::process::id().to_string());
            if OWNER.load(SeqCst) != 0 && std::fs::read_link("/proc/thread-self").is_ok_and(is_main)
            {
                finish();
            }
        }
    }

    thread_local! {
        static WATCH: Watch = const { Watch };
    }

    extern "C" fn start() {
        WATCH.with(|_| {});
    }

    // SAFETY: the loader calls it once, and it needs nothing of Rust's own start-up.
    #[used]
    #[unsafe(link_section = ".init_array")]
    static START: extern "C" fn() = start;
}
