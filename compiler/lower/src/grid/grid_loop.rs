//! The grid-stride loop, in which neighbouring threads or teams run neighbouring iterations.

use super::LoopShape;
use crate::Request;
use crate::code::{Code, Flow, Mark, Register};
use crate::language::Frame;
use crate::lowered::Argument;
use crate::memory::{Inputs, Value};
use crate::number::{Scalar, U32, U64};
use crate::team::IterationOrder;
use omp_front::Primitive;
use omp_ir::Query;

/// The loop that hands a thread or a team its iterations.
pub struct GridLoop<'a> {
    code: &'a Code,
    /// The current iteration's number, counted through all the collapsed loops.
    pub iteration: Register<'a>,
    pub total: Scalar<'a>,
    pub loop_shape: LoopShape,
    /// The distance between a thread's iterations within a batch.
    spacing: i64,
    /// The distance between a thread's batches.
    stride: Scalar<'a>,
    axes: Vec<GridAxis<'a>>,
}

/// The values of one collapsed loop. `start` and `step` may be narrower than the variable.
struct GridAxis<'a> {
    ty: Primitive,
    start: Scalar<'a>,
    step: Scalar<'a>,
    count: Scalar<'a>,
}

impl<'a> GridLoop<'a> {
    pub fn new(inputs: &Inputs<'a>, request: &Request<'_>, loop_shape: LoopShape) -> Self {
        let code = inputs.code;
        let counter = if request.variant.short { U32 } else { U64 };
        let query = |query| code.query(query).cast(counter);
        // The vector compiler finds the ranges for itself.
        let is_small = request.variant.small_axes && !request.is_for_lanes();
        let axes = request.axes.iter().enumerate().map(|(number, axis)| {
            let narrow = match axis.ty {
                Primitive::Int { bits: 64, signed } if is_small => {
                    Primitive::Int { bits: 32, signed }
                }
                ty => ty,
            };
            let start = inputs.argument(Argument::Start(number)).cast(narrow);
            let step = match axis.unit_step {
                true => start.like(1),
                false => inputs.argument(Argument::Step(number)).cast(narrow),
            };
            let count = inputs.argument(Argument::Count(number)).cast(counter);
            GridAxis { ty: axis.ty, start, step, count }
        });
        let (axes, total) = (axes.collect(), inputs.argument(Argument::Iterations).cast(counter));
        let (mut first, mut stride) = (query(Query::Team), query(Query::Teams));
        let threads = i64::from(request.threads());
        if !request.teams {
            let (thread, per_team) =
                (query(Query::Thread), threads * i64::from(loop_shape.batch()));
            (first, stride) = (first * per_team + thread, stride * per_team);
            if request.threads() < request.team_size() {
                first = thread.below(threads).select(first, total);
            }
        }
        Self {
            code,
            axes,
            iteration: Register::holding(first),
            total,
            loop_shape,
            spacing: threads,
            stride,
        }
    }

    /// Runs each of this thread's iterations, or its team's, in ascending order.
    pub fn run(&self, frame: &Frame<'a>) -> Flow<()> {
        match self.loop_shape {
            _ if frame.kernel.request.keeps_order() => self.run_contiguous(frame),
            LoopShape::Once => {
                let iteration = self.iteration.get();
                let is_due =
                    self.code.bool(frame.kernel.request.teams) | iteration.below(self.total);
                self.code.when(is_due, || self.iterate(frame, iteration))
            }
            LoopShape::Strided => self.run_while_whole(frame, 1, self.stride),
            LoopShape::Batched => {
                self.run_while_whole(frame, self.loop_shape.batch(), self.stride)?;
                self.run_while_whole(frame, 1, self.stride.like(self.spacing))
            }
        }
    }

    /// Gives each team a contiguous run of the iterations, and each thread a contiguous part of
    /// that run, so that their shares can be combined in iteration order.
    fn run_contiguous(&self, frame: &Frame<'a>) -> Flow<()> {
        let [team, teams] =
            [Query::Team, Query::Teams].map(|it| self.code.query(it).cast(self.total.ty));
        let each = self.total.div_ceil(teams);
        let start = (team * each).min(self.total);
        let (count, iterate) = (each.min(self.total - start), |it| self.iterate(frame, start + it));
        match frame.kernel.request.teams {
            true => self.code.count(count.like(0), count, iterate),
            false => frame.kernel.team.all().share(count, IterationOrder::Contiguous, iterate),
        }
    }

    /// Runs `batch` iterations at a time, and stops at the start of the first incomplete batch.
    ///
    /// The exit test is at the bottom of the loop. With the test at the top, a driver that masks
    /// lanes would run the whole body once more.
    fn run_while_whole(&self, frame: &Frame<'a>, batch: u32, stride: Scalar<'a>) -> Flow<()> {
        let (code, last) = (self.code, i64::from(batch) - 1);
        let is_whole = || (self.iteration.get() + last * self.spacing).below(self.total);
        code.when(is_whole(), || {
            code.repeat(|done| {
                let first = self.iteration.get();
                (0..=last)
                    .try_for_each(|it| self.iterate_beyond(frame, first, it * self.spacing))?;
                self.iteration.set(first + stride);
                code.when(!is_whole(), || code.leave(done))
            })
        })
    }

    /// Runs the body on the axes' values for one iteration.
    pub fn iterate(&self, frame: &Frame<'a>, iteration: Scalar<'a>) -> Flow<()> {
        self.iterate_beyond(frame, iteration, 0)
    }

    /// Runs the body on the marks of the axes, for the race check.
    pub fn iterate_marked(&self, frame: &Frame<'a>) -> Flow<()> {
        let values = self.axes.iter().enumerate().filter_map(|(number, axis)| {
            let counter = self.code.mark(Mark::Axis(number), &[])?;
            Some(Value::from(axis.start + counter.cast(axis.ty) * axis.step))
        });
        self.code
            .in_unison(frame.kernel.request.teams, || frame.clone().run(values.collect()).map(drop))
    }

    pub fn counts(&self) -> Vec<Scalar<'a>> {
        self.axes.iter().map(|axis| axis.count).collect()
    }

    fn iterate_beyond(&self, frame: &Frame<'a>, first: Scalar<'a>, distance: i64) -> Flow<()> {
        let request = frame.kernel.request;
        self.iteration.set((first + distance).cast(self.total.ty));
        let values = match request.axes {
            // Added last, in the variable's width, the distance becomes a constant offset in each
            // address.
            [axis] if axis.unit_step => vec![self.values(first)[0] + distance],
            _ => self.values(first + distance),
        };
        let run = || frame.clone().run(values.into_iter().map(Value::from).collect()).map(drop);
        self.code.in_unison(request.teams, run)
    }

    fn values(&self, iteration: Scalar<'a>) -> Vec<Scalar<'a>> {
        let (mut rest, mut values) = (iteration, Vec::new());
        for (number, axis) in self.axes.iter().enumerate().rev() {
            let mut counter = rest;
            if number > 0 {
                rest = rest.divided_by(axis.count).0;
                counter = counter - rest * axis.count;
            }
            values.insert(0, (axis.start + counter.cast(axis.start.ty) * axis.step).cast(axis.ty));
        }
        values
    }
}
