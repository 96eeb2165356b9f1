//! A `#[parallel_for]` inside `#[teams_distribute]`.
//!
//! The kernel holds two versions of the loop. In the serial one, which is always correct, one
//! thread runs the loop as written. The parallel one is taken if the race check shows that the
//! iterations are independent.

use super::faults::FaultFlag;
use super::independence::{Scope, are_independent};
use super::shares::{HostOrder, InnerShare};
use crate::code::{Flow, Mark, Marks, Register, Stop};
use crate::language::Frame;
use crate::memory::Value;
use crate::number::{Scalar, U64};
use crate::{Cause, SerialDependence};
use omp_ir::{Block, Label};
use omp_plan::AccessKind;
use omp_syntax::{Expr, For, Statement};

/// What the directive says of an inner loop.
#[derive(Clone, Copy)]
struct InnerClauses {
    /// Its position among the inner loops of its team.
    number: u64,
    /// How many loops `collapse` fuses, or 0 if one thread must run it.
    depth: usize,
    /// Whether the user vouches for it with `unsafe(independent)`.
    is_vouched: bool,
}

/// The iterator of one of the collapsed loops, and its length.
struct InnerAxis<'a> {
    items: Value<'a>,
    count: Scalar<'a>,
}

struct InnerLoop<'f, 'a> {
    frame: &'f Frame<'a>,
    options: InnerClauses,
    /// The collapsed loops, outermost first.
    nest: Vec<&'f For>,
    shares: &'f [InnerShare<'a>],
    fault_flag: FaultFlag<'a>,
}

impl<'a> Frame<'a> {
    /// Lowers `for .. in team_loop(items, number, depth, is_vouched)`, which ends in a barrier.
    pub fn inner_loop(&self, looped: &For, arguments: &[Expr]) -> Flow<()> {
        let (code, team, reports) = (self.code, &self.kernel.team, self.kernel.reports);
        let [items, number, depth, is_vouched] = arguments else { return Err(Stop::mismatch()) };
        self.require_unison()?;
        let (shares, items) = (team.shares.take(), self.iterator(self.value(items)?)?);
        let options = InnerClauses {
            number: self.known(number)?,
            depth: self.known(depth)? as usize,
            is_vouched: self.known(is_vouched)? != 0,
        };
        let nest = std::iter::successors(Some(looped), |outer| sole_loop(&outer.body));
        let nest = nest.take(options.depth.max(1)).collect();
        let inner = InnerLoop {
            frame: self,
            options,
            nest,
            shares: &shares,
            fault_flag: team.fault_flag()?,
        };

        let printed_before = reports.print_sites();
        let (in_order, loans) = team.lend_registers(|| inner.in_order(&items))?;
        let may_share = inner.nest.len() == options.depth
            && reports.print_sites() == printed_before
            && !self.kernel.request.is_in_order()
            && !inner.has_share(HostOrder::Serial);
        code.labelled(|done| {
            if may_share {
                match code.labelled(|give_up| inner.try_in_parallel(items, done, give_up)) {
                    // With another `min` than std's, the closure spreads nothing after all.
                    Err(Stop::Refused(cause))
                        if *cause == Cause::NeedsOrder(SerialDependence::Operator)
                            && inner.has_share(HostOrder::Spread) =>
                    {
                        return Err(
                            Cause::NoLanes("a reduction of floats by the user's method").into()
                        );
                    }
                    Err(Stop::Refused(cause)) if matches!(*cause, Cause::NeedsOrder(_)) => {}
                    other => other?,
                }
            }
            code.append(in_order);
            Ok(())
        })?;
        team.leave_if_faulted(&inner.fault_flag)?;
        team.end_loans(&loans);
        shares.iter().try_for_each(|share| self.total_up(share))
    }

    /// The bits of a literal that the macro has written.
    pub(super) fn known(&self, literal: &Expr) -> Flow<u64> {
        self.code.known(self.scalar(literal)?).ok_or_else(Stop::mismatch)
    }

    pub(super) fn require_unison(&self) -> Flow<()> {
        let remedy = "put it directly in the body of a `#[teams_distribute]`";
        let refusal = || Stop::construct("share this loop among a team's threads", remedy);
        self.code.is_in_unison().then_some(()).ok_or_else(refusal)
    }
}

impl<'a> InnerLoop<'_, 'a> {
    fn has_share(&self, order: HostOrder) -> bool {
        self.shares.iter().any(|share| share.on_host == Some(order))
    }

    /// Like [`Self::on_one_thread`], but each iteration runs on the thread that has its lane. A
    /// thread that has panicked misses the barriers, which is harmless since they run in lockstep.
    fn in_turns(&self, items: &Value<'a>) -> Flow<()> {
        let (frame, code, team) = (self.frame, self.frame.code, &self.frame.kernel.team);
        let trip = code.in_unison(false, || Register::holding(code.usize(0)));
        let iterate = |item| {
            let turn = trip.get() & (i64::from(team.threads) - 1);
            code.when(team.all().rank.cast(U64).equals(turn), || {
                self.run_body(self.nest[0], item)
            })?;
            code.barrier();
            trip.set(trip.get() + 1);
            Ok(())
        };
        code.barrier();
        team.catch_per_thread(&self.fault_flag, || trip.get(), || frame.traverse(items, &iterate))
    }

    fn in_order(&self, items: &Value<'a>) -> Flow<()> {
        if self.has_share(HostOrder::Spread) {
            if self.has_share(HostOrder::Serial) {
                let construct = "an inner loop that reduces a float, and another total in order,";
                return Err(Cause::NoLanes(construct).into());
            }
            return self.in_turns(items);
        }
        self.on_one_thread(|| self.frame.traverse(items, &|item| self.run_body(self.nest[0], item)))
    }

    fn on_one_thread(&self, run: impl FnOnce() -> Flow<()>) -> Flow<()> {
        let (code, team) = (self.frame.code, &self.frame.kernel.team);
        code.barrier();
        team.catch_per_thread(
            &self.fault_flag,
            || code.usize(0),
            || code.when(team.all().rank.equals(0), run),
        )
    }

    fn run_body(&self, looped: &For, item: Value<'a>) -> Flow<()> {
        let frame = self.frame;
        frame.bind_value(&looped.pattern, item)?;
        let run = |after: &_| frame.iteration(looped.label, after, &looped.body);
        frame.code.join(|after| run(after).map(|()| Value::UNIT)).map(drop)
    }

    /// Writes the parallel version, which breaks to `done` once the loop has run. If it falls
    /// through or breaks to `give_up`, it has had no effect, and the serial version runs.
    fn try_in_parallel(&self, items: Value<'a>, done: Label, give_up: Label) -> Flow<()> {
        let (frame, code) = (self.frame, self.frame.code);
        let Some((axes, are_fixed)) = self.axes(items, done)? else { return Ok(()) };
        let count = axes.iter().fold(code.usize(1), |count, axis| count * axis.count);
        let iterate = |number| self.iterate(&axes, &trips(&axes, number));
        if !self.options.is_vouched {
            let counts: Vec<_> = axes.iter().map(|axis| axis.count).collect();
            let (iteration, marks) = self.probe(|| {
                // The serial nest evaluates its inner iterators again and again, so the race check
                // must see their reads.
                self.nest[1..].iter().try_for_each(|it| frame.value(&it.items).map(drop))?;
                let trips = (0..axes.len()).filter_map(|axis| code.mark(Mark::Axis(axis), &[]));
                self.iterate(&axes, &trips.collect::<Vec<_>>())
            })?;
            code.when(!are_independent(code, iteration, &marks, &counts, Scope::Team)?.0, || {
                // The host runs a team on one thread anyway, and so has no race to warn of.
                if frame.kernel.request.is_for_lanes() {
                    return code.leave(give_up);
                }
                frame.kernel.reports.note_race(self.options.number)?;
                if !are_fixed {
                    return code.leave(give_up);
                }
                // One flat loop is never unrolled, which matters on a driver that runs both arms of
                // a branch under masks. Taking the remainder changes nothing, but shows the
                // optimizer the number's range.
                let iterate = |number: Scalar<'a>| iterate(number.divided_by(count).1);
                self.on_one_thread(|| code.count(count.like(0), count, iterate))?;
                code.leave(done)
            })?;
        }
        self.in_parallel(count, &iterate)?;
        code.leave(done)
    }

    /// Distributes the iterations `0..count` over the team's threads.
    fn in_parallel(&self, count: Scalar<'a>, iterate: &dyn Fn(Scalar<'a>) -> Flow<()>) -> Flow<()> {
        let (code, team) = (self.frame.code, &self.frame.kernel.team);
        let current: Register<'a> = code.register(U64);
        let run = |number| {
            current.set(number);
            iterate(number)
        };
        code.barrier();
        self.frame.share_iterations(
            (self.shares, &self.fault_flag),
            count,
            iterate,
            |lanes, order| {
                team.catch_per_thread(
                    &self.fault_flag,
                    || current.get(),
                    || lanes.share(count, order, run),
                )
            },
        )
    }

    /// Evaluates the iterators of the collapsed loops, or gives `None` if that has a side effect or
    /// one can't be indexed. An empty loop breaks to `done`, since the serial nest wouldn't
    /// evaluate those inside it. The flag says that the inner iterators read no shared memory, so
    /// no iteration can change them.
    fn axes(&self, items: Value<'a>, done: Label) -> Flow<Option<(Vec<InnerAxis<'a>>, bool)>> {
        let (frame, code) = (self.frame, self.frame.code);
        let evaluate = |looped: &For| frame.iterator(frame.value(&looped.items)?);
        let (printed_before, mut are_indexable) =
            (frame.kernel.reports.print_sites(), Frame::is_indexable(&items));
        let (_, marks) = self.probe(|| {
            self.nest[1..].iter().try_for_each(|looped| {
                evaluate(looped).map(|items| are_indexable &= Frame::is_indexable(&items))
            })
        })?;
        let prints = frame.kernel.reports.print_sites() > printed_before;
        if !are_indexable || prints || marks.accesses().any(|kind| kind != AccessKind::Read) {
            return Ok(None);
        }
        let mut axes = vec![InnerAxis { count: frame.length(&items)?, items }];
        for looped in &self.nest[1..] {
            code.when(axes[axes.len() - 1].count.equals(0), || code.leave(done))?;
            let items = evaluate(looped)?;
            axes.push(InnerAxis { count: frame.length(&items)?, items });
        }
        Ok(Some((axes, marks.accesses().next().is_none())))
    }

    /// Runs one iteration, given its trip number on each axis.
    fn iterate(&self, axes: &[InnerAxis<'a>], trips: &[Scalar<'a>]) -> Flow<()> {
        let (frame, last) = (self.frame, axes.len() - 1);
        let item = |axis: usize| frame.item(&axes[axis].items, trips[axis]);
        (0..last).try_for_each(|axis| frame.bind_value(&self.nest[axis].pattern, item(axis)?))?;
        self.run_body(self.nest[last], item(last)?)
    }

    /// Lowers `fill` for one thread with marks, for analysis only. The block doesn't join the
    /// kernel.
    fn probe(&self, fill: impl FnOnce() -> Flow<()>) -> Flow<(Block, Marks)> {
        let (code, reports) = (self.frame.code, self.frame.kernel.reports);
        code.marked(reports.status, || code.in_unison(false, || reports.catch(fill, || Ok(()))))
    }
}

/// Splits an iteration's number into its trip number on each axis.
fn trips<'a>(axes: &[InnerAxis<'a>], mut number: Scalar<'a>) -> Vec<Scalar<'a>> {
    let mut trips = Vec::new();
    for axis in axes[1..].iter().rev() {
        let (rest, trip) = number.divided_by(axis.count);
        trips.insert(0, trip);
        number = rest;
    }
    trips.insert(0, number);
    trips
}

/// The `for` loop in `body`, if `body` holds nothing else.
fn sole_loop(body: &Expr) -> Option<&For> {
    match body {
        Expr::For(looped) => Some(looped),
        Expr::Block(block) if block.label.is_none() => {
            match (&block.statements[..], &block.value) {
                ([], value) => sole_loop(value),
                ([Statement::Expr(only)], Expr::Tuple(unit)) if unit.is_empty() => sole_loop(only),
                _ => None,
            }
        }
        _ => None,
    }
}
