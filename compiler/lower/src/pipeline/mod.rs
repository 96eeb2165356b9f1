//! The steps from a [`Request`] to a loop's finished kernels.
//!
//! This file decides which kernels a loop needs. `stage` writes each of them, `passes` optimizes
//! it, and `team_memory` fits it to the device.

mod alarm;
mod for_gpu;
mod passes;
mod stage;
mod team_memory;

use crate::grid::{self, StageKind};
use crate::message::Messages;
use crate::{
    Assumptions, BufferRole, Cause, Combiner, GridSize, Lowered, RaceCheck, Reduction, Request,
    Unsupported, Variant,
};
use std::{panic, thread};

/// Lowering recurses as deep as the inlined code nests, which the caller's stack may not allow.
const STACK_BYTES: usize = 256 << 20;

/// The optimized and validated kernels of a loop.
pub fn lower(request: &Request<'_>) -> Result<Lowered, Unsupported> {
    with_deep_stack(|| parallel_or_in_order(request))
}

/// Whether a program's `add_assign` on a `ty` only joins each number with its counterpart, by an
/// operator that gives the same total in any order.
pub fn is_leafwise(add_assign: omp_front::Describe, ty: &omp_front::Type) -> bool {
    with_deep_stack(|| grid::is_leafwise(add_assign, ty))
}

/// A loop's race check. Of the request's variant, nothing is assumed.
pub fn lower_race_check(
    request: &Request<'_>,
    runner: crate::Runner,
) -> Result<RaceCheck, Unsupported> {
    let variant = Variant::ALONE;
    with_deep_stack(|| stage::race_check(&Request { variant, ..*request }, runner))
}

fn with_deep_stack<T: Send>(run: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &run) {
            Ok(thread) => thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
            Err(_) => run(),
        }
    })
}

/// Lowers the loop as requested, or for one thread if its iterations depend on each other.
fn parallel_or_in_order(request: &Request<'_>) -> Result<Lowered, Unsupported> {
    // A scan interleaves its threads' iterations. A user's operator may not commute, so beside a
    // scan it is scanned too, which keeps its operands in order.
    let beside_scans = |it: &Reduction| Reduction {
        scanned: it.scanned || request.scans() && it.combiner == Combiner::User,
        ..it.clone()
    };
    let reductions: Vec<_> = request.reductions.iter().map(beside_scans).collect();
    match stages(&Request { reductions: &reductions, ..*request }) {
        Err(Unsupported { cause: Cause::NeedsOrder(dependence), .. }) => {
            let variant = Variant { grid_size: GridSize::InOrder, ..request.variant };
            let lowered = stages(&Request { variant, ..*request })?;
            Ok(Lowered { dependence: Some(dependence), ..lowered })
        }
        result => result,
    }
}

/// Lowers each of the loop's kernels, in the order in which they run.
fn stages(request: &Request<'_>) -> Result<Lowered, Unsupported> {
    let mut lowered = Lowered {
        stages: Vec::new(),
        iterations_per_team: grid::iterations_per_team(request),
        prefers_few_teams: !request.reductions.is_empty(),
        may_be_cut: false,
        messages: Messages::new(request),
        dependence: None,
        may_fail_ahead: false,
        may_demand_order: false,
        uses_own_math: false,
        accumulator_words: request.partial_words(),
        excursions: Vec::new(),
        tallies: Vec::new(),
        unshared_arrays: Vec::new(),
        is_exact: true,
        assumptions: Assumptions::default(),
    };
    let mut kinds = StageKind::leading(request);
    while let Some(&kind) = kinds.get(lowered.stages.len()) {
        let (stage, draft) = stage::lower(request, kind, &lowered.messages)?;
        let has_workspace = stage.buffers.iter().any(|it| matches!(it, BufferRole::Workspace(_)));
        lowered.prefers_few_teams |= has_workspace || draft.reduces_arrays;
        lowered.may_be_cut |= request.capabilities.loop_budget.is_some()
            && draft.cut_status.is_some()
            && stage.buffers.contains(&BufferRole::Status);
        lowered.iterations_per_team *= draft.loop_shape.batch();
        lowered.may_fail_ahead |= draft.may_fail_ahead;
        lowered.may_demand_order |= draft.may_demand_order;
        lowered.uses_own_math |= draft.uses_own_math;
        lowered.is_exact &= draft.is_exact;
        (lowered.excursions, lowered.tallies) = (draft.excursions, draft.tallies);
        lowered.unshared_arrays = draft.unshared_arrays;
        lowered.assumptions.include(&stage.assumptions);
        lowered.stages.push(stage);
        lowered.messages = draft.messages;
        kinds.extend(draft.sequels);
    }
    Ok(lowered)
}
