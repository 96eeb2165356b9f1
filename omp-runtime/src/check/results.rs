//! Detects results that a loop left in a present array and that nothing ever read.
//!
//! Many arrays are rightly never copied back: scratch space, the spare of a swapped pair, a
//! generator's state. So results count as dropped only if the latest were not used, and either no
//! results in this array were ever used, or the host has received no results from any array since.

use super::{Mapping, Mistake};
use crate::launch::Site;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// How many times the host has received results computed from present data.
static DELIVERIES: AtomicU64 = AtomicU64::new(0);

pub(crate) fn note_delivery() {
    DELIVERIES.fetch_add(1, Relaxed);
}

/// A loop, and its name for the array that it writes.
#[derive(Clone, Copy)]
pub(crate) struct Writer {
    pub(crate) site: &'static Site,
    pub(crate) name: &'static str,
}

/// Tracks whether the results in one present array get used.
#[derive(Default)]
pub(super) struct ResultUse {
    /// The loop that is running, unless it also reads the array.
    expected: Option<Writer>,
    /// The loop whose results have not been used yet, and the value of `DELIVERIES` when it wrote
    /// them.
    unused: Option<(Writer, u64)>,
    were_ever_used: bool,
}

impl ResultUse {
    pub(super) fn expect(&mut self, writer: Option<Writer>) {
        self.expected = writer;
    }

    pub(super) fn note_new(&mut self) {
        self.unused = self.expected.map(|writer| (writer, DELIVERIES.load(Relaxed)));
    }

    pub(super) fn note_use(&mut self) {
        self.were_ever_used |= self.unused.take().is_some();
    }

    pub(super) fn dropped(self, mapping: Mapping, is_overwritten: bool) -> Option<Mistake> {
        let (writer, deliveries) = self.unused?;
        let is_dropped = !self.were_ever_used || deliveries == DELIVERIES.load(Relaxed);
        let overwritten_at = is_overwritten.then(|| crate::observe::cause().place);
        is_dropped.then_some(Mistake::Dropped { writer, mapping, overwritten_at })
    }
}
