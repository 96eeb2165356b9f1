//! Global counters that let host code skip the present tables: whether anything is on a device, and
//! whether any entry has changed.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

static ACTIVITIES: AtomicUsize = AtomicUsize::new(0);
static CHANGES: AtomicU64 = AtomicU64::new(0);

/// Keeps [`is_idle`] false while it lives. Each present array and each unreported `nowait` loop
/// holds one.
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

/// Whether no array is present and no `nowait` loop is pending. A relaxed load suffices: whatever
/// handed an array to this thread also ordered the array's mapping before this load.
#[inline(always)]
pub(crate) fn is_idle() -> bool {
    ACTIVITIES.load(Relaxed) == 0
}

/// Invalidates all threads' shortcuts. The caller holds the lock of the entry or table that
/// changes.
pub(super) fn note_change() {
    CHANGES.fetch_add(1, Release);
}

#[inline]
pub(super) fn changes() -> u64 {
    CHANGES.load(Acquire)
}
