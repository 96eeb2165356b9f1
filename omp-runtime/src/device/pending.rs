//! The `nowait` loops whose panics and prints the host has yet to read.

use super::scratch::Scratch;
use crate::data::Activity;
use crate::device::{Device, OpenDevice};
use crate::error::Result;
use crate::launch::Site;
use crate::range_set::intersection;
use crate::runtime::Runtime;
use omp_backend::Mutex;
use omp_lower::{BufferRole, Lowered, Outcome};
use std::ops::Range;
use std::sync::{Arc, Weak};

/// A launch waits rather than have a device hold more than this many reports, or bytes of them.
const MAX_LOOPS: usize = 256;
const MAX_BYTES: usize = 16 << 20;

thread_local! {
    /// Lives as long as its thread.
    static THREAD: Arc<()> = Arc::new(());
}

/// Those of one device, oldest first.
#[derive(Default)]
pub(crate) struct PendingLoops(Mutex<Vec<Started>>);

struct Started {
    thread: Weak<()>,
    site: &'static Site,
    lowered: &'static Lowered,
    scratch: Scratch,
    /// The host addresses of what it writes.
    written: Vec<Range<usize>>,
    _activity: Activity,
}

/// Whose reports a wait reads, besides those of its own thread. Another thread's panic stays that
/// thread's, unless its results are about to be used.
#[derive(Clone)]
pub(crate) enum WaitFor {
    OwnLoops,
    /// The loops that write to these addresses.
    WritersOf(Range<usize>),
    /// The loops of threads that have ended.
    Orphans,
    AllLoops,
}

fn this_thread() -> Weak<()> {
    THREAD.try_with(Arc::downgrade).unwrap_or_default()
}

impl PendingLoops {
    pub(crate) fn is_full(&self) -> bool {
        let (loops, thread) = (self.0.lock(), this_thread());
        let own = || loops.iter().filter(|it| it.is_chosen(&thread, &WaitFor::Orphans));
        own().count() >= MAX_LOOPS || own().map(|it| it.scratch.bytes()).sum::<usize>() >= MAX_BYTES
    }

    pub(crate) fn add(
        &self,
        site: &'static Site,
        lowered: &'static Lowered,
        scratch: Scratch,
        written: Vec<Range<usize>>,
    ) {
        let (thread, _activity) = (this_thread(), Activity::begin());
        self.0.lock().push(Started { thread, site, lowered, scratch, written, _activity });
    }

    fn has_own_prints(&self) -> bool {
        let prints = |it: &Started| it.lowered.uses(&BufferRole::Prints);
        self.0.lock().iter().any(|it| prints(it) && it.thread.ptr_eq(&this_thread()))
    }

    /// Makes the loops that write to `addresses` this thread's, since it goes on with their results.
    pub(crate) fn adopt_writers_of(&self, addresses: &Range<usize>) {
        for started in self.0.lock().iter_mut().filter(|it| it.writes(addresses)) {
            started.thread = this_thread();
        }
    }

    /// Notes that `addresses` have become another array's, which no earlier loop has written.
    pub(crate) fn forget_writes_to(&self, addresses: &Range<usize>) {
        for started in self.0.lock().iter_mut() {
            started.written.retain(|written| intersection(written, addresses).is_empty());
        }
    }

    /// Waits for loops, prints what they printed, and panics as the first that failed did. The
    /// serial program would not have reached the ones after that, so they have nothing to say.
    pub(crate) fn report(&self, device: &OpenDevice, awaited: &WaitFor) -> Result<()> {
        let chosen: Vec<_> = match &mut *self.0.lock() {
            loops if loops.is_empty() => return Ok(()),
            loops => {
                let thread = this_thread();
                loops.extract_if(.., |it| it.is_chosen(&thread, awaited)).collect()
            }
        };
        for Started { site, lowered, scratch, .. } in chosen {
            let reports = scratch.read().map_err(|it| it.interrupting(site, device.device))?;
            match lowered.outcome(reports.status()) {
                Outcome::Done => lowered.print(reports.prints(), None),
                Outcome::Failed(failure) => {
                    lowered.print(reports.prints(), Some(failure.iteration()));
                    failure.raise()
                }
                Outcome::Cut => unreachable!("a launch waits for a loop that may be cut"),
            }
        }
        Ok(())
    }
}

/// Has this thread's `nowait` loops print, before a loop that runs elsewhere than they do.
pub(crate) fn flush_prints(runtime: &Runtime, next: Device) -> Result<()> {
    let mut others = runtime.registry.open_devices().filter(|open| open.device != next);
    others.try_for_each(|open| match open.pending.has_own_prints() {
        true => open.report(&WaitFor::OwnLoops),
        false => Ok(()),
    })
}

impl Started {
    fn is_chosen(&self, thread: &Weak<()>, awaited: &WaitFor) -> bool {
        self.thread.ptr_eq(thread)
            || match awaited {
                WaitFor::OwnLoops => false,
                WaitFor::WritersOf(read) => self.writes(read),
                WaitFor::Orphans => self.thread.strong_count() == 0,
                WaitFor::AllLoops => true,
            }
    }

    fn writes(&self, addresses: &Range<usize>) -> bool {
        self.written.iter().any(|written| !intersection(written, addresses).is_empty())
    }
}
