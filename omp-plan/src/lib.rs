//! Race, bounds and footprint analysis for omp-offload.
//!
//! The macro describes a loop's array accesses as a [`Table`]. At each launch the table and the
//! launch's [`Numbers`] say whether iterations conflict, whether bounds checks are needed, and
//! which elements must travel.

#![forbid(unsafe_code)]

mod numbers;
mod table;

pub use numbers::*;
pub use table::*;
