//! Lowers the updates that can't be made on a lane's own share: those that round, which must keep
//! their order, and those that can overflow.

use super::tally::IterationTally;
use crate::code::{Flow, RegisterList, Scalars, Stop};
use crate::grid::update::{ShareUpdate, UpdateStep};
use crate::grid::{ShareTarget, ThreadShare};
use crate::language::Frame;
use crate::message::MessageSite;
use crate::number::IntegerOp;
use crate::{Cause, Combiner, KernelPanic, SerialDependence};
use std::cell::{Cell, OnceCell, RefCell};

/// What the body's updates of one share leave for the end of the iteration.
#[derive(Default)]
pub struct LaneUpdates<'a> {
    /// Each operand, after a flag that stays false unless the iteration gets to its update.
    terms: RefCell<Vec<RegisterList<'a>>>,
    tally: OnceCell<IterationTally<'a>>,
    /// Whether a team's threads update it in an inner loop.
    pub(super) is_by_threads: Cell<bool>,
    /// How many operands an array has been given.
    array_terms: Cell<usize>,
    /// What the latest update of an array or of a product panics with, if it overflows.
    pub overflow: RefCell<Option<MessageSite>>,
}

impl<'a> LaneUpdates<'a> {
    /// The flag and the leaves of each term, in the order of the updates.
    pub fn terms(&self) -> Scalars<'a> {
        self.terms.borrow().iter().flat_map(RegisterList::get).collect()
    }

    pub(super) fn tally(&self) -> Option<&IterationTally<'a>> {
        self.tally.get()
    }
}

impl<'a> Frame<'a> {
    /// Lowers an update, or gives `false` if it is to be lowered as any other statement.
    pub(in crate::grid) fn update_in_lanes(
        &self,
        share: &ThreadShare<'a>,
        update: &ShareUpdate<'_>,
    ) -> Flow<bool> {
        let shares = &self.kernel.accumulators.shares;
        // A scan's terms come from its first pass, and all others from the body itself.
        if share.scanned != shares.is_first_pass() {
            return Ok(false);
        }
        let is_by_threads = self.kernel.request.teams && !self.code.is_in_unison();
        share.lane_updates.is_by_threads.update(|it| it || is_by_threads);
        match share.target {
            ShareTarget::Array(_) => self.admit_array_update(share, update).map(|()| false),
            ShareTarget::Local(_) => self.admit_inner_update(update).map(|()| false),
            _ if is_by_threads && (share.is_checked || !share.is_exact()) => Err(Cause::NoLanes(
                "an inner loop's update of a total of all teams that rounds, or that can overflow,",
            )
            .into()),
            _ if share.is_checked && share.combiner == Combiner::Product => {
                self.keep_factors(share, update).map(|()| true)
            }
            _ if share.is_checked => self.tally_terms(share, update).map(|()| true),
            _ if share.is_exact() && share.scanned => self.contribute(share, update).map(|()| true),
            _ if share.is_exact() || !shares.runs_in_order.get() || self.kernel.request.teams => {
                Ok(false)
            }
            _ => self.keep_terms(share, update).map(|()| true),
        }
    }

    fn overflow_site(&self, combiner: Combiner, step: UpdateStep<'_>) -> MessageSite {
        if let UpdateStep::Operation(operation) = step {
            self.at(operation.line);
        }
        let op = match combiner {
            Combiner::Product => IntegerOp::Mul,
            _ if step.subtracts() => IntegerOp::Sub,
            _ => IntegerOp::Add,
        };
        self.site(op.overflow_message(), &[])
    }

    fn tally_terms(&self, share: &ThreadShare<'a>, update: &ShareUpdate<'_>) -> Flow<()> {
        let terms = update.steps.iter().map(|(_, operand)| self.scalar(operand));
        let terms = terms.collect::<Flow<Vec<_>>>()?;
        let new = || self.code.in_prologue(|| IterationTally::new(self.code, share.identity[0]));
        let tally = share.lane_updates.tally.get_or_init(new);
        for (&(step, _), term) in update.steps.iter().zip(terms) {
            tally.note(
                term,
                step.subtracts(),
                KernelPanic::at(self.overflow_site(share.combiner, step)),
            );
        }
        Ok(())
    }

    /// A product's tally doesn't tell which update has reached an extreme, so there may be only one.
    fn keep_factors(&self, share: &ThreadShare<'a>, update: &ShareUpdate<'_>) -> Flow<()> {
        self.keep_terms(share, update)?;
        let site = update.steps.first().map(|&(step, _)| self.overflow_site(share.combiner, step));
        match share.lane_updates.overflow.replace(site) {
            None => Ok(()),
            Some(_) => {
                Err(Cause::NoLanes("a checked product that several statements update").into())
            }
        }
    }

    /// The closure runs an inner loop in order, and so skips the operands that the serial loop does.
    fn admit_inner_update(&self, update: &ShareUpdate<'_>) -> Flow<()> {
        let open_loops = &self.kernel.accumulators.shares.open_loops;
        let mut skipped = update.steps.iter().filter(|it| matches!(it.0, UpdateStep::ShortCircuit));
        skipped.try_for_each(|(_, operand)| {
            let (before, dependence) = (open_loops.get(), SerialDependence::ShortCircuit);
            let probe = || self.without_effects(dependence, || self.scalar(operand));
            match self.code.block(probe).1 {
                (Err(refusal @ Stop::Refused(_)), _) => Err(refusal),
                (Ok(_), false) if open_loops.get() == before => Ok(()),
                _ => Err(Cause::NeedsOrder(dependence).into()),
            }
        })
    }

    fn keep_terms(&self, share: &ThreadShare<'a>, update: &ShareUpdate<'_>) -> Flow<()> {
        if self.code.is_in_loop() {
            let construct = "an inner loop's update of a total that keeps its terms in order";
            return Err(Cause::NoLanes(construct).into());
        }
        // An operand may leave the iteration, and then none of them counts.
        let operands = update.steps.iter().map(|(_, it)| self.value(it)?.direct()?.leaves());
        for (&(step, _), mut leaves) in update.steps.iter().zip(operands.collect::<Flow<Vec<_>>>()?)
        {
            if step.subtracts() {
                leaves.iter_mut().for_each(|leaf| *leaf = -*leaf);
            }
            leaves.insert(0, self.code.bool(true));
            share.lane_updates.terms.borrow_mut().push(RegisterList::holding(&leaves));
        }
        Ok(())
    }

    /// The lanes update an array one statement at a time, which only one statement can't reorder.
    fn admit_array_update(&self, share: &ThreadShare<'a>, update: &ShareUpdate<'_>) -> Flow<()> {
        let LaneUpdates { array_terms, overflow, .. } = &share.lane_updates;
        array_terms.update(|count| count + update.steps.len());
        let subtracts = update.steps.iter().any(|(step, _)| step.subtracts());
        let only_rises =
            share.combiner == Combiner::Sum && !subtracts && !share.identity[0].is_signed();
        let construct = if share.is_checked && !only_rises {
            "a reduced array with overflow checks that is not a sum of unsigned terms"
        } else if !share.is_exact() && share.combiner != Combiner::Sum {
            "an array of floats that is reduced by another operator than `+`"
        } else if !share.is_exact() && (array_terms.get() > 1 || self.code.is_in_loop()) {
            "a reduced array of floats that gets several terms from one iteration"
        } else {
            let step = update.steps.first().filter(|_| share.is_checked);
            overflow.replace(step.map(|&(step, _)| self.overflow_site(share.combiner, step)));
            return Ok(());
        };
        Err(Cause::NoLanes(construct).into())
    }
}
