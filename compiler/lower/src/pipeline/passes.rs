//! Runs the IR's passes on a kernel that has just been written.

use super::alarm;
use crate::grid::Draft;
use crate::{BufferRole, Cause, Request, Stage};
use omp_ir::passes::Preamble;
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
    let preamble = match request.is_for_lanes() {
        true => Preamble::default(),
        false => reduce_strength(&mut kernel, draft, request),
    };
    passes::remove_idle_barriers(&mut kernel);
    if let (Some(status), Some(_)) = (draft.cut_status, device.loop_budget) {
        passes::detect_cut_loops(&mut kernel, status, 0);
    }
    let mut roles = draft.buffers.clone();
    if !request.is_for_lanes() {
        alarm::add(&mut kernel, &mut roles);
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
        buffers: retained.buffers.iter().map(|&it| roles[it].clone()).collect(),
        arguments: retained.arguments,
        sources: draft.arguments.clone(),
        preamble,
        teams: draft.teams,
    })
}

/// Makes a GPU's index arithmetic cheaper. The vector compiler has its own ways, which need the
/// plain form.
fn reduce_strength(kernel: &mut Kernel, draft: &Draft, request: &Request<'_>) -> Preamble {
    passes::share_addresses(kernel);
    if request.variant.small_arrays {
        let is_array = |it: Buffer| matches!(draft.buffers[it.index()], BufferRole::Array(_));
        passes::narrow_offsets(kernel, is_array);
    }
    passes::expand_divisions(kernel);
    passes::optimize(kernel);
    // One more parameter is for the alarm.
    let room = MAX_PARAMETERS.saturating_sub(draft.buffers.len() + draft.arguments.len() + 1);
    let preamble = passes::hoist_invariants(kernel, room);
    if preamble != Preamble::default() {
        passes::optimize(kernel);
    }
    preamble
}
