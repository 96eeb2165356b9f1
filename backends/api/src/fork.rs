//! Keeps the library usable in the child of a `fork`.
//!
//! Only the forking thread exists in the child, so no other thread may hold a lock at the fork. A
//! driver's devices belong to the parent, so if the parent has loaded a driver, the child runs its
//! loops on the host.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::thread;
use std::time::{Duration, Instant};

/// The limit on each wait, since a lock's holder may itself be waiting for the forking thread.
const PATIENCE: Duration = Duration::from_secs(10);

static USES_DRIVERS: AtomicBool = AtomicBool::new(false);
static IS_SEVERED: AtomicBool = AtomicBool::new(false);
static FORKS: AtomicU64 = AtomicU64::new(0);
/// The number of threads that hold a [`NoFork`] or are [`Starting`].
static BUSY: AtomicUsize = AtomicUsize::new(0);
/// The number of threads that are about to fork.
static FORKING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// How many [`NoFork`] guards this thread holds.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Whether this process was forked after a driver was loaded, so that it can't use any device.
#[inline]
pub fn is_severed() -> bool {
    IS_SEVERED.load(Relaxed)
}

/// A counter that each fork increments in the child, so a change shows that other threads are gone.
/// Counting begins at the latest when the first [`Starting`] is made.
#[inline]
pub fn forks() -> u64 {
    FORKS.load(SeqCst)
}

/// Records that the process uses drivers. Call it before anything that may load one.
pub fn note_drivers() {
    let _no_fork = NoFork::new();
    USES_DRIVERS.store(true, SeqCst);
}

/// A guard that delays other threads' forks, since a child could never take a lock that this thread
/// held.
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

/// A guard that delays forks while a thread starts. Until the thread reaches its own code, it may
/// hold a lock in std that a child needs in order to start threads or to exit.
pub struct Starting(());

impl Starting {
    /// The spawning thread creates the guard, and the new thread drops it.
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

/// [`OnceLock::get_or_init`] under a [`NoFork`]. A child that was forked during the initialization
/// would wait for it for ever.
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

/// Registers the fork handlers, once.
#[cfg(unix)]
fn watch_forks() {
    type Handler = extern "C" fn();
    unsafe extern "C" {
        safe fn pthread_atfork(before: Handler, in_parent: Handler, in_child: Handler) -> i32;
    }
    /// The forking thread's own contribution to `BUSY`.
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
    // Not a `Once`, which would block the child for ever if it were running at a fork.
    static IS_WATCHING: AtomicBool = AtomicBool::new(false);
    if !IS_WATCHING.load(Relaxed) && !IS_WATCHING.swap(true, SeqCst) {
        pthread_atfork(before, in_parent, in_child);
    }
}
