//! The host-thread back end of omp-offload: runs a loop's body natively on a persistent team.
//!
//! ```
//! use omp_host::{History, Launch, Mode, Sum};
//!
//! static HISTORY: History = History::new();
//! let (mode, history) = (Mode::Unchecked, &HISTORY);
//! let launch = Launch { counts: [3, 4], mode, threads: 2, distribution: None, history };
//! let (sum, ()) = omp_host::run::<2, (u64, ()), (Sum<true>, ()), _>(
//!     launch,
//!     #[inline(always)]
//!     move |[i, j], (sum, ()), _checked| *sum += i * j,
//! );
//! assert_eq!(sum, 18);
//! ```
//!
//! Only `launch` and `sweep` are compiled again for each loop. `schedule` decides between running
//! inline and sharing, `job` divides the iterations, and `team` and `mailbox` hold the threads.

mod approximate;
mod body;
mod bypass;
mod cache;
mod clock;
#[cfg(feature = "num-complex")]
mod complex;
mod default_device;
mod distribution;
mod history;
mod job;
mod launch;
mod level;
mod mailbox;
mod membership;
mod numbers;
mod operators;
mod reducer;
mod results;
mod schedule;
mod share;
mod stack;
mod sweep;
mod sync;
mod tally;
mod team;

pub use approximate::Approximate;
pub use body::Body;
pub use bypass::{Bypass, Fence, LINE};
pub use default_device::DefaultDevice;
pub use distribution::Distribution;
pub use history::History;
pub use launch::{Launch, Mode, run, run_body, run_in_order};
pub use membership::{num_threads, thread_num};
pub use numbers::{Arithmetic, Bits, Ordered, Overflow};
pub use operators::{All, Any, BitAnd, BitOr, BitXor, Max, Min, Operator, Product, Sum};
pub use reducer::{Grouping, Reducer};
pub use stack::with_stack_for;
pub use tally::{Tally, Tallying};
