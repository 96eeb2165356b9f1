//! The `nowait` loops whose panics and prints the host has yet to read.

use super::reports::ReportBuffers;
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

/// A `nowait` launch waits after all once its thread has this many unread reports on the device, or
/// this many bytes of them.
pub(super) const MAX_LOOPS: usize = 256;
const MAX_BYTES: usize = 16 << 20;

thread_local! {
    /// Identifies the thread. A `Weak` of it shows whether the thread has ended.
    static THREAD: Arc<()> = Arc::new(());
}

/// The unreported `nowait` loops of one device, oldest first.
#[derive(Default)]
pub(crate) struct PendingLoops(Mutex<Vec<PendingLoop>>);

struct PendingLoop {
    thread: Weak<()>,
    site: &'static Site,
    lowered: &'static Lowered,
    buffers: ReportBuffers,
    /// The host addresses of the array ranges that the loop writes.
    written: Vec<Range<usize>>,
    _activity: Activity,
}

/// Which other threads' loops a wait reports, besides the caller's own. A loop's panic belongs to
/// the thread that launched it, unless another thread is about to use its results.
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
        own().count() >= MAX_LOOPS || own().map(|it| it.buffers.bytes()).sum::<usize>() >= MAX_BYTES
    }

    pub(crate) fn add(
        &self,
        site: &'static Site,
        lowered: &'static Lowered,
        buffers: ReportBuffers,
        written: Vec<Range<usize>>,
    ) {
        let (thread, _activity) = (this_thread(), Activity::begin());
        self.0.lock().push(PendingLoop { thread, site, lowered, buffers, written, _activity });
    }

    fn has_own_prints(&self) -> bool {
        let prints = |it: &PendingLoop| it.lowered.uses(&BufferRole::Prints);
        self.0.lock().iter().any(|it| prints(it) && it.thread.ptr_eq(&this_thread()))
    }

    /// Reassigns the loops that write to `addresses` to this thread, which is about to use their
    /// results.
    pub(crate) fn adopt_writers_of(&self, addresses: &Range<usize>) {
        for started in self.0.lock().iter_mut().filter(|it| it.writes(addresses)) {
            started.thread = this_thread();
        }
    }

    /// Forgets pending writes to `addresses`, which have been reused for a newly mapped array.
    pub(crate) fn forget_writes_to(&self, addresses: &Range<usize>) {
        for started in self.0.lock().iter_mut() {
            started.written.retain(|written| intersection(written, addresses).is_empty());
        }
    }

    /// Waits for the selected loops, prints their output, and raises the panic of the first that
    /// failed. Later loops are not reported, since the serial program would not have reached them.
    pub(crate) fn report(&self, device: &OpenDevice, awaited: &WaitFor) -> Result<()> {
        let chosen: Vec<_> = match &mut *self.0.lock() {
            loops if loops.is_empty() => return Ok(()),
            loops => {
                let thread = this_thread();
                loops.extract_if(.., |it| it.is_chosen(&thread, awaited)).collect()
            }
        };
        for PendingLoop { site, lowered, buffers, .. } in chosen {
            let reports = buffers.read().map_err(|it| it.interrupting(site, device.device))?;
            match lowered.outcome(&reports.status) {
                Outcome::Done => lowered.print(&reports.prints, None),
                Outcome::Failed(failure) => {
                    lowered.print(&reports.prints, Some(failure.iteration()));
                    failure.raise()
                }
                Outcome::Cut => unreachable!("a launch waits for a loop that may be cut"),
            }
        }
        Ok(())
    }
}

/// Prints the output of this thread's `nowait` loops on devices other than `next`, so that it comes
/// before the output of a loop that is about to run on `next`.
pub(crate) fn flush_prints(runtime: &Runtime, next: Device) -> Result<()> {
    let mut others = runtime.registry.open_devices().filter(|open| open.device != next);
    others.try_for_each(|open| match open.pending.has_own_prints() {
        true => open.report(&WaitFor::OwnLoops),
        false => Ok(()),
    })
}

impl PendingLoop {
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
