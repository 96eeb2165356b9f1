//! Runs the IR's passes on a kernel that has just been written.

use super::{alarm, for_gpu};
use crate::grid::Draft;
use crate::{
    ArrayUse, Assumptions, BufferRole, Cause, Request, Stage, Workspace, WorkspacePurpose,
};
use omp_ir::passes::Preamble;
use omp_ir::{
    Address, Capabilities, Kernel, MAX_PARAMETERS, Op, Statement, ValidationError, passes,
    validate, visit,
};

/// Optimizes `kernel` and drops its unused parameters. The device's limits are not checked yet.
pub fn run(
    mut kernel: Kernel,
    draft: &Draft,
    request: &Request<'_>,
    assumptions: &Assumptions,
) -> Result<Stage, Cause> {
    let device = &request.capabilities;
    if cfg!(debug_assertions)
        && let Err(error @ ValidationError::Malformed { .. }) =
            validate(&kernel, &Capabilities::FULL)
    {
        return Err(Cause::Device(error));
    }
    let (mut preamble, mut assumptions) = (Preamble::default(), assumptions.clone());
    if !request.is_for_lanes() {
        for_gpu::mark_panics(&mut kernel, draft);
    }
    passes::optimize(&mut kernel);
    let arrays = array_uses(&kernel, &draft.buffers);
    if !request.is_for_lanes() {
        preamble = for_gpu::optimize(&mut kernel, draft, request, &mut assumptions);
    }
    passes::remove_idle_barriers(&mut kernel);
    let mut roles = draft.buffers.clone();
    if !request.is_for_lanes()
        && let Some(bytes) = passes::spill_private_arrays(&mut kernel, device.private_memory.into())
    {
        let (purpose, bytes) = (WorkspacePurpose::PrivateArrays, bytes as usize);
        roles.push(BufferRole::Workspace(Workspace { purpose, bytes }));
        passes::optimize(&mut kernel);
    }
    if let (Some(status), Some(_)) = (draft.cut_status, device.loop_budget) {
        passes::detect_cut_loops(&mut kernel, status, 0);
    }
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
        arrays,
        preamble,
        assumptions,
        teams: draft.teams,
    })
}

fn array_uses(kernel: &Kernel, roles: &[BufferRole]) -> Vec<(usize, ArrayUse)> {
    let mut uses = Vec::new();
    visit(&kernel.body, &mut |statement| {
        if let Some(Address::Buffer { buffer, .. }) = statement.address()
            && let BufferRole::Array(number) = roles[buffer.index()]
        {
            let reads = matches!(statement, Statement::Let(_, Op::Load(_)));
            uses.push((number, if reads { ArrayUse::Read } else { ArrayUse::Written }));
        }
    });
    uses.sort_unstable();
    uses.dedup();
    uses
}
