//! Whether devices hold anything that host code must take into account.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

static ACTIVITIES: AtomicUsize = AtomicUsize::new(0);
static CHANGES: AtomicU64 = AtomicU64::new(0);

/// Counts for as long as an array is present, or a `nowait` loop is unfinished.
pub(crate) struct Activity(());

impl Activity {
    pub(crate) fn begin() -> Self {
        ACTIVITIES.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Activity {
    fn drop(&mut self) {
        ACTIVITIES.fetch_sub(1, Relaxed);
    }
}

/// Relaxed suffices: whatever gave this thread an array also ordered its mapping before this load.
#[inline(always)]
pub(crate) fn is_idle() -> bool {
    ACTIVITIES.load(Relaxed) == 0
}

/// Ends all threads' shortcuts. The lock of what changes must be held.
pub(super) fn note_change() {
    CHANGES.fetch_add(1, Release);
}

#[inline]
pub(super) fn changes() -> u64 {
    CHANGES.load(Acquire)
}
