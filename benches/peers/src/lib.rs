//! Times omp-offload beside its fastest peers, and checks every result.
//!
//! [`host`] and [`device`] have the contests, which `omp-harness` runs and reports.

pub mod device;
pub mod host;
mod kernels;

use omp_harness::{Contest, Outputs};
pub use omp_harness::{Effort, Error, OURS, Report, Row, Selection};
