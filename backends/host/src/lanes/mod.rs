//! Float reductions in a form that rustc vectorizes.
//!
//! rustc may not reorder a float sum. So consecutive iterations update separate accumulators, the
//! lanes, which are folded in a fixed order at the end. The lane counts decide how a sum rounds, so
//! they are the same on every CPU.

mod inner;
mod outer;

pub use inner::InnerLanes;
pub(crate) use outer::{LaneUse, sweep_lanes};

/// The lanes of a marked loop: several of the widest vectors, to hide the latency of adding. It is
/// also too many for LLVM to unroll a body that stores, which would keep it from being vectorized.
pub const LANES: usize = 64;

/// The lanes of a loop inside a team.
pub const INNER_LANES: usize = 32;

/// Lanes that start a cache line, so that no vector of them straddles two, wherever the stack lies.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct AlignedLanes<T, const N: usize>(pub(crate) [T; N]);
