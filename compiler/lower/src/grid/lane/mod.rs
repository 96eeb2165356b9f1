//! The kernel for the host's vector code: one iteration, as a team of one thread. The vector
//! compiler supplies the loop around it, and runs a *group* of neighbouring iterations in lockstep.
//!
//! The kernel must give the bits of the closure, which reduces in one of two ways:
//!
//! | The loop has | The closure | The kernel |
//! |---|---|---|
//! | Only built-in operators that can't panic | Spreads the iterations over lanes | Updates the same lanes |
//! | A scan, a reduced array, the user's operator or a checked sum | Runs each block in order | Updates the block's running totals in that order |
//!
//! The second rests on one promise of the vector compiler: a group's lanes make each atomic in the
//! order of their iterations. `running` builds the totals on that, and `tally` and `product` the
//! overflow checks. `updates` collects what they need from the body.
//!
//! Under `#[teams_distribute]`, a group is one iteration, and its lanes are the team's threads. That
//! kernel is in `teams`.

mod product;
mod running;
mod scratch;
mod tally;
mod teams;
mod updates;

pub use running::differ;
pub use tally::{Extreme, TalliedTotal};
pub use updates::LaneUpdates;

use super::{GridLoop, ThreadShare};
use crate::code::Flow;
use crate::language::Frame;
use crate::lowered::Argument;
use crate::memory::{MemoryPlace, MemoryRegion, Place};
use crate::number::{Scalar, U32, U64};
use crate::{BufferRole, Combiner, REDUCTION_LANES};
use omp_ir::Query;
use running::RunningTotal;
use std::rc::Rc;

/// Writes the kernel, and gives the totals whose overflow it tallies.
pub fn run<'a>(frame: &Frame<'a>, grid_loop: &GridLoop<'a>) -> Flow<Vec<TalliedTotal>> {
    let (code, kernel) = (frame.code, &frame.kernel);
    let (inputs, team) = (kernel.inputs, code.query(Query::Team));
    let iteration = match kernel.request.variant.short {
        true => team,
        false => inputs.argument(Argument::FirstIteration) + team.cast(U64),
    };
    let iterate = || grid_loop.iterate(frame, iteration);
    let shares = kernel.accumulators.shares.known.borrow().clone();
    let (variables, arrays) = shares.split_at(kernel.request.reductions.len());
    let is_ordered =
        |it: &Rc<ThreadShare<'_>>| it.scanned || it.is_checked || it.combiner == Combiner::User;
    let runs_in_order = !arrays.is_empty() || variables.iter().any(is_ordered);
    kernel.accumulators.shares.runs_in_order.set(runs_in_order);
    let mut tallies = Vec::new();
    let lane = || lane_of(team + inputs.argument(Argument::FirstLane).cast(U32));
    kernel.reports.catch_at_once(|| match runs_in_order {
        _ if kernel.request.teams => {
            teams::run(frame, variables, (!runs_in_order).then(lane), &iterate, &mut tallies)
        }
        true => in_order(frame, variables, &iterate, &mut tallies),
        false => spread(frame, lane(), &iterate),
    })?;
    Ok(tallies)
}

/// The lane of the team with this number. The teams of a group all have different ones.
fn lane_of(team: Scalar<'_>) -> Scalar<'_> {
    (team & (REDUCTION_LANES as i64 - 1)).cast(U64)
}

/// One lane's share of the accumulator with this number.
fn share_in_lane<'a>(frame: &Frame<'a>, number: usize, lane: Scalar<'a>) -> Place<'a> {
    let buffer = frame.kernel.inputs.buffer(BufferRole::Lanes(number), "lanes", true);
    let ty = frame.kernel.request.reductions[number].ty.clone();
    Place::Memory(MemoryPlace::start(frame.code, MemoryRegion::Buffer(buffer), ty).advanced(lane))
}

fn spread<'a>(frame: &Frame<'a>, lane: Scalar<'a>, iterate: &dyn Fn() -> Flow<()>) -> Flow<()> {
    let (kernel, lanes) = (&frame.kernel, (0..).map(|number| share_in_lane(frame, number, lane)));
    let lanes = lanes.take(kernel.request.reductions.len());
    let shares: Vec<_> = lanes.zip(&kernel.accumulators.own).collect();
    shares.iter().try_for_each(|(lane, share)| share.store(lane.load()?))?;
    iterate()?;
    shares.iter().try_for_each(|(lane, share)| lane.store(share.load()?))
}

/// A scanned total takes the iteration's terms before the body runs, and any other after it.
fn in_order<'a>(
    frame: &Frame<'a>,
    shares: &[Rc<ThreadShare<'a>>],
    iterate: &dyn Fn() -> Flow<()>,
    tallies: &mut Vec<TalliedTotal>,
) -> Flow<()> {
    let (code, kernel) = (frame.code, &frame.kernel);
    let total = |number| RunningTotal::new(frame, number, &shares[number]);
    let (scanned, reduced): (Vec<_>, Vec<_>) =
        (0..shares.len()).partition(|&number| shares[number].scanned);
    let mut is_first_pass = code.bool(false);
    if !scanned.is_empty() {
        is_first_pass = kernel.inputs.argument(Argument::IsFirstPass).differs(0);
        // Nothing has had an effect yet, so the closure takes over, and gives the pass up.
        let give_up = || frame.fail_if(is_first_pass, "a scan's first pass has failed", &[]);
        let members: Vec<_> = scanned.iter().map(|&number| shares[number].clone()).collect();
        let contributions = frame.first_pass_or(&members, iterate, give_up)?;
        for (&number, contribution) in scanned.iter().zip(contributions) {
            kernel.accumulators.set(number, total(number)?.advance(contribution)?)?;
        }
    }
    code.when(!is_first_pass, || {
        iterate()?;
        reduced.iter().try_for_each(|&number| {
            if shares[number].is_checked {
                return tally::record(frame, number, &shares[number]).map(|it| tallies.extend(it));
            }
            total(number)?.advance(kernel.accumulators.own[number].load()?.leaves()?).map(drop)
        })
    })
}
