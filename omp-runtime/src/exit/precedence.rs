//! Makes our exit handler run before those of the drivers.
//!
//! Exit handlers run newest first, and a driver registers many while it loads and first compiles.
//! Only the exiting thread's thread-local destructors run before them all, so the main thread gets
//! such a destructor. In case another thread exits, our handler is also registered repeatedly while
//! a driver may be registering its own.

use super::{DRIVER_ACCESSES, atexit, finish};
use omp_backend::fork::NoFork;
use omp_backend::fork::get_or_init;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{OnceLock, mpsc};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// The most registrations after long driver calls, and the most by the ticker thread.
const MOST_HANDLERS: usize = 1 << 12;
const MOST_TICKS: usize = 1 << 14;
/// A driver registers nearly all its handlers during this many first loads, opens and compiles.
const FIRST_STEPS: usize = 8;
/// The interval at which the ticker registers our handler during those first steps.
const TICK: Duration = Duration::from_micros(50);
/// How long after the start of such a step the ticker keeps watching for driver calls.
const AFTERMATH: Duration = Duration::from_millis(200);

/// Registers our handler again, up to `MOST_HANDLERS` times.
pub(super) fn add_handler() {
    static HANDLERS: AtomicUsize = AtomicUsize::new(0);
    if !cfg!(test) && HANDLERS.fetch_add(1, Relaxed) < MOST_HANDLERS {
        register();
    }
}

/// Calls `atexit` while forks wait: a child forked under libc's lock on the handlers could never
/// exit.
fn register() -> bool {
    let _no_fork = NoFork::new();
    atexit(finish) == 0
}

/// Wakes the ticker thread. Call it before a driver is loaded or opened, or compiles a kernel.
pub(crate) fn expect_handlers() {
    static STEPS: AtomicUsize = AtomicUsize::new(0);
    static TICKER: OnceLock<Option<Thread>> = OnceLock::new();
    if !cfg!(test) && STEPS.fetch_add(1, Relaxed) < FIRST_STEPS {
        // Without the thread, the handler is still added after each long call.
        get_or_init(&TICKER, start_ticker).iter().for_each(Thread::unpark);
    }
}

/// Starts the thread that keeps registering our handler. A thread holds a lock in std while it
/// starts and ends, and a fork at that moment would leave the child stuck. So this waits until the
/// thread is running, and the thread never ends.
fn start_ticker() -> Option<Thread> {
    let (started, start) = mpsc::channel();
    let tick = move || {
        _ = started.send(());
        let mut ticks = 0..MOST_TICKS;
        let mut add = || ticks.next().is_some() && register();
        loop {
            thread::park();
            let start = Instant::now();
            while DRIVER_ACCESSES.load(Relaxed) > 0 && add() || start.elapsed() < AFTERMATH {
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

    struct ExitHook;

    impl Drop for ExitHook {
        fn drop(&mut self) {
            // If another thread loaded us as a shared library, this destructor runs when that
            // thread ends, which is not the process's exit.
            let is_main = |task: std::path::PathBuf| task.ends_with(std::process::id().to_string());
            if OWNER.load(SeqCst) != 0 && std::fs::read_link("/proc/thread-self").is_ok_and(is_main)
            {
                finish();
            }
        }
    }

    thread_local! {
        static EXIT_HOOK: ExitHook = const { ExitHook };
    }

    extern "C" fn start() {
        EXIT_HOOK.with(|_| {});
    }

    // SAFETY: the loader calls `start` once, before `main`, and `start` only touches a
    // thread-local, which needs none of Rust's start-up code.
    #[used]
    #[unsafe(link_section = ".init_array")]
    static START: extern "C" fn() = start;
}
