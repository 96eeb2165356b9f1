//! Runs the IR's passes on a kernel that has just been written.

use crate::grid::Draft;
use crate::{BufferRole, Cause, Request, Stage};
use omp_ir::{Buffer, Capabilities, Kernel, MAX_PARAMETERS, ValidationError, passes, validate};

/// Optimizes `kernel` and drops its unused parameters. The device's limits are not checked yet.
pub fn run(mut kernel: Kernel, draft: &Draft, request: &Request<'_>) -> Result<Stage, Cause> {
    let device = &request.capabilities;
    if cfg!(debug_assertions)
        && let Err(error @ ValidationError::Malformed { .. }) =
            validate(&kernel, &Capabilities::FULL)
    {
        return Err(Cause::Device(error));
    }
    passes::optimize(&mut kernel);
    let is_array = |buffer: Buffer| matches!(draft.buffers[buffer.index()], BufferRole::Array(_));
    if request.variant.small_arrays && passes::narrow_offsets(&mut kernel, is_array) {
        passes::optimize(&mut kernel);
    }
    passes::remove_idle_barriers(&mut kernel);
    if let (Some(status), Some(_)) = (draft.cut_status, device.loop_budget) {
        passes::detect_cut_loops(&mut kernel, status, 0);
    }
    passes::mark_read_only(&mut kernel);
    let retained = passes::prune_parameters(&mut kernel);
    let count = retained.buffers.len() + retained.arguments.len();
    if count > MAX_PARAMETERS {
        return Err(Cause::TooManyParameters { count, limit: MAX_PARAMETERS });
    }
    if !device.narrow_storage {
        passes::widen_storage(&mut kernel);
    }
    Ok(Stage {
        kernel,
        buffers: retained.buffers.iter().map(|&it| draft.buffers[it].clone()).collect(),
        arguments: retained.arguments.iter().map(|&it| draft.arguments[it]).collect(),
        teams: draft.teams,
    })
}
