//! The sizes and costs at which a launch changes strategy. Tests lower them, so that small loops
//! reach the code paths of large ones.
//!
//! Without the feature `lowered-thresholds`, all of this compiles to nothing. Cargo enables a
//! feature for every package of a build, so the feature alone changes nothing: a process must also
//! call `lower`.

/// A code path that only large loops usually take. Tests count each, to show that it was covered.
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
    /// A scan needed more than one round of blocks.
    Rounds,
    /// Stores bypassed the caches.
    Streamed,
    /// A kernel had too few teams to give each iteration a thread of its own.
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

    /// The code paths taken since [`lower`], each with its count.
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
    /// The value in ordinary programs.
    pub real: u64,
    /// The value in tests, which a few dozen iterations exceed.
    pub lowered: u64,
}

impl Threshold {
    /// The value for this process.
    #[inline(always)]
    pub fn get(self) -> u64 {
        if switch::is_lowered() { self.lowered } else { self.real }
    }

    /// The value for this process, as a size in host memory.
    #[inline(always)]
    pub fn bytes(self) -> usize {
        self.get() as usize
    }
}

impl Crossing {
    /// Counts this code path if it has `happened` and the thresholds are lowered.
    #[inline(always)]
    pub fn note(self, happened: bool) {
        if switch::is_lowered() && happened {
            switch::count(self);
        }
    }
}
