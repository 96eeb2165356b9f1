//! Lowers one kernel.
//!
//! Three choices depend on code that doesn't exist yet when they are made. So lowering guesses,
//! looks at the result, and writes the kernel again if a guess was wrong:
//!
//! | Choice | First guess | Corrected by |
//! |---|---|---|
//! | Which of a team's arrays its threads share | None | `Sharing::misplaced`, at most once |
//! | How much team memory locals may take | All of it | [`team_memory::smaller_budget`] |
//! | The shape of the loop around the body | [`LoopShape::first`] | [`LoopShape::revised`] |
//!
//! The validator runs once all three are settled, and its errors are final.

use super::{passes, team_memory};
use crate::code::{Code, Stop};
use crate::grid::{self, Attempt, Draft, LoopShape, StageKind};
use crate::message::Messages;
use crate::{Assumptions, BufferRole, Cause, RaceCheck, Request, Stage, Unsupported};
use omp_ir::{Capabilities, Kernel, validate};
use omp_syntax::Line;
use std::cell::Cell;

/// The validated kernel for `kind`. `messages` holds the sites of the loop's earlier kernels.
pub fn lower(
    request: &Request<'_>,
    kind: StageKind,
    messages: &Messages,
) -> Result<(Stage, Draft), Unsupported> {
    let (loop_start, device) = (start_of(request), &request.capabilities);
    let (mut team_budget, mut loop_shape) =
        (device.team_memory as usize, LoopShape::first(request));
    let nothing = Assumptions::default();
    loop {
        let position = &Cell::new(loop_start);
        let attempt = Attempt { request, kind, loop_shape, team_budget, messages, position };
        let (kernel, draft) = write(attempt).map_err(|cause| refusal(cause, position.get()))?;
        let optimized = |kernel, assumptions| {
            passes::run(kernel, &draft, request, assumptions).map_err(|it| refusal(it, loop_start))
        };
        // The shape and the number of teams decide the order of a reduction's terms. Where that
        // shows in the result, it must not depend on the launches that came before.
        let is_shape_fixed = !draft.is_exact && *request.assumptions != nothing;
        let general = is_shape_fixed.then(|| optimized(kernel.clone(), &nothing)).transpose()?;
        let stage = optimized(kernel, request.assumptions)?;

        if let Some(less) = team_memory::smaller_budget(&stage.kernel, draft.budget_spent, device) {
            team_budget = less;
        } else if kind == StageKind::Body
            && let Some(better) = loop_shape.revised(request, general.as_ref().unwrap_or(&stage))
        {
            loop_shape = better;
        } else {
            let differs =
                |it: &Stage| !limits_on_teams(it, device).eq(limits_on_teams(&stage, device));
            let stage = general.filter(differs).unwrap_or(stage);
            validate(&stage.kernel, device).map_err(|it| refusal(Cause::Device(it), loop_start))?;
            return Ok((stage, draft));
        }
    }
}

pub fn race_check(request: &Request<'_>, runner: crate::Runner) -> Result<RaceCheck, Unsupported> {
    let (position, messages) = (&Cell::new(start_of(request)), &Messages::new(request));
    let (kind, loop_shape) = (StageKind::RaceCheck(runner), LoopShape::Once);
    let attempt =
        Attempt { request, kind, loop_shape, team_budget: u32::MAX as usize, messages, position };
    let (mut kernel, draft) = write(attempt).map_err(|cause| refusal(cause, position.get()))?;
    omp_ir::passes::optimize(&mut kernel);
    let retained = omp_ir::passes::prune_parameters(&mut kernel).arguments;
    let arguments = retained.iter().map(|&it| draft.arguments[it]).collect();
    Ok(RaceCheck { written: draft.written_arrays, kernel, arguments })
}

fn start_of(request: &Request<'_>) -> (&'static str, Line) {
    let body = (request.body)();
    (body.file, omp_syntax::Function::decode(body.syntax).line)
}

fn refusal(cause: Cause, (file, line): (&'static str, Line)) -> Unsupported {
    Unsupported { cause, file, line }
}

/// The buffers that a launch's number of teams depends on.
fn limits_on_teams<'a>(
    stage: &'a Stage,
    device: &'a Capabilities,
) -> impl Iterator<Item = &'a BufferRole> {
    stage.buffers.iter().filter(|role| match role {
        BufferRole::Workspace(_) => true,
        BufferRole::Status => device.loop_budget.is_some(),
        _ => false,
    })
}

/// Writes the unoptimized kernel, a second time if the first shows that a team shares arrays.
fn write(attempt: Attempt<'_>) -> Result<(Kernel, Draft), Cause> {
    let mut shared = Vec::new();
    loop {
        let mut code =
            Code::new(&attempt.kind.symbol(attempt.request.name), attempt.request.team_size());
        code.sharing.want(&shared);
        let draft = grid::write(&code, attempt).map_err(|stop| match stop {
            Stop::Refused(cause) => *cause,
            Stop::Diverged => unreachable!("every thread reaches the kernel's end"),
        })?;
        let (sharing, kernel) = (std::mem::take(&mut code.sharing), code.finish());
        match sharing.misplaced(&kernel) {
            misplaced if misplaced.is_empty() => return Ok((kernel, draft)),
            misplaced if shared.is_empty() => shared = misplaced,
            _ => {
                let remedy = "have the inner loop write to a named array of the team's";
                return Err(Cause::Construct { what: "share this storage with its team", remedy });
            }
        }
    }
}
