//! Turns a marked loop's syntax and types into kernel IR, at its first launch.
//!
//! [`lower`] evaluates the body as an interpreter would, with IR registers for numbers and every
//! call inlined. It writes plain, wasteful code and leaves the rest to the IR's optimizer.
//!
//! | Folder | Job |
//! |---|---|
//! | `code` | The IR that is being written, and its control flow. |
//! | `number` | Rust's numbers in IR registers. |
//! | `memory` | Values, places, references, and what is captured. |
//! | `language` | Expressions, patterns, calls and panics. |
//! | `builtin` | The functions and methods of std. |
//! | `team` | What a team's threads do together: inner loops, their race check, totals. |
//! | `grid` | The loop around the body, reductions, scans, and the passes. |

#![forbid(unsafe_code)]

mod builtin;
mod code;
mod dependence;
mod error;
mod grid;
mod language;
mod lowered;
mod memory;
mod message;
mod number;
mod remaining;
mod request;
mod team;

pub use dependence::Dependence;
pub use error::{Cause, Unsupported};
pub use lowered::{AxisValues, BufferRole, Lowered, Numbers, Stage, Workspace};
pub use message::{Failure, MAX_ITERATIONS, Outcome, PRINT_BUFFER_WORDS};
pub use remaining::RemainingCheck;
pub use request::*;

use code::{Code, Flow, Stop};
use grid::{Draft, Job, Pace, Part};
use lowered::Purpose;
use message::Messages;
use omp_ir::{Kernel, ValidationError};
use std::cell::Cell;
use std::{panic, thread};

/// Lowering recurses as deep as the inlined code nests, which the caller's stack may not allow.
const STACK_BYTES: usize = 256 << 20;

/// About the most team memory that totals and prefixes need beside the locals.
const ROOM_STEP: usize = 9 << 10;

/// The optimized and validated kernels of a loop.
pub fn lower(request: &Request<'_>) -> Result<Lowered, Unsupported> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        match builder.spawn_scoped(scope, || lower_here(request)) {
            Ok(thread) => thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
            Err(_) => lower_here(request),
        }
    })
}

fn lower_here(request: &Request<'_>) -> Result<Lowered, Unsupported> {
    // A scan's threads take turns, so an operator that may not commute has to be scanned too.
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
        accumulator_words: request.partial_words(),
        excursions: Vec::new(),
    };
    let mut parts = Part::leading(request);
    while let Some(&part) = parts.get(lowered.stages.len()) {
        let (stage, draft) = fitted_stage(request, part, &lowered.messages)?;
        let has_workspace = stage.buffers.iter().any(|it| matches!(it, BufferRole::Workspace(_)));
        lowered.prefers_few_teams |= has_workspace || draft.reduces_arrays;
        lowered.may_be_cut |= request.capabilities.loop_budget.is_some()
            && draft.watched.is_some()
            && stage.buffers.contains(&BufferRole::Status);
        lowered.iterations_per_team *= draft.pace.batch();
        lowered.may_fail_ahead |= draft.may_fail_ahead;
        lowered.may_demand_order |= draft.may_demand_order;
        lowered.excursions = draft.excursions;
        lowered.stages.push(stage);
        lowered.messages = draft.messages;
        parts.extend(draft.sequels);
    }
    Ok(lowered)
}

/// Writes a kernel, again if another pace suits it better, and with less of its data in team memory
/// each time that the device objects.
fn fitted_stage(
    request: &Request<'_>,
    part: Part,
    messages: &Messages,
) -> Result<(Stage, Draft), Unsupported> {
    let body = (request.body)();
    let start = (body.file, omp_syntax::Function::decode(body.syntax).line);
    let refusal = |cause, (file, line)| Unsupported { cause, file, line };
    let mut room = request.capabilities.team_memory as usize;
    let mut pace = Pace::first(request);
    loop {
        let position = &Cell::new(start);
        let written = write(Job { request, part, pace, room, messages, position });
        let (kernel, draft) = written.map_err(|stop| match stop {
            Stop::Refused(cause) => refusal(*cause, position.get()),
            Stop::Diverged => unreachable!("every thread reaches the kernel's end"),
        })?;
        room = match grid::finish(kernel, &draft, request) {
            Ok(stage) => match pace.revised(request, &stage).filter(|_| part == Part::Body) {
                Some(better) => {
                    pace = better;
                    continue;
                }
                None => return Ok((stage, draft)),
            },
            Err(Cause::Device(ValidationError::TeamMemory { .. })) if room > 0 => {
                room.saturating_sub(ROOM_STEP)
            }
            Err(Cause::Device(ValidationError::MissingCapability {
                capability: "team_atomics64",
                ..
            })) if room > 0 => 0,
            Err(cause) => return Err(refusal(cause, start)),
        };
    }
}

/// Writes a kernel, and again if it turns out that a team must share some of its arrays.
fn write(job: Job<'_>) -> Flow<(Kernel, Draft)> {
    let mut shared = Vec::new();
    loop {
        let mut code = Code::new(&job.part.symbol(job.request.name), job.request.team_size());
        code.sharing.want(&shared);
        let draft = grid::write(&code, job)?;
        let (sharing, kernel) = (std::mem::take(&mut code.sharing), code.finish());
        match sharing.misplaced(&kernel) {
            misplaced if misplaced.is_empty() => return Ok((kernel, draft)),
            misplaced if shared.is_empty() => shared = misplaced,
            _ => {
                let remedy = "have the inner loop write to a named array of the team's";
                return Err(Stop::construct("share this storage with its team", remedy));
            }
        }
    }
}
