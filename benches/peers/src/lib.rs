//! Times omp-offload beside its fastest peers, and checks every result.
//!
//! A [`Contest`] is one kernel at one size, with its contenders. Running it gives a [`Row`], and
//! rows make a [`Report`]. [`host`] and [`device`] have the contests.

mod contest;
pub mod device;
mod error;
pub mod host;
mod kernels;
mod quiet;
mod report;
mod selection;

pub use contest::{Contest, Effort, OURS, Outputs};
pub use error::Error;
pub use report::{Report, Row};
pub use selection::Selection;
