//! The end of the process, which waits for `nowait` loops and keeps other threads out of drivers.
//!
//! A driver's exit handlers destroy its state, and a thread that is still in the driver then crashes.

mod precedence;

pub(crate) use precedence::expect_handlers;

use crate::device::OpenDevice;
use crate::device::WaitFor;
use crate::device::severed::Severed;
use crate::runtime::Runtime;
use omp_backend::Queue;
use omp_backend::fork::is_severed;
use precedence::add_handler;
use std::cell::Cell;
use std::ffi::c_int;
use std::ops::Deref;
use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::time::{Duration, Instant};
use std::{process, thread};

/// That of a program whose `main` panics.
const PANIC_STATUS: c_int = 101;
/// Another thread's call that never returns must not keep the process alive.
const PATIENCE: Duration = Duration::from_secs(10);
/// A call that takes longer may have added exit handlers of the driver's.
const LONG_CALL: Duration = Duration::from_millis(1);
const POLL: Duration = Duration::from_micros(100);

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

/// The process that loaded the drivers, or 0. One that is forked from it can't use them.
static OWNER: AtomicU32 = AtomicU32::new(0);
static VISITS: AtomicUsize = AtomicUsize::new(0);
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_EXITING: Cell<bool> = const { Cell::new(false) };
}

/// Access to a driver, which an exit waits for.
pub(crate) struct Visit<'a, T: ?Sized> {
    driver: &'a T,
    start: Instant,
}

impl<'a> Visit<'a, dyn Queue> {
    pub(crate) fn new(queue: &'a (dyn Queue + 'static)) -> Self {
        Self::to(if is_severed() { &Severed } else { queue })
    }
}

impl<'a, T: ?Sized> Visit<'a, T> {
    /// Never returns if another thread is ending the process.
    pub(crate) fn to(driver: &'a T) -> Self {
        if OWNER.load(Relaxed) == 0 && OWNER.swap(process::id(), SeqCst) == 0 {
            add_handler();
        }
        VISITS.fetch_add(1, SeqCst);
        if IS_CLOSED.load(SeqCst) && !IS_EXITING.get() {
            VISITS.fetch_sub(1, SeqCst);
            loop {
                thread::sleep(Duration::MAX);
            }
        }
        Self { driver, start: Instant::now() }
    }
}

impl<T: ?Sized> Deref for Visit<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.driver
    }
}

impl<T: ?Sized> Drop for Visit<'_, T> {
    fn drop(&mut self) {
        if self.start.elapsed() > LONG_CALL && !IS_EXITING.get() {
            add_handler();
        }
        VISITS.fetch_sub(1, SeqCst);
    }
}

/// Has the exit print the profile. No device is open yet, so this handler runs after the others.
pub(crate) fn summarize_at_exit() {
    static PROFILED: OnceLock<u32> = OnceLock::new();

    extern "C" fn summarize() {
        if PROFILED.get() == Some(&process::id()) {
            crate::observe::summarize();
        }
    }
    PROFILED.get_or_init(|| {
        atexit(summarize);
        process::id()
    });
}

extern "C" fn finish() {
    if OWNER.load(SeqCst) != process::id() || IS_EXITING.replace(true) {
        return;
    }
    // The serial program would have printed and panicked long ago.
    let failed = has_panicked(&WaitFor::Orphans);
    // A thread that is still running could have caught its own panic.
    has_panicked(&WaitFor::AllLoops);
    if failed {
        crate::observe::summarize();
        _exit(PANIC_STATUS);
    }
    IS_CLOSED.store(true, SeqCst);
    let start = Instant::now();
    let wait_while = |is_busy: &dyn Fn() -> bool| {
        while is_busy() && start.elapsed() < PATIENCE {
            thread::sleep(POLL);
        }
    };
    wait_while(&|| VISITS.load(SeqCst) > 0);
    // A driver's own threads may still be compiling or running what was queued.
    if open_devices().next().is_some()
        && let Ok(drain) = thread::Builder::new().spawn(drain)
    {
        wait_while(&|| !drain.is_finished());
    }
}

fn drain() {
    IS_EXITING.set(true);
    open_devices().for_each(|open| _ = open.queue().wait());
}

fn open_devices() -> impl Iterator<Item = &'static OpenDevice> {
    Runtime::get().into_iter().flat_map(|runtime| runtime.registry.open_devices())
}

/// Reports loops. A device's failure doesn't count, since nobody will read the results.
fn has_panicked(awaited: &WaitFor) -> bool {
    let report = || open_devices().for_each(|open| _ = open.report(awaited));
    panic::catch_unwind(AssertUnwindSafe(report)).is_err()
}
