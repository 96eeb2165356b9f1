//! Prefix scans, in three kernels.
//!
//! The iterations are cut into one contiguous *run* for each *unit*: a subgroup, or a team where
//! there are no subgroups. The first kernel stores each run's total. The second turns the totals
//! into each run's starting value. In the third, a unit goes through its run a *row* at a time, one
//! iteration per thread, and hands each iteration the running total that it would see in the serial
//! loop.

use super::GridLoop;
use crate::code::{Flow, Register, RegisterList, Scalars};
use crate::language::Frame;
use crate::lowered::Argument;
use crate::memory::{MemoryPlace, MemoryRegion};
use crate::number::{Scalar, U64};
use crate::team::{IterationOrder, ThreadGroup};
use crate::{BufferRole, Combiner, Request, Workspace, WorkspacePurpose};
use omp_front::Type;
use omp_ir::Query;

/// How many rows a unit reads before it combines any, so that enough loads are in flight.
pub fn rows(request: &Request<'_>) -> u32 {
    let is_cheap = request.reductions.iter().all(|it| it.combiner != Combiner::User);
    if is_cheap && request.capabilities.subgroups { 4 } else { 1 }
}

/// All of a loop's scanned accumulators, as one list of primitives.
pub struct GridScan<'f, 'a> {
    frame: &'f Frame<'a>,
    grid_loop: &'f GridLoop<'a>,
    /// The positions of the scanned accumulators among the request's reductions.
    members: Vec<usize>,
    identity: Scalars<'a>,
    /// The threads of this unit, its number, and the number of units.
    lanes: ThreadGroup<'a>,
    unit: Scalar<'a>,
    units: Scalar<'a>,
    /// A workspace with one value for each unit, and then the grand total.
    carries: MemoryPlace<'a>,
}

impl<'f, 'a> GridScan<'f, 'a> {
    pub fn new(frame: &'f Frame<'a>, grid_loop: &'f GridLoop<'a>) -> Self {
        let (code, kernel, counter) = (frame.code, &frame.kernel, grid_loop.total.ty);
        let (team, reductions) = (&kernel.team, kernel.request.reductions);
        let members: Vec<_> = (0..reductions.len()).filter(|&it| reductions[it].scanned).collect();
        let identity: Scalars<'a> =
            members.iter().flat_map(|&it| kernel.accumulators.identities[it].clone()).collect();

        let bytes = 8 * identity.len() * (team.most_subgroups() as usize + 1);
        let role = BufferRole::Workspace(Workspace { purpose: WorkspacePurpose::Carries, bytes });
        let region = MemoryRegion::Buffer(kernel.inputs.buffer(role, "carries", true));
        let carries = MemoryPlace::start(code, region, Type::Primitive(U64));

        let (mut lanes, mut unit) = (team.all(), code.query(Query::Team).cast(counter));
        let mut units = kernel.inputs.argument(Argument::Teams).cast(counter);
        if let Some(subgroup) = team.subgroup() {
            let per_team = lanes.width.divided_by(subgroup.width).0.cast(counter);
            unit = unit * per_team + code.query(Query::Subgroup).cast(counter);
            (lanes, units) = (subgroup, units * per_team);
        }
        Self { frame, grid_loop, members, identity, lanes, unit, units, carries }
    }

    /// Writes the first kernel, which stores the total of each unit's run.
    pub fn total_runs(&self) -> Flow<()> {
        let (code, kernel) = (self.frame.code, &self.frame.kernel);
        let ([start, end], total) = (self.run(), RegisterList::holding(&self.identity));
        // A user's operator may not commute.
        let is_declared = |&it: &usize| kernel.request.reductions[it].combiner == Combiner::User;
        let in_order = self.members.iter().any(is_declared);
        let order = if in_order { IterationOrder::Contiguous } else { IterationOrder::Interleaved };
        self.lanes.share(end - start, order, |offset| {
            total.update(|total| self.combine(total, self.contribution(start + offset)?))
        })?;
        total.update(|share| kernel.team.group_total(share, &|a, b| self.combine(a, b)))?;
        code.when(self.lanes.rank.equals(0), || self.carry(self.unit).write_words(&total.get()))
    }

    /// Writes the second kernel, in which one team replaces each run's total with its starting
    /// value.
    pub fn carry_across_runs(&self) -> Flow<()> {
        let (code, kernel) = (self.frame.code, &self.frame.kernel);
        let (lanes, running) = (kernel.team.all(), RegisterList::holding(&self.identity));
        let absorb = |unit| running.update(|it| self.combine(it, self.carried(unit)));
        lanes.share(self.units, IterationOrder::Contiguous, absorb)?;
        let combine = |a, b| self.combine(a, b);
        running.update(|share| kernel.team.prefix(share, self.identity.clone(), &combine))?;

        let originals = self.originals();
        lanes.share(self.units, IterationOrder::Contiguous, |unit| {
            let start = self.combine(originals.clone(), running.get())?;
            absorb(unit)?;
            self.carry(unit).write_words(&start)?;
            let is_last = (unit + 1).equals(self.units);
            code.when(is_last, || self.carry(self.units).write_words(&running.get()))
        })
    }

    /// Writes the third kernel, which runs the body. It leaves the grand total in the first team's
    /// accumulators.
    pub fn apply(&self) -> Flow<()> {
        let (code, [start, end]) = (self.frame.code, self.run());
        self.apply_by_rows(start, end)?;
        self.set(self.identity.clone())?;
        code.when(code.query(Query::Team).equals(0), || self.set(self.carried(self.units)))
    }

    fn apply_by_rows(&self, start: Scalar<'a>, end: Scalar<'a>) -> Flow<()> {
        let (code, kernel) = (self.frame.code, &self.frame.kernel);
        let (rows, width) = (i64::from(rows(kernel.request)), self.lanes.width.cast(end.ty));
        let (base, carry) =
            (Register::holding(start), RegisterList::holding(&self.carried(self.unit)));
        // A thread that has failed still takes part in the shuffles.
        let has_failed = Register::holding(code.bool(false));
        let is_due = |it: Scalar<'a>| self.lanes.gets_work() & it.below(end);
        code.repeat(|done| {
            code.when(base.get().at_least(end), || code.leave(done))?;
            let first = base.get() + self.lanes.rank.cast(end.ty);
            let contribution = |row| {
                let (it, value) = (first + width * row, RegisterList::holding(&self.identity));
                code.when(is_due(it), || value.update(|_| self.contribution(it))).map(|()| value)
            };
            let values = (0..rows).map(contribution).collect::<Flow<Vec<_>>>()?;
            for value in &values {
                let combine = |a, b| self.combine(a, b);
                let [before, total] = kernel.team.group_scan(value.get(), carry.get(), &combine)?;
                value.set(&before);
                carry.update(|carry| combine(carry, total))?;
            }
            // Each trip shifts the rows' values down by one register, so that the body is lowered
            // only once.
            code.count(end.like(0), end.like(rows), |row| {
                let it = first + width * row;
                code.when(is_due(it) & !has_failed.get(), || {
                    self.set(values[0].get())?;
                    kernel.reports.catch(
                        || self.grid_loop.iterate(self.frame, it),
                        || kernel.reports.record_fault().map(|()| has_failed.set(code.bool(true))),
                    )
                })?;
                values.windows(2).for_each(|pair| pair[0].set(&pair[1].get()));
                Ok(())
            })?;
            base.set(base.get() + width * rows);
            Ok(())
        })
    }

    /// The first iteration of this unit's run, and the one after its last.
    fn run(&self) -> [Scalar<'a>; 2] {
        let (request, total) = (self.frame.kernel.request, self.grid_loop.total);
        let tile = self.lanes.width.cast(total.ty) * i64::from(rows(request));
        let each = total.div_ceil(self.units).div_ceil(tile) * tile;
        let start = (self.unit * each).min(total);
        [start, start + each.min(total - start)]
    }

    /// What an iteration adds to the accumulators. If computing that panics, so will the real
    /// iteration.
    fn contribution(&self, iteration: Scalar<'a>) -> Flow<Scalars<'a>> {
        let known = self.frame.kernel.accumulators.shares.known.borrow().clone();
        let shares: Vec<_> = self.members.iter().map(|&it| known[it].clone()).collect();
        let iterate = || self.grid_loop.iterate(self.frame, iteration);
        Ok(self.frame.first_pass(&shares, iterate)?.concat())
    }

    /// Each scanned accumulator's number, with its part of `leaves`.
    fn split(&self, leaves: Scalars<'a>) -> impl Iterator<Item = (usize, Scalars<'a>)> {
        let (mut leaves, all) = (leaves.into_iter(), &self.frame.kernel.accumulators.identities);
        self.members.iter().map(move |&it| (it, leaves.by_ref().take(all[it].len()).collect()))
    }

    fn set(&self, leaves: Scalars<'a>) -> Flow<()> {
        self.split(leaves).try_for_each(|(it, part)| self.frame.kernel.accumulators.set(it, part))
    }

    fn combine(&self, a: Scalars<'a>, b: Scalars<'a>) -> Flow<Scalars<'a>> {
        let pairs = self.split(a).zip(self.split(b));
        let parts = pairs.map(|((member, a), (_, b))| self.frame.combine(member, a, b));
        Ok(parts.collect::<Flow<Vec<_>>>()?.concat())
    }

    /// The variables' values before the loop.
    fn originals(&self) -> Scalars<'a> {
        let all = self.frame.kernel.accumulators.originals(self.frame.kernel.inputs);
        self.members.iter().flat_map(|&it| all[it].clone()).collect()
    }

    fn carry(&self, unit: Scalar<'a>) -> MemoryPlace<'a> {
        self.carries.advanced(unit.cast(U64) * self.identity.len() as i64)
    }

    fn carried(&self, unit: Scalar<'a>) -> Scalars<'a> {
        self.carry(unit).read_words(&self.identity)
    }
}
