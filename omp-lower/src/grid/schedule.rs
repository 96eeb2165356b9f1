//! The grid-stride loop, in which neighbouring threads or teams run neighbouring iterations.

use crate::Request;
use crate::code::{Code, Flow, Register};
use crate::language::Frame;
use crate::lowered::Argument;
use crate::memory::{Inputs, Value};
use crate::number::{Scalar, U32, U64};
use omp_ir::Query;

pub struct Schedule<'a> {
    code: &'a Code,
    /// Counts through all the collapsed loops at once.
    pub iteration: Register<'a>,
    pub total: Scalar<'a>,
    stride: Scalar<'a>,
    axes: Vec<Axis<'a>>,
}

struct Axis<'a> {
    start: Scalar<'a>,
    step: Scalar<'a>,
    count: Scalar<'a>,
}

impl<'a> Schedule<'a> {
    pub fn new(inputs: &Inputs<'a>, request: &Request<'_>) -> Self {
        let code = inputs.code;
        let counter = if request.variant.short { U32 } else { U64 };
        let query = |query| code.query(query).cast(counter);
        let axes = request.axes.iter().enumerate().map(|(number, axis)| {
            let start = inputs.argument(Argument::Start(number)).cast(axis.ty);
            let step = match axis.unit_step {
                true => start.like(1),
                false => inputs.argument(Argument::Step(number)).cast(axis.ty),
            };
            Axis { start, step, count: inputs.argument(Argument::Count(number)).cast(counter) }
        });
        let (axes, total) = (axes.collect(), inputs.argument(Argument::Iterations).cast(counter));
        let (mut first, mut stride) = (query(Query::Team), query(Query::Teams));
        if !request.teams {
            let (thread, threads) = (query(Query::Thread), i64::from(request.threads()));
            (first, stride) = (first * threads + thread, stride * threads);
            if request.threads() < request.team_size() {
                first = thread.below(threads).select(first, total);
            }
        }
        Self { code, axes, iteration: Register::holding(first), total, stride }
    }

    /// Runs each of this thread's iterations, or its team's, in ascending order.
    pub fn run(&self, frame: &Frame<'a>) -> Flow<()> {
        let code = self.code;
        code.repeat(|done| {
            let iteration = self.iteration.get();
            code.when(iteration.at_least(self.total), || code.leave(done))?;
            self.iterate(frame, iteration)?;
            self.iteration.set(iteration + self.stride);
            Ok(())
        })
    }

    /// Runs the body on the axes' values for one iteration.
    pub fn iterate(&self, frame: &Frame<'a>, iteration: Scalar<'a>) -> Flow<()> {
        self.iteration.set(iteration);
        let run = || frame.clone().run(self.values(iteration)).map(drop);
        self.code.in_unison(frame.kernel.request.teams, run)
    }

    fn values(&self, iteration: Scalar<'a>) -> Vec<Value<'a>> {
        let (mut rest, mut values) = (iteration, Vec::new());
        for (number, axis) in self.axes.iter().enumerate().rev() {
            let mut counter = rest;
            if number > 0 {
                rest = rest.divided_by(axis.count).0;
                counter = counter - rest * axis.count;
            }
            values.insert(0, (axis.start + counter.cast(axis.start.ty) * axis.step).into());
        }
        values
    }
}
