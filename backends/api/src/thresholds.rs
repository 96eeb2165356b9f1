//! The sizes and costs at which a launch changes its ways, and how tests lower them.
//!
//! Without the feature `lowered-thresholds`, all of this compiles to nothing. Cargo gives a feature
//! to every package of a build, so even with it only a process that calls `lower` is changed.

/// A way that a small loop doesn't usually take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Crossing {
    /// A loop was offered to other threads for its cost alone.
    Shared,
    /// A thread other than the launcher ran iterations.
    Helped,
    /// A cheap loop's reduction had several blocks.
    ReducedBlocks,
    /// A reduced array had several copies.
    Copies,
    /// A scan took two passes over several blocks.
    ScannedBlocks,
    /// It then went on to another round.
    Rounds,
    /// Stores bypassed the caches.
    Streamed,
    /// A device's teams were fewer than one for each team's worth of iterations.
    FewTeams,
    /// A copy between the host and a device was made in several pieces.
    Pieces,
    /// Host code was given more of a device's results than it asked for.
    ReadAhead,
}

#[cfg(feature = "lowered-thresholds")]
pub use switch::{crossings, lower};

#[cfg(feature = "lowered-thresholds")]
mod switch {
    use super::Crossing;
    use std::collections::BTreeMap;
    use std::sync::Mutex;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    static IS_LOWERED: AtomicBool = AtomicBool::new(false);
    static COUNTS: Mutex<BTreeMap<Crossing, u64>> = Mutex::new(BTreeMap::new());

    /// Lowers all thresholds for the rest of the process. No loop may be running.
    pub fn lower() {
        IS_LOWERED.store(true, Relaxed);
    }

    /// What has happened since [`lower`], and how often.
    pub fn crossings() -> Vec<(Crossing, u64)> {
        COUNTS.lock().expect("counting doesn't panic").clone().into_iter().collect()
    }

    pub fn is_lowered() -> bool {
        IS_LOWERED.load(Relaxed)
    }

    pub fn count(crossing: Crossing) {
        *COUNTS.lock().expect("counting doesn't panic").entry(crossing).or_default() += 1;
    }
}

#[cfg(not(feature = "lowered-thresholds"))]
mod switch {
    #[inline(always)]
    pub fn is_lowered() -> bool {
        false
    }

    #[inline(always)]
    pub fn count(_: super::Crossing) {}
}

/// A number that decides how a launch is divided, and not what it computes.
#[derive(Clone, Copy, Debug)]
pub struct Threshold {
    /// What programs get.
    pub real: u64,
    /// One that a few dozen iterations cross.
    pub lowered: u64,
}

impl Threshold {
    /// The value for this process.
    #[inline(always)]
    pub fn get(self) -> u64 {
        if switch::is_lowered() { self.lowered } else { self.real }
    }

    /// The same, for a size in the host's memory.
    #[inline(always)]
    pub fn bytes(self) -> usize {
        self.get() as usize
    }
}

impl Crossing {
    /// Counts it for tests, if it has `happened`.
    #[inline(always)]
    pub fn note(self, happened: bool) {
        if switch::is_lowered() && happened {
            switch::count(self);
        }
    }
}
