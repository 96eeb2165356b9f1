//! Race, bounds and footprint analysis for omp-offload.
//!
//! The macro describes a loop's array accesses as a [`Table`]. At each launch, the table and the
//! launch's [`Numbers`] decide whether iterations conflict, whether bounds checks are needed, and
//! which elements must be copied to and from a device.

#![forbid(unsafe_code)]

mod bounds;
mod coverage;
mod dependence;
mod envelope;
mod footprint;
mod form;
mod inner_loops;
mod interval;
mod lattice;
mod linearize;
mod memo;
mod numbers;
mod races;
mod space;
mod subscript;
mod symbolic;
mod table;

pub use bounds::{Checks, bounds};
pub use footprint::{Footprint, footprint};
pub use lattice::{Lattice, lattice};
pub use memo::{FootprintMemo, Memo, Verdict};
pub use numbers::*;
pub use races::{Conflict, races};
pub use symbolic::{affine_nodes, certain_conflict};
pub use table::*;
