//! Runs a loop's vector code, which is compiled at run time, beside its closure.
//!
//! `work` hands each piece of a launch to one of the two, as `contest` decides by their times.
//! `executable` holds the code, and calls it.

mod contest;
mod executable;
mod work;

pub use contest::Contest;
pub use executable::Executable;
pub(crate) use work::{ClosureWork, VectorWork};

use crate::level::CpuLevel;
use omp_vector::InstructionSet;
use std::fmt;
use std::ops::Range;

/// The widest instructions that this CPU has and the vector compiler can write.
pub fn instruction_set() -> Option<InstructionSet> {
    (CpuLevel::best() > CpuLevel::Baseline).then_some(InstructionSet::Avx2)
}

/// The vector code of one launch, which may not have been compiled yet.
pub trait VectorLoop: Sync {
    /// What the loop's earlier launches have shown.
    fn contest(&self) -> &Contest;

    /// Whether the code is ready and must run all iterations, as when the closure's bits may differ.
    fn is_required(&self) -> bool;

    /// How many iterations the code runs together, once it is ready.
    fn group(&self) -> Option<u64>;

    /// Makes the code ready, or else closes the contest.
    fn compile(&self);

    /// Tells that the contest has a new winner, and the vector code's speed relative to the closure.
    fn announce(&self, is_vector: bool, speedup: f32);

    /// Runs iterations with the code, which must be ready. The first one uses `first_lane` of each
    /// accumulator, and `lanes` gives the address of the accumulator with so many after it.
    ///
    /// Gives how far it got. It stops short of a group in which an iteration panics, if the closure
    /// can run that group from its start.
    ///
    /// # Safety
    /// The iterations must be of this launch, and no other thread may run them or use the lanes.
    unsafe fn run(
        &self,
        iterations: Range<u64>,
        first_lane: usize,
        lanes: &dyn Fn(usize) -> *mut u8,
    ) -> u64;
}

impl fmt::Debug for dyn VectorLoop + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VectorLoop").field("group", &self.group()).finish_non_exhaustive()
    }
}
