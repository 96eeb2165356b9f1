//! The kernels around a loop's body: which thread runs which iterations, and what precedes and
//! follows them.

mod accumulators;
mod ahead;
mod excursion;
pub mod in_order;
mod pace;
mod reduced;
mod scan;
mod schedule;
mod share;
mod slice;
mod update;

pub use accumulators::Accumulators;
pub use excursion::{Excursion, WORDS as EXCURSION_WORDS, Watched};
pub use pace::Pace;
pub use reduced::ReducedArray;
pub use share::{Name, Share, Shares};

use crate::code::{Code, Flow};
use crate::language::{Frame, Lowering, Origin, Reports};
use crate::lowered::{Argument, Teams};
use crate::memory::{Inputs, Place};
use crate::message::Messages;
use crate::team::Team;
use crate::{BufferRole, Combiner, Request};
use omp_syntax::Line;
use scan::Scan;
use schedule::Schedule;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The part that a kernel plays in a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// The first two kernels of a scan.
    Totals,
    Carries,
    Body,
    /// Combines the threads' copies of the reduced array with this position among them.
    Merge(usize),
}

/// One attempt to write a kernel.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub request: &'a Request<'a>,
    pub part: Part,
    pub pace: Pace,
    /// The bytes of team memory that locals and caches may take.
    pub team_budget: usize,
    /// Those of the loop's kernels that have been written.
    pub messages: &'a Messages,
    /// Kept at the user's code that lowering has got to.
    pub position: &'a Cell<(&'static str, Line)>,
}

/// What is known of a kernel once it is written, before its parameters are pruned.
pub struct Draft {
    pub buffers: Vec<BufferRole>,
    pub arguments: Vec<Argument>,
    pub teams: Teams,
    /// The bytes of [`Job::team_budget`] that locals and caches took.
    pub budget_spent: usize,
    /// The status buffer, if there are loops that a driver could cut.
    pub watched: Option<omp_ir::Buffer>,
    pub messages: Messages,
    pub reduces_arrays: bool,
    pub pace: Pace,
    /// The totals whose excursions follow the accumulators.
    pub excursions: Vec<Watched>,
    pub may_fail_ahead: bool,
    /// Whether the kernel may ask for a run in order.
    pub may_demand_order: bool,
    /// The kernels that must follow this one.
    pub sequels: Vec<Part>,
}

impl Part {
    /// The loop's kernels up to its body, in the order in which they run.
    pub fn leading(request: &Request<'_>) -> Vec<Self> {
        if request.scans() {
            vec![Self::Totals, Self::Carries, Self::Body]
        } else {
            vec![Self::Body]
        }
    }

    pub fn symbol(self, name: &str) -> String {
        match self {
            Self::Totals => format!("{name}_totals"),
            Self::Carries => format!("{name}_carries"),
            Self::Body => name.to_owned(),
            Self::Merge(position) => format!("{name}_merge{position}"),
        }
    }
}

/// How many iterations keep all of a team's threads busy.
pub fn iterations_per_team(request: &Request<'_>) -> u32 {
    match (request.teams, request.scans()) {
        (true, _) => 1,
        (false, true) => request.threads() * scan::rows(request),
        (false, false) => request.threads(),
    }
}

/// Writes a whole kernel.
pub fn write(code: &Code, job: Job<'_>) -> Flow<Draft> {
    let Job { request, part, pace, team_budget, messages, position } = job;
    let inputs = Inputs::new(code);
    let schedule = Schedule::new(&inputs, request, pace);
    let reports = Reports::new(&inputs, schedule.iteration, messages.clone());
    let team = Team::new(&inputs, &reports, request, team_budget);
    let (captures, arrays) = captures(job, &inputs, &reports, &team)?;
    let kernel = Rc::new(Lowering {
        code,
        request,
        inputs: &inputs,
        reports: &reports,
        team,
        captures,
        accumulators: Accumulators::new(
            &inputs,
            request,
            arrays.iter().map(|it| it.share.clone()),
        )?,
        position,
        callables: RefCell::default(),
        products: RefCell::default(),
    });
    let frame = kernel.frame(request.body, Origin::User, &[]);

    let (mut teams, mut may_be_long) = (Teams::Same, true);
    match part {
        Part::Totals => Scan::new(&frame, &schedule).total_runs()?,
        Part::Carries => {
            teams = Teams::One;
            Scan::new(&frame, &schedule).carry_across_runs()?;
        }
        Part::Body if request.is_in_order() => {
            let piece;
            (piece, may_be_long) = in_order::run(&frame, &schedule)?;
            teams = Teams::InPieces(piece);
        }
        Part::Body => may_be_long = body(&frame, &schedule, &arrays)?,
        Part::Merge(position) => {
            let array = &arrays[position];
            teams = Teams::PerPrimitive { array: array.number, per_element: array.per_element };
            array.merge_copies(&frame)?;
        }
    }
    reports.record_late_fault()?;
    let merged = (0..arrays.len()).filter(|&it| part == Part::Body && arrays[it].has_copies());
    let shares = &kernel.accumulators.shares;
    let watched = |share: &Rc<Share<'_>>| {
        let is_array = matches!(share.name, Name::Array(_));
        share
            .excursion
            .as_ref()
            .map(|_| Watched { is_product: share.combiner == Combiner::Product, is_array })
    };
    let excursions = shares.known.borrow().iter().filter_map(watched).collect();
    Ok(Draft {
        excursions,
        may_fail_ahead: shares.skips_panics.get() || shares.loops_in_first_pass.get(),
        may_demand_order: shares.skips_panics.get() || shares.watches_overflow.get(),
        buffers: inputs.buffers.take(),
        arguments: inputs.arguments.take(),
        teams,
        budget_spent: team_budget - kernel.team.budget_left(),
        watched: may_be_long.then_some(reports.status),
        messages: reports.messages(),
        reduces_arrays: !arrays.is_empty(),
        pace,
        sequels: merged.map(Part::Merge).collect(),
    })
}

/// The places that the body sees, and the reduced arrays among them.
fn captures<'a>(
    Job { request, .. }: Job<'a>,
    inputs: &Inputs<'a>,
    reports: &'a Reports<'a>,
    team: &Team<'a>,
) -> Flow<(Vec<Place<'a>>, Vec<Rc<ReducedArray<'a>>>)> {
    let (mut places, mut arrays) = (Vec::new(), Vec::new());
    for (capture, captured) in request.captures.iter().enumerate() {
        let mut place = inputs.capture(captured)?;
        if let Some(combiner) = captured.reduced.filter(|_| !request.is_in_order()) {
            let context = reduced::Context { reports, request, capture };
            let array;
            (array, place) = ReducedArray::new(&place, combiner, inputs, team, context)?;
            arrays.push(array);
        }
        places.push(place);
    }
    Ok((places, arrays))
}

/// The kernel that runs the iterations. Gives whether it has loops besides the one over them and
/// the short ones that combine accumulators.
fn body<'a>(
    frame: &Frame<'a>,
    schedule: &Schedule<'a>,
    arrays: &[Rc<ReducedArray<'a>>],
) -> Flow<bool> {
    let kernel = &frame.kernel;
    arrays.iter().try_for_each(|array| array.clear_cache(&kernel.team))?;
    if kernel.request.scans() {
        Scan::new(frame, schedule).apply()?;
    } else {
        // All of the reporting vanishes if no iteration can fail.
        let Lowering { request, reports, team, .. } = &**kernel;
        let record = || if request.teams { team.record_fault() } else { reports.record_fault() };
        reports.catch(|| schedule.run(frame), record)?;
    }
    frame.at(frame.line.get());
    arrays.iter().try_for_each(|array| array.flush_cache(&kernel.team))?;
    let short_loops = schedule.pace.loops() + kernel.reports.loops.get();
    let has_loops = frame.code.loops() > short_loops || kernel.request.user.is_some();
    frame.store_partials().map(|()| has_loops)
}
