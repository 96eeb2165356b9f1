//! What the file of a loop uses.

pub use crate::bench::{Bench, Shape};
pub use crate::contenders::{Contenders, Function, Number, Versions};
pub use crate::device::Argument;
pub use crate::parts::{elements, rows};
pub use bytemuck::{Pod, Zeroable};
pub use omp::prelude::*;
pub use omp_harness::{Error, Row, random};
pub use omp_loops_macros::contenders;
pub use rayon::prelude::*;
