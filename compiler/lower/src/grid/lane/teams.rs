//! One iteration of a `#[teams_distribute]`, whose threads are the lanes of the host's vector code.
//!
//! Iterations run one after another, so the team's own statements update the closure's totals as
//! they are. Its threads have shares only of totals that are exact.

use super::running::RunningTotal;
use super::{TalliedTotal, share_in_lane, tally};
use crate::code::Flow;
use crate::grid::ThreadShare;
use crate::language::Frame;
use crate::memory::Value;
use crate::number::Scalar;
use std::rc::Rc;

/// `lane` is the iteration's, if the closure spreads its totals over lanes.
pub fn run<'a>(
    frame: &Frame<'a>,
    shares: &[Rc<ThreadShare<'a>>],
    lane: Option<Scalar<'a>>,
    iterate: &dyn Fn() -> Flow<()>,
    tallies: &mut Vec<TalliedTotal>,
) -> Flow<()> {
    let (code, kernel, accumulators) = (frame.code, &frame.kernel, &frame.kernel.accumulators);
    let mut totals = Vec::new();
    for number in (0..shares.len()).filter(|&it| !shares[it].is_checked) {
        let total = match lane {
            Some(lane) => share_in_lane(frame, number, lane),
            None => RunningTotal::new(frame, number, &shares[number])?.place,
        };
        accumulators.in_unison[number].store(total.load()?)?;
        totals.push((number, total));
    }
    let report = || {
        kernel.team.in_first_to_fail(|| kernel.reports.report_caught())?;
        kernel.reports.resume()
    };
    kernel.reports.catch(iterate, report)?;

    for (number, total) in totals {
        let (share, ty) = (&shares[number], &kernel.request.reductions[number].ty);
        let mut leaves = accumulators.in_unison[number].load()?.leaves()?;
        if share.lane_updates.is_by_threads.get() {
            let combine = |a, b| frame.combine_built_in((share.combiner, ty), a, b);
            let own = accumulators.own[number].load()?.leaves()?;
            leaves = combine(leaves, kernel.team.fold_lanes(own, &combine)?)?;
        }
        code.as_leader(|| total.store(Value::from_leaves(ty, leaves)?))?;
    }
    (0..shares.len()).filter(|&it| shares[it].is_checked).try_for_each(|number| {
        let record = || tally::record(frame, number, &shares[number]).map(|it| tallies.extend(it));
        code.as_leader(record)
    })
}
