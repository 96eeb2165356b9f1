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
//! | `iteration_space` | Evaluates the ranges and slices that a loop runs over. |
//! | `view` | Holds what a loop's body captures. |
//! | `launch` | Plans a loop, chooses where it runs, and takes the host's way or a device's. |
//! | `observe` | Logs and times what the others do, under `OMP_INFO` and `OMP_PROFILE`. |
//! | `check` | Finds mapping mistakes, under `OMP_CHECK`. |

mod before_main;
mod catch;
mod check;
mod data;
mod device;
mod error;
mod exit;
mod iteration_space;
mod launch;
mod memory;
#[cfg(test)]
mod mock;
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
    pub use crate::data::{MapType, Mappable, MappableView, Region, branch, host_code};
    pub use crate::device::Device;
    pub use crate::iteration_space::traversed;
    pub use crate::iteration_space::{Axis, Bounds, Counter, Pieces, cut, held_elements, slice_of};
    pub use crate::iteration_space::{
        SliceMethods, are_of_slices, check_copy, has_the_same_items_in_each_row, is_a_range,
    };
    pub use crate::launch::{
        Accumulators, as_term, can_tally, overflows_alike, passed, term, wrapping,
    };
    pub use crate::launch::{CaptureSite, Launch, Site, SiteMemory, inspect, skip_launch};
    pub use crate::launch::{ScheduleKind, ShapeClauses, own_sum, positive};
    pub use crate::view::{
        ArrayStandIn, Integer, OwnSubscript, Predicted, Prediction, Reach, Resliced, route,
    };
    pub use crate::view::{
        BehindSharedRef, Held, Lend, Probe, Reborrow, Unheld, Writable, WritableStruct,
        WrittenPlace, atomic,
    };
    pub use crate::view::{ElementSpan, Measured, Offloaded, capture_checks, closure};
    pub use omp_host::{EndOfIteration, InnerLanes, Tally, abandon_first_pass};
    pub use omp_lower::{Combiner, FloatMode};
}
