//! A process that is forked from one which has loaded a driver.
//!
//! The driver's threads are not in the child, and its devices belong to the parent. So the child has
//! no devices, and runs its loops on the host.

use omp_backend::{Allocation, Bytes, Error, Image, Launch, Pointer, Program, Queue, Result};
use omp_ir::Kernel;
use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::{Duration, Instant};

/// A thread that holds a lock may itself be waiting for the one that forks.
const PATIENCE: Duration = Duration::from_secs(10);

static USES_DRIVERS: AtomicBool = AtomicBool::new(false);
static IS_SEVERED: AtomicBool = AtomicBool::new(false);
/// The threads that have a [`NoFork`], and those that are about to fork.
static BUSY: AtomicUsize = AtomicUsize::new(0);
static FORKING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Whether the drivers that this process has loaded are those of one that it was forked from.
#[inline]
pub(crate) fn is_severed() -> bool {
    IS_SEVERED.load(Relaxed)
}

/// Comes before anything that may load a driver.
pub(super) fn note_drivers() {
    let _no_fork = NoFork::new();
    USES_DRIVERS.store(true, SeqCst);
}

/// Has other threads' forks wait, since a child could never take a lock that this thread holds.
pub(crate) struct NoFork(PhantomData<*const ()>);

impl NoFork {
    pub(crate) fn new() -> Self {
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

/// What stands in the child for each of the parent's queues.
pub(crate) struct Severed;

fn unreachable_device<T>() -> Result<T> {
    Err(Error::Unavailable(
        "this process was forked from the one that opened the device, so it can't reach the data \
         there; bring that to the host before the fork, as with `update_host`"
            .into(),
    ))
}

impl Queue for Severed {
    fn allocate(&self, _: u64) -> Result<Allocation> {
        unreachable_device()
    }

    unsafe fn free(&self, _: Allocation) {}

    /// Nothing here can read the device's copy, so it needs no update.
    unsafe fn upload(&self, _: Pointer, _: &Bytes) -> Result<()> {
        Ok(())
    }

    unsafe fn download(&self, _: &mut Bytes, _: Pointer) -> Result<()> {
        unreachable_device()
    }

    unsafe fn fill(&self, _: Pointer, _: u64, _: u8) -> Result<()> {
        unreachable_device()
    }

    unsafe fn copy(&self, _: Pointer, _: Pointer, _: u64) -> Result<()> {
        unreachable_device()
    }

    fn compile(&self, _: &Kernel) -> Result<Image> {
        unreachable_device()
    }

    unsafe fn load(&self, _: &Kernel, _: &Image) -> Result<Program> {
        unreachable_device()
    }

    unsafe fn launch(&self, _: Launch<'_>) -> Result<()> {
        unreachable_device()
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}
