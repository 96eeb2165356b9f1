//! Devices, data mapping and launches for omp-offload.
//!
//! Programs use these items through the `omp` crate.
//!
//! | Module | Job |
//! |---|---|
//! | `settings` | Parses the `OMP_` variables. |
//! | `device` | Finds, ranks, chooses and opens devices. |
//! | `memory` | Pools each device's memory. |
//! | `data` | Keeps the present table, and copies arrays for regions, updates and loops. |

#![cfg_attr(not(test), expect(dead_code, reason = "launching is the caller of these items"))]

mod data;
mod device;
mod error;
mod memory;
#[cfg(test)]
mod mock;
mod mutex;
mod range_set;
mod runtime;
mod settings;
mod warning;

#[doc(hidden)]
pub use data::{HostSlice, HostSliceMut, MapType, Region};
pub use data::{Mapped, update_device, update_host};
pub use device::{Backend, Device, Stats, default_device, devices, taskwait};
