//! The exit handler, which waits for `nowait` loops and keeps other threads out of the drivers.
//!
//! A driver's exit handlers destroy its state, and a thread that is still in the driver then
//! crashes.

mod precedence;

pub(crate) use precedence::expect_handlers;

use crate::device::OpenDevice;
use crate::device::WaitFor;
use crate::device::severed::SeveredQueue;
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

/// The exit status of a Rust program whose `main` panics.
const PANIC_STATUS: c_int = 101;
/// The limit on waiting at exit, so that a driver call that hangs can't keep the process alive.
const PATIENCE: Duration = Duration::from_secs(10);
/// A driver call that takes longer than this may have registered exit handlers of its own.
const LONG_CALL: Duration = Duration::from_millis(1);
const POLL: Duration = Duration::from_micros(100);

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

/// The id of the process that loaded the drivers, or 0. A forked child can't use them.
static OWNER: AtomicU32 = AtomicU32::new(0);
/// The number of live [`DriverAccess`] guards.
static DRIVER_ACCESSES: AtomicUsize = AtomicUsize::new(0);
/// Set at exit, after which only the exiting threads may enter a driver.
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_EXITING: Cell<bool> = const { Cell::new(false) };
}

/// A guard through which a driver is called. The exit handler waits until none is live.
pub(crate) struct DriverAccess<'a, T: ?Sized> {
    driver: &'a T,
    start: Instant,
}

impl<'a> DriverAccess<'a, dyn Queue> {
    pub(crate) fn new(queue: &'a (dyn Queue + 'static)) -> Self {
        Self::to(if is_severed() { &SeveredQueue } else { queue })
    }
}

impl<'a, T: ?Sized> DriverAccess<'a, T> {
    /// Never returns if another thread is ending the process.
    pub(crate) fn to(driver: &'a T) -> Self {
        if OWNER.load(Relaxed) == 0 && OWNER.swap(process::id(), SeqCst) == 0 {
            add_handler();
        }
        DRIVER_ACCESSES.fetch_add(1, SeqCst);
        if IS_CLOSED.load(SeqCst) && !IS_EXITING.get() {
            DRIVER_ACCESSES.fetch_sub(1, SeqCst);
            loop {
                thread::sleep(Duration::MAX);
            }
        }
        Self { driver, start: Instant::now() }
    }
}

impl<T: ?Sized> Deref for DriverAccess<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.driver
    }
}

impl<T: ?Sized> Drop for DriverAccess<'_, T> {
    fn drop(&mut self) {
        if self.start.elapsed() > LONG_CALL && !IS_EXITING.get() {
            add_handler();
        }
        DRIVER_ACCESSES.fetch_sub(1, SeqCst);
    }
}

/// Registers an exit handler that prints the profile. It is registered before any device is opened,
/// so it runs after our other handlers.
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

/// The exit handler. It is registered many times, and acts only on its first call.
extern "C" fn finish() {
    if OWNER.load(SeqCst) != process::id() || IS_EXITING.replace(true) {
        return;
    }
    // Report the loops of threads that have ended. In the serial program their panics would have
    // ended the process, so they decide the exit status.
    let failed = has_panicked(&WaitFor::Orphans);
    // Report the loops of running threads too. Those could still have caught their panics, so the
    // exit status is unaffected.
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
    wait_while(&|| DRIVER_ACCESSES.load(SeqCst) > 0);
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

/// Reports pending loops, and returns whether one panicked. A device's failure is ignored, since
/// nothing will read the results.
fn has_panicked(awaited: &WaitFor) -> bool {
    let report = || open_devices().for_each(|open| _ = open.report(awaited));
    panic::catch_unwind(AssertUnwindSafe(report)).is_err()
}
