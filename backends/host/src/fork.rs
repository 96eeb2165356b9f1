//! What a fork means for the workers: none of them is in the child, which starts its own.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

static FORKS: AtomicU64 = AtomicU64::new(0);
static STARTING: AtomicU64 = AtomicU64::new(0);

/// How many forks have led to this process since the first call.
pub(crate) fn forks() -> u64 {
    #[cfg(unix)]
    watch_forks();
    FORKS.load(SeqCst)
}

/// A worker that has not got to its own code yet. It may hold a lock of std's that a child needs
/// in order to start threads or to exit, so a fork waits for it.
pub(crate) struct Starting(());

impl Starting {
    pub fn new() -> Self {
        STARTING.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for Starting {
    fn drop(&mut self) {
        STARTING.fetch_sub(1, SeqCst);
    }
}

#[cfg(unix)]
fn watch_forks() {
    use std::sync::atomic::AtomicBool;

    type Handler = Option<extern "C" fn()>;
    unsafe extern "C" {
        safe fn pthread_atfork(before: Handler, in_parent: Handler, in_child: Handler) -> i32;
    }
    extern "C" fn before() {
        while STARTING.load(SeqCst) > 0 {
            std::thread::yield_now();
        }
    }
    extern "C" fn in_child() {
        STARTING.store(0, SeqCst);
        FORKS.fetch_add(1, SeqCst);
    }
    // Threads that race here each add the handlers, since a child couldn't wait for a `Once`.
    static IS_WATCHING: AtomicBool = AtomicBool::new(false);
    if !IS_WATCHING.load(SeqCst) {
        pthread_atfork(Some(before), None, Some(in_child));
        IS_WATCHING.store(true, SeqCst);
    }
}
