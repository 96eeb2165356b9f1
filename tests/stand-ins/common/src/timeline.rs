//! Work that is put off until somebody waits for it.

use std::collections::VecDeque;

/// A stream of work. Doing each item as late as the driver's rules allow makes a missing wait show.
#[derive(Debug)]
pub struct Timeline<W> {
    pending: VecDeque<W>,
    taken: u64,
}

/// A place in a [`Timeline`]: what an event records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark(u64);

impl<W> Timeline<W> {
    /// An empty timeline.
    pub const fn new() -> Self {
        Self { pending: VecDeque::new(), taken: 0 }
    }

    /// Adds work at the end.
    pub fn push(&mut self, work: W) {
        self.pending.push_back(work);
    }

    /// The place behind all work so far.
    pub fn end(&self) -> Mark {
        Mark(self.taken + self.pending.len() as u64)
    }

    /// Removes the oldest work, if it comes before `mark`.
    pub fn take_before(&mut self, mark: Mark) -> Option<W> {
        let work = self.pending.pop_front_if(|_| self.taken < mark.0)?;
        self.taken += 1;
        Some(work)
    }
}

impl<W> Default for Timeline<W> {
    fn default() -> Self {
        Self::new()
    }
}
