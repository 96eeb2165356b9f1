//! A `#[parallel_for]` inside `#[teams_distribute]`.
//!
//! The kernel has it twice. One thread can run it as it is written, which is always right. The
//! team's threads share its iterations instead if its code is seen to allow that.

use super::faults::Alarm;
use super::independence::are_independent;
use super::shares::InnerShare;
use crate::Cause;
use crate::code::{Flow, Mark, Marks, Register, Stop};
use crate::language::Frame;
use crate::memory::Value;
use crate::number::{Scalar, U64};
use omp_ir::{Block, Label};
use omp_plan::AccessKind;
use omp_syntax::{Expr, For, Statement};

/// What the directive says of an inner loop.
#[derive(Clone, Copy)]
struct Options {
    /// Its position among the inner loops of its team.
    number: u64,
    /// How many loops `collapse` fuses, or 0 if one thread must run it.
    depth: usize,
    /// Whether the user vouches for it with `unsafe(independent)`.
    is_vouched: bool,
}

/// What one of the fused loops runs over.
struct Axis<'a> {
    items: Value<'a>,
    count: Scalar<'a>,
}

struct InnerLoop<'f, 'a> {
    frame: &'f Frame<'a>,
    options: Options,
    /// The fused loops, outermost first.
    nest: Vec<&'f For>,
    shares: &'f [InnerShare<'a>],
    alarm: Alarm<'a>,
}

impl<'a> Frame<'a> {
    /// `for .. in team_loop(items, number, depth, is_vouched)`. It ends in a barrier.
    pub fn inner_loop(&self, looped: &For, arguments: &[Expr]) -> Flow<()> {
        let (code, team, reports) = (self.code, &self.kernel.team, self.kernel.reports);
        let [items, number, depth, is_vouched] = arguments else { return Err(Stop::mismatch()) };
        self.require_unison()?;
        let (shares, items) = (team.shares.take(), self.iterator(self.value(items)?)?);
        let options = Options {
            number: self.known(number)?,
            depth: self.known(depth)? as usize,
            is_vouched: self.known(is_vouched)? != 0,
        };
        let nest = std::iter::successors(Some(looped), |outer| sole_loop(&outer.body));
        let nest = nest.take(options.depth.max(1)).collect();
        let inner = InnerLoop { frame: self, options, nest, shares: &shares, alarm: team.alarm()? };

        let printed_before = reports.print_sites();
        let (in_order, loans) = team.lend_registers(|| inner.in_order(&items))?;
        let may_share = inner.nest.len() == options.depth
            && reports.print_sites() == printed_before
            && !self.kernel.request.is_in_order();
        code.labelled(|done| {
            if may_share {
                match code.labelled(|give_up| inner.try_in_parallel(items, done, give_up)) {
                    Err(Stop::Refused(cause)) if matches!(*cause, Cause::NeedsOrder(_)) => {}
                    other => other?,
                }
            }
            code.append(in_order);
            Ok(())
        })?;
        team.heed(&inner.alarm)?;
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
    fn in_order(&self, items: &Value<'a>) -> Flow<()> {
        self.on_one_thread(|| self.frame.traverse(items, &|item| self.run_body(self.nest[0], item)))
    }

    fn on_one_thread(&self, run: impl FnOnce() -> Flow<()>) -> Flow<()> {
        let (code, team) = (self.frame.code, &self.frame.kernel.team);
        code.barrier();
        team.watch(&self.alarm, || code.usize(0), || code.when(team.all().rank.equals(0), run))
    }

    fn run_body(&self, looped: &For, item: Value<'a>) -> Flow<()> {
        let frame = self.frame;
        frame.bind_value(&looped.pattern, item)?;
        let run = |after: &_| frame.iteration(looped.label, after, &looped.body);
        frame.code.join(|after| run(after).map(|()| Value::UNIT)).map(drop)
    }

    /// Leaves `done` once the loop has run. Otherwise it has had no effect.
    fn try_in_parallel(&self, items: Value<'a>, done: Label, give_up: Label) -> Flow<()> {
        let (frame, code) = (self.frame, self.frame.code);
        let Some((axes, are_fixed)) = self.axes(items, done)? else { return Ok(()) };
        let count = axes.iter().fold(code.usize(1), |count, axis| count * axis.count);
        let iterate = |number| self.iterate(&axes, &trips(&axes, number));
        if !self.options.is_vouched {
            let counts: Vec<_> = axes.iter().map(|axis| axis.count).collect();
            let (iteration, marks) = self.probe(|| {
                // The serial loops evaluate these again, after iterations that may change them.
                self.nest[1..].iter().try_for_each(|it| frame.value(&it.items).map(drop))?;
                let trips = (0..axes.len()).filter_map(|axis| code.mark(Mark::Axis(axis), &[]));
                self.iterate(&axes, &trips.collect::<Vec<_>>())
            })?;
            code.when(!are_independent(code, iteration, &marks, &counts)?, || {
                frame.kernel.reports.note_race(self.options.number)?;
                if !are_fixed {
                    return code.leave(give_up);
                }
                // One flat loop isn't unrolled, which counts where a driver runs both arms under
                // masks. The remainder changes nothing, but shows the optimizer the number's range.
                let iterate = |number: Scalar<'a>| iterate(number.divided_by(count).1);
                self.on_one_thread(|| code.count(count.like(0), count, iterate))?;
                code.leave(done)
            })?;
        }
        self.in_parallel(count, &iterate)?;
        code.leave(done)
    }

    /// Has the threads share the iterations with the numbers below `count`.
    fn in_parallel(&self, count: Scalar<'a>, iterate: &dyn Fn(Scalar<'a>) -> Flow<()>) -> Flow<()> {
        let (code, team) = (self.frame.code, &self.frame.kernel.team);
        let current: Register<'a> = code.register(U64);
        let run = |number| {
            current.set(number);
            iterate(number)
        };
        code.barrier();
        self.frame.share_iterations((self.shares, &self.alarm), count, iterate, |lanes, order| {
            team.watch(&self.alarm, || current.get(), || lanes.share(count, order, run))
        })
    }

    /// Evaluates what the fused loops run over, unless that has an effect or their items can only
    /// be had in turn. It leaves `done` where the serial loops would never get to the next one.
    /// The flag says that the inner ones read no shared memory, so no iteration can change them.
    fn axes(&self, items: Value<'a>, done: Label) -> Flow<Option<(Vec<Axis<'a>>, bool)>> {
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
        let mut axes = vec![Axis { count: frame.length(&items)?, items }];
        for looped in &self.nest[1..] {
            code.when(axes[axes.len() - 1].count.equals(0), || code.leave(done))?;
            let items = evaluate(looped)?;
            axes.push(Axis { count: frame.length(&items)?, items });
        }
        Ok(Some((axes, marks.accesses().next().is_none())))
    }

    /// One iteration, given its trip of each axis.
    fn iterate(&self, axes: &[Axis<'a>], trips: &[Scalar<'a>]) -> Flow<()> {
        let (frame, last) = (self.frame, axes.len() - 1);
        let item = |axis: usize| frame.item(&axes[axis].items, trips[axis]);
        (0..last).try_for_each(|axis| frame.bind_value(&self.nest[axis].pattern, item(axis)?))?;
        self.run_body(self.nest[last], item(last)?)
    }

    /// What one thread does in `fill`, with marks. It is no part of the kernel.
    fn probe(&self, fill: impl FnOnce() -> Flow<()>) -> Flow<(Block, Marks)> {
        let (code, reports) = (self.frame.code, self.frame.kernel.reports);
        code.marked(reports.status, || code.in_unison(false, || reports.catch(fill, || Ok(()))))
    }
}

/// The trip of each axis in the iteration with this number.
fn trips<'a>(axes: &[Axis<'a>], mut number: Scalar<'a>) -> Vec<Scalar<'a>> {
    let mut trips = Vec::new();
    for axis in axes[1..].iter().rev() {
        let (rest, trip) = number.divided_by(axis.count);
        trips.insert(0, trip);
        number = rest;
    }
    trips.insert(0, number);
    trips
}

/// The loop that is all of `body`.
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
