//! The code around a loop's body: which thread runs which iterations, and the reductions and scans
//! before and after them.

mod accumulators;
mod excursion;
mod grid_loop;
pub mod in_order;
mod lane;
mod leafwise;
mod loop_shape;
mod reduced;
mod scan;
mod share;
mod slice;
mod speculation;
mod symbols;
mod totals;
mod update;

pub use accumulators::Accumulators;
pub use excursion::{CheckedTotal, Excursion, WORDS as EXCURSION_WORDS};
pub use grid_loop::GridLoop;
pub use lane::{Extreme, TalliedTotal, differ};
pub use leafwise::is_leafwise;
pub use loop_shape::LoopShape;
pub use reduced::ReducedArray;
pub use share::{ShareTarget, Shares, ThreadShare};
pub use totals::TotalKind;

use crate::code::{Code, Flow};
use crate::language::{CodeOrigin, Frame, Lowering, ReportWriter};
use crate::lowered::{Argument, Teams};
use crate::memory::{Inputs, Place};
use crate::message::Messages;
use crate::team::Team;
use crate::{BufferRole, Combiner, Request};

use omp_syntax::Line;
use scan::GridScan;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Which of a loop's kernels is being written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StageKind {
    /// A scan's first kernel, which totals each run of iterations.
    Totals,
    /// A scan's second kernel, which turns those totals into each run's starting value.
    Carries,
    /// Runs the iterations.
    Body,
    /// Combines the threads' copies of a reduced array, given by its position among the reduced
    /// arrays.
    Merge(usize),
    /// Runs no iteration, but finds whether they are independent.
    RaceCheck(crate::Runner),
}

/// One attempt to write a kernel.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub request: &'a Request<'a>,
    pub kind: StageKind,
    pub loop_shape: LoopShape,
    /// The bytes of team memory that locals and caches may take.
    pub team_budget: usize,
    /// The message sites of the loop's earlier kernels.
    pub messages: &'a Messages,
    /// The file and line that lowering has reached in the user's code, for error messages.
    pub position: &'a Cell<(&'static str, Line)>,
}

/// What is known of a kernel once it is written, before its parameters are pruned.
pub struct Draft {
    pub buffers: Vec<BufferRole>,
    pub arguments: Vec<Argument>,
    /// The labels that a panic jumps to if it is then reported.
    pub panic_labels: Vec<omp_ir::Label>,
    pub teams: Teams,
    /// The bytes of [`Attempt::team_budget`] that locals and caches took.
    pub budget_spent: usize,
    /// The status buffer, if there are loops that a driver could cut.
    pub cut_status: Option<omp_ir::Buffer>,
    pub messages: Messages,
    pub reduces_arrays: bool,
    pub loop_shape: LoopShape,
    /// The totals whose excursions follow the accumulators in the partials buffer.
    pub excursions: Vec<CheckedTotal>,
    pub tallies: Vec<TalliedTotal>,
    pub unshared_arrays: Vec<usize>,
    /// For a race check, the arrays that the body may write.
    pub written_arrays: Vec<usize>,
    pub is_exact: bool,
    pub may_fail_ahead: bool,
    /// Whether the kernel may ask for a run in order.
    pub may_demand_order: bool,
    pub uses_own_math: bool,
    /// The kernels that must follow this one.
    pub sequels: Vec<StageKind>,
}

impl StageKind {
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
            Self::Body | Self::RaceCheck(_) => name.to_owned(),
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
pub fn write(code: &Code, attempt: Attempt<'_>) -> Flow<Draft> {
    let Attempt { request, kind, loop_shape, team_budget, messages, position } = attempt;
    let inputs = Inputs::new(code);
    let grid_loop = GridLoop::new(&inputs, request, loop_shape);
    let reports = ReportWriter::new(&inputs, grid_loop.iteration, messages.clone());
    let team = Team::new(&inputs, &reports, request, team_budget);
    let (captures, arrays) = captures(attempt, &inputs, &reports, &team)?;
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
        uses_own_math: Cell::new(false),
        is_race_check: matches!(kind, StageKind::RaceCheck(_)),
        ignores_borrows: kind == StageKind::RaceCheck(crate::Runner::Kernel),
    });
    let frame = kernel.frame(request.body, CodeOrigin::User, &[]);

    let (mut teams, mut may_be_long, mut tallies) = (Teams::Same, true, Vec::new());
    let mut written_arrays = Vec::new();
    match kind {
        StageKind::Totals => GridScan::new(&frame, &grid_loop).total_runs()?,
        StageKind::Carries => {
            teams = Teams::One;
            GridScan::new(&frame, &grid_loop).carry_across_runs()?;
        }
        StageKind::Body if request.is_in_order() => {
            let piece;
            (piece, may_be_long) = in_order::run(&frame, &grid_loop)?;
            teams = Teams::InPieces(piece);
        }
        StageKind::Body if request.is_for_lanes() => tallies = lane::run(&frame, &grid_loop)?,
        StageKind::Body => may_be_long = body(&frame, &grid_loop, &arrays)?,
        StageKind::RaceCheck(_) => written_arrays = crate::race_check::write(&frame, &grid_loop)?,
        StageKind::Merge(position) => {
            let array = &arrays[position];
            teams = Teams::PerPrimitive { array: array.number, per_element: array.per_element };
            array.merge_copies(&frame)?;
        }
    }
    reports.record_late_fault()?;
    let merged = (0..arrays.len()).filter(|&it| kind == StageKind::Body && arrays[it].has_copies());
    let shares = &kernel.accumulators.shares;
    let watched = |share: &Rc<ThreadShare<'_>>| {
        let is_array = matches!(share.target, ShareTarget::Array(_));
        share
            .excursion
            .as_ref()
            .map(|_| CheckedTotal { is_product: share.combiner == Combiner::Product, is_array })
    };
    let excursions = shares.known.borrow().iter().filter_map(watched).collect();
    let is_exact = shares.known.borrow().iter().all(|share| share.is_exact());
    Ok(Draft {
        written_arrays,
        excursions,
        tallies,
        unshared_arrays: arrays.iter().filter_map(|array| array.unshared()).collect(),
        is_exact,
        may_fail_ahead: shares.skips_panics.get() || shares.loops_in_first_pass.get(),
        may_demand_order: shares.skips_panics.get()
            || shares.watches_overflow.get()
            || shares.checks_identity.get(),
        uses_own_math: kernel.uses_own_math.get(),
        buffers: inputs.buffers.take(),
        panic_labels: reports.final_labels.take(),
        arguments: inputs.arguments.take(),
        teams,
        budget_spent: team_budget - kernel.team.budget_left(),
        cut_status: may_be_long.then_some(reports.status),
        messages: reports.messages(),
        reduces_arrays: !arrays.is_empty(),
        loop_shape,
        sequels: merged.map(StageKind::Merge).collect(),
    })
}

/// The places that the body sees, and the reduced arrays among them.
fn captures<'a>(
    Attempt { request, .. }: Attempt<'a>,
    inputs: &Inputs<'a>,
    reports: &'a ReportWriter<'a>,
    team: &Team<'a>,
) -> Flow<(Vec<Place<'a>>, Vec<Rc<ReducedArray<'a>>>)> {
    let (mut places, mut arrays) = (Vec::new(), Vec::new());
    for (capture, captured) in request.captures.iter().enumerate() {
        let mut place = inputs.capture(captured)?;
        if let Some(combiner) = captured.reduced.filter(|_| !request.is_in_order()) {
            let context = reduced::ReductionContext { reports, request, capture };
            let array;
            (array, place) = ReducedArray::new(&place, combiner, inputs, team, context)?;
            arrays.push(array);
        }
        places.push(place);
    }
    Ok((places, arrays))
}

/// Writes the kernel that runs the iterations. Gives whether it has loops that a driver could cut:
/// any but the loop over the iterations and the short ones for reports and built-in reductions.
fn body<'a>(
    frame: &Frame<'a>,
    grid_loop: &GridLoop<'a>,
    arrays: &[Rc<ReducedArray<'a>>],
) -> Flow<bool> {
    let kernel = &frame.kernel;
    arrays.iter().try_for_each(|array| array.clear_cache(&kernel.team))?;
    if kernel.request.scans() {
        GridScan::new(frame, grid_loop).apply()?;
    } else {
        // All of the reporting vanishes if no iteration can fail.
        let Lowering { request, reports, team, .. } = &**kernel;
        let record = || if request.teams { team.record_fault() } else { reports.record_fault() };
        reports.catch_to_report(|| grid_loop.run(frame), record)?;
    }
    frame.at(frame.line.get());
    arrays.iter().try_for_each(|array| array.flush_cache(&kernel.team))?;
    let short_loops = grid_loop.loop_shape.loops() + kernel.reports.loops.get();
    let has_loops = frame.code.loops() > short_loops || kernel.request.user.is_some();
    frame.store_partials().map(|()| has_loops)
}
