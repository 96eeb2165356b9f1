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
//! | `view` | Holds what a loop's body captures. |
//! | `launch` | Plans a loop, compiles and caches its kernel, and runs it or falls back. |
//! | `observe` | Logs and times what the others do, under `OMP_INFO` and `OMP_PROFILE`. |
//! | `check` | Finds mapping mistakes, under `OMP_CHECK`. |

mod catch;
mod check;
mod data;
mod device;
mod error;
mod exit;
mod launch;
mod memory;
#[cfg(test)]
mod mock;
mod mutex;
mod observe;
mod queries;
mod range_set;
mod runtime;
mod settings;
#[doc(hidden)]
pub mod survey;
mod view;
mod warning;

pub use catch::{Error, ErrorKind, catch};
pub use data::{
    Mapped, Resident, update_device, update_device_nowait, update_host, update_host_during,
};
pub use device::{Backend, Device, Stats, default_device, devices, taskwait};
pub use queries::{is_initial_device, num_teams, num_threads, team_num, thread_num};

/// What generated code calls.
#[doc(hidden)]
pub mod generated {
    pub use crate::data::{MapType, Mappable, Region, branch, host_code};
    pub use crate::device::Device;
    pub use crate::launch::{
        AccumulatorSite, Accumulators, Axis, CaptureSite, Launch, Shape, Site, SiteMemory,
    };
    pub use crate::launch::{
        Bounds, Counter, Pieces, SliceMethods, are_of_slices, cut, held_elements,
    };
    pub use crate::launch::{
        EndOfIteration, Lanes, Schedule, check_copy, positive, skip_launch, slice_of,
    };
    pub use crate::launch::{
        abandon_first_pass, as_term, can_tally, inspect, overflows_alike, term, wrapping,
    };
    pub use crate::view::{Integer, OwnSubscript, Predicted, Prediction, StandIn, route};
    pub use crate::view::{Lend, Probe, Shared, Writable, atomic, plainly_indexed};
    pub use omp_host::Tally;
    pub use omp_lower::{Combiner, FloatMode};
}
