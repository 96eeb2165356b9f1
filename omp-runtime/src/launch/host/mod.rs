//! A launch's way on the host, up to the one call of `omp-host`.
//!
//! `setup` settles what needs no types, and `run` turns that into what `omp-host` takes. Generated
//! code may then rule out a `split` into parts, and `finish` hands over the body's closure. The
//! threads, rows, lanes, blocks and streaming stores are all `omp-host`'s.

mod finish;
mod observed;
mod run;
mod setup;
mod slow_path;
mod split;
mod vector;

pub use finish::PlacedLoop;
pub(super) use run::HostRun;
pub(super) use setup::HostSetup;
pub use split::{can_tally, overflows_alike};
pub(super) use vector::{VectorCache, preview as preview_vector_code};
