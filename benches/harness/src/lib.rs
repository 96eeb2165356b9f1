//! What the benchmarks share: timing, checking, reporting, and building the peers that aren't Rust.
//!
//! A [`Contest`] is one kernel at one size, with its contenders. Running it gives a [`Row`], and
//! rows make a [`Report`]. A *peer* is a contender that isn't ours.

mod compared;
mod contest;
pub mod cuda;
mod error;
pub mod native;
mod quiet;
mod random;
mod reference;
mod report;
mod selection;

pub use compared::Compared;
pub use contest::{Contest, Effort, FAST_MATH, OURS, Outputs};
pub use error::Error;
pub use random::random;
pub use reference::Reference;
pub use report::{Report, Row};
pub use selection::Selection;
