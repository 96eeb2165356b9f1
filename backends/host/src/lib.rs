//! The host-thread back end of omp-offload: runs a loop's body natively on a persistent team.
//!
//! ```
//! use omp_host::{History, ParallelFor, RunMode, Sum};
//!
//! static HISTORY: History = History::new();
//! let (mode, history) = (RunMode::Unchecked, &HISTORY);
//! let launch = ParallelFor { counts: [3, 4], mode, threads: 2, distribution: None, history, vector: None };
//! let (sum, ()) = omp_host::run::<2, (u64, ()), (Sum<true>, ()), _>(
//!     launch,
//!     #[inline(always)]
//!     move |[i, j], (sum, ()), _checked| *sum += i * j,
//! );
//! assert_eq!(sum, 18);
//! ```
//!
//! A loop passes through the modules in this order:
//!
//! | Module | Job |
//! |---|---|
//! | `blocks` | Cuts a scan or an array reduction into blocks, which `run` takes as iterations. |
//! | `run` | Wraps the body as a `Work`, which is compiled once for each CPU `level`. |
//! | `threads` | Runs any `Work` inline or on a team. It knows neither the body nor its types. |
//! | `body`, `lanes` | Run a range of iterations row by row, or spread over a reduction's lanes. |
//! | `vector` | Runs the code that is compiled at run time in place of the closure, where that is faster. |
//! | `streaming` | Stores large outputs past the caches. |
//! | `reduction` | Has the operators, and combines the threads' partial results. |
//!
//! `copy` uses the same threads for the host's side of a transfer to or from a device, and
//! `disjoint` to show that a scatter has no conflict.

mod blocks;
mod body;
mod copy;
mod disjoint;
mod lanes;
mod level;
mod reduction;
mod run;
mod streaming;
mod threads;
mod vector;

pub use blocks::{AccumulatorList, BlockLayout, abandon_first_pass, private_copies, run_in_blocks};
pub use body::{ClosureBody, EndOfIteration, IterationContext, LoopBody};
pub use copy::copy;
pub use disjoint::are_disjoint;
pub use lanes::{INNER_LANES, InnerLanes, LANES};
pub use level::avoid_avx512;
pub use reduction::Reducible;
pub use reduction::{All, Any, BitAnd, BitOr, BitXor, Max, Min, Operator, Product, Sum};
pub use reduction::{
    Arithmetic, Bits, Grouping, Ordered, Overflow, RaiseOverflow, Reducer, Summand, Tally, Tallying,
};
pub use run::{ParallelFor, RunMode, accumulate, run};
pub use streaming::{Bypass, OutputArray, StreamedOutputs, Window, may_stream};
pub use threads::{DefaultDevice, Distribution, History, num_threads, thread_num};
pub use vector::{Call, Contest, Executable, Totals, VectorLoop, instruction_set};
