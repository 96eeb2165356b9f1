//! The second step of a launch: says where the loop runs.

use super::plan::Plan;
use crate::device::{Device, Offload, current_device};
use crate::error::{OrPanic, Result};

/// Where a loop's iterations are to run.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    /// On host threads.
    Host,
    /// On host threads that stand in for `OMP_CHECK`'s device, and use its copies of the arrays.
    CheckingDevice(Device),
    /// As a kernel.
    Device(&'static Offload),
}

impl Destination {
    /// The device under which statistics and events count the loop, if host threads run it.
    pub(super) fn observed_as(self) -> Device {
        match self {
            Self::CheckingDevice(device) => device,
            Self::Host | Self::Device(_) => Device::host(),
        }
    }
}

/// The device that the `device` and `if` clauses ask for, or else the thread's default.
pub(super) fn requested_device(clause: Option<Device>, offloads: bool) -> Result<Device> {
    if offloads { clause.map_or_else(current_device, Ok) } else { Ok(Device::host()) }
}

/// Where a loop with this plan runs. One whose iterations conflict stays on the host.
pub(super) fn place(requested: Device, plan: Plan) -> Destination {
    match requested.offload() {
        _ if plan.runner.is_none() => Destination::Host,
        _ if requested.is_checking() => Destination::CheckingDevice(requested),
        Some(offload) => Destination::Device(offload),
        None => Destination::Host,
    }
}

/// Counts a launch of collapsed loops whose outer one is empty. The inner ranges are then never
/// evaluated, so there is nothing to plan.
#[track_caller]
pub fn skip_launch(device: Option<Device>, offloads: bool) {
    requested_device(device, offloads).or_panic().count(|stats| stats.launches += 1);
}
