//! Runs a loop's vector code, which is compiled at run time, beside its closure.
//!
//! `pieces` hands each piece of a launch to one of the two, as `contest` and `trial` decide by their
//! times. `work` does that for a plain loop or a reduction, and `relay` within a block of
//! `crate::blocks`. `executable` holds the code, and calls it.

mod contest;
mod executable;
mod pieces;
mod relay;
mod trial;
mod work;

pub use contest::Contest;
pub use executable::Executable;
pub(crate) use relay::Relay;
use std::sync::RwLockWriteGuard;
pub(crate) use work::{ClosureWork, VectorWork};

use crate::level::CpuLevel;
use omp_vector::InstructionSet;
use std::fmt;
use std::ops::Range;

/// The widest instructions that this CPU has and the vector compiler can write.
pub fn instruction_set() -> Option<InstructionSet> {
    match CpuLevel::best() {
        CpuLevel::Baseline => None,
        #[cfg(target_arch = "x86_64")]
        CpuLevel::Avx2 => Some(InstructionSet::Avx2),
        #[cfg(target_arch = "x86_64")]
        CpuLevel::Avx512 => Some(InstructionSet::Avx512),
    }
}

/// The vector code of one launch, which may not have been compiled yet.
pub trait VectorLoop: Sync {
    /// What the loop's earlier launches have shown.
    fn contest(&self) -> &Contest;

    /// The same for a scan's first pass, which is often too simple to gain.
    fn first_pass_contest(&self) -> &Contest;

    /// Whether the code is ready, and the results are the same if one call runs several blocks.
    fn may_join_blocks(&self) -> bool;

    /// Whether the code is ready and must run all iterations, as when the closure's bits may differ.
    fn is_required(&self) -> bool;

    /// Held while the closure runs iterations that the code has stopped short of. If the code is
    /// required, the closure may borrow more than an iteration touches, so nothing else may run.
    fn lock_replays(&self) -> RwLockWriteGuard<'_, ()>;

    /// How many iterations the code runs together, once it is ready.
    fn group(&self) -> Option<u64>;

    /// Makes the code ready, or else closes the contest.
    fn compile(&self);

    /// Tells that the contest has a new winner, and the vector code's speed relative to the closure.
    fn announce(&self, is_vector: bool, speedup: f32);

    /// Runs iterations with the code, which must be ready.
    ///
    /// Gives how far it got. It stops short of a group in which an iteration panics, if the closure
    /// can run that group from its start.
    ///
    /// # Safety
    /// The iterations must be of this launch, and no other thread may run them, or use the call's
    /// totals or its copy of the reduced arrays.
    unsafe fn run(&self, iterations: Range<u64>, call: Call<'_>) -> u64;
}

/// What differs between the calls of one launch's code.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// Where the accumulators are.
    pub totals: Totals<'a>,
    /// Which private copy of the reduced arrays to update.
    pub copy: usize,
    /// Whether this is a scan's first pass.
    pub is_first_pass: bool,
}

/// A block's accumulators, as the closure has them. The functions find the accumulator that has so
/// many others after it.
#[derive(Clone, Copy)]
pub enum Totals<'a> {
    /// Spread over lanes. The number is the lane of the call's first iteration.
    Lanes(usize, &'a dyn Fn(usize) -> *mut u8),
    /// One of each, which the iterations update in order.
    Running(&'a dyn Fn(usize) -> *mut [u8]),
}

impl<'a> Call<'a> {
    /// For a loop with no scan and no reduced array.
    fn plain(totals: Totals<'a>) -> Self {
        Self { totals, copy: 0, is_first_pass: false }
    }
}

impl fmt::Debug for dyn VectorLoop + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VectorLoop").field("group", &self.group()).finish_non_exhaustive()
    }
}
