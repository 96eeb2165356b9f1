//! What a fork means for the library's threads, locks and drivers.
//!
//! No other thread is in the child, so none may hold a lock at the fork. A driver's devices belong
//! to the parent, so a child of a process that has loaded one runs its loops on the host.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::thread;
use std::time::{Duration, Instant};

/// A thread that holds a lock may itself be waiting for the one that forks.
const PATIENCE: Duration = Duration::from_secs(10);

static USES_DRIVERS: AtomicBool = AtomicBool::new(false);
static IS_SEVERED: AtomicBool = AtomicBool::new(false);
static FORKS: AtomicU64 = AtomicU64::new(0);
/// The threads that have a [`NoFork`] or are [`Starting`], and those that are about to fork.
static BUSY: AtomicUsize = AtomicUsize::new(0);
static FORKING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Whether the drivers that this process has loaded are those of one that it was forked from.
#[inline]
pub fn is_severed() -> bool {
    IS_SEVERED.load(Relaxed)
}

/// A number that is another in a child than it was in its parent, once a thread has been [`Starting`].
#[inline]
pub fn forks() -> u64 {
    FORKS.load(SeqCst)
}

/// Comes before anything that may load a driver.
pub fn note_drivers() {
    let _no_fork = NoFork::new();
    USES_DRIVERS.store(true, SeqCst);
}

/// Has other threads' forks wait, since a child could never take a lock that this thread holds.
pub struct NoFork(PhantomData<*const ()>);

impl NoFork {
    /// Waits for the forks that are under way.
    #[expect(clippy::new_without_default, reason = "it waits, and is no mere value")]
    pub fn new() -> Self {
        #[cfg(unix)]
        watch_forks();
        if DEPTH.replace(DEPTH.get() + 1) == 0 {
            BUSY.fetch_add(1, SeqCst);
            while FORKING.load(SeqCst) > 0 {
                BUSY.fetch_sub(1, SeqCst);
                wait_until(|| FORKING.load(SeqCst) == 0);
                BUSY.fetch_add(1, SeqCst);
            }
        }
        Self(PhantomData)
    }
}

impl Drop for NoFork {
    fn drop(&mut self) {
        if DEPTH.replace(DEPTH.get() - 1) == 1 {
            BUSY.fetch_sub(1, SeqCst);
        }
    }
}

/// A thread that has not got to its own code yet. It may hold a lock of std's that a child needs in
/// order to start threads or to exit, so a fork waits for it.
pub struct Starting(());

impl Starting {
    /// Made by the thread that spawns, and dropped by the new one.
    pub fn soon() -> Self {
        let _no_fork = NoFork::new();
        BUSY.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for Starting {
    fn drop(&mut self) {
        BUSY.fetch_sub(1, SeqCst);
    }
}

/// [`OnceLock::get_or_init`], which a fork would leave under way in the child for ever.
#[inline]
pub fn get_or_init<T>(cell: &OnceLock<T>, new: impl FnOnce() -> T) -> &T {
    #[cold]
    fn initialize<T>(cell: &OnceLock<T>, new: impl FnOnce() -> T) -> &T {
        let _no_fork = NoFork::new();
        cell.get_or_init(new)
    }
    cell.get().unwrap_or_else(|| initialize(cell, new))
}

fn wait_until(is_ready: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_ready() && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_micros(50));
    }
}

#[cfg(unix)]
fn watch_forks() {
    type Handler = extern "C" fn();
    unsafe extern "C" {
        safe fn pthread_atfork(before: Handler, in_parent: Handler, in_child: Handler) -> i32;
    }
    fn own() -> usize {
        DEPTH.get().min(1)
    }
    extern "C" fn before() {
        FORKING.fetch_add(1, SeqCst);
        wait_until(|| BUSY.load(SeqCst) == own());
    }
    extern "C" fn in_parent() {
        FORKING.fetch_sub(1, SeqCst);
    }
    extern "C" fn in_child() {
        FORKS.fetch_add(1, SeqCst);
        FORKING.store(0, SeqCst);
        BUSY.store(own(), SeqCst);
        IS_SEVERED.store(USES_DRIVERS.load(SeqCst), SeqCst);
    }
    // A `Once` that is under way at a fork would never end in the child.
    static IS_WATCHING: AtomicBool = AtomicBool::new(false);
    if !IS_WATCHING.load(Relaxed) && !IS_WATCHING.swap(true, SeqCst) {
        pthread_atfork(before, in_parent, in_child);
    }
}
