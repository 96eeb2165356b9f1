//! The grid-stride loop, in which neighbouring threads run neighbouring iterations.

use crate::Request;
use crate::code::{Code, Flow, Register};
use crate::lowered::Argument;
use crate::memory::{Inputs, Value};
use crate::number::{Scalar, U32, U64};
use omp_ir::{Op, Query};

pub struct Schedule<'a> {
    code: &'a Code,
    /// Counts through all the collapsed loops at once.
    pub iteration: Register<'a>,
    total: Scalar<'a>,
    stride: Scalar<'a>,
    axes: Vec<Axis<'a>>,
}

struct Axis<'a> {
    start: Scalar<'a>,
    step: Scalar<'a>,
    count: Scalar<'a>,
}

impl<'a> Schedule<'a> {
    pub fn new(code: &'a Code, inputs: &Inputs<'a>, request: &Request<'_>) -> Self {
        let counter = if request.variant.short { U32 } else { U64 };
        let query = |query| code.op(U32, Op::Query(query)).cast(counter);
        let team_size = i64::from(request.team_size());
        let axes = request.axes.iter().enumerate().map(|(number, axis)| {
            let start = inputs.argument(Argument::Start(number)).cast(axis.ty);
            let step = match axis.unit_step {
                true => start.like(1),
                false => inputs.argument(Argument::Step(number)).cast(axis.ty),
            };
            Axis { start, step, count: inputs.argument(Argument::Count(number)).cast(counter) }
        });
        Self {
            code,
            axes: axes.collect(),
            iteration: Register::holding(query(Query::Team) * team_size + query(Query::Thread)),
            total: inputs.argument(Argument::Iterations).cast(counter),
            stride: query(Query::Teams) * team_size,
        }
    }

    /// Runs `body` on the axes' values for each of this thread's iterations, in ascending order.
    pub fn run(&self, body: impl Fn(Vec<Value<'a>>) -> Flow<()>) -> Flow<()> {
        let code = self.code;
        code.repeat(|done| {
            let iteration = self.iteration.get();
            code.when(iteration.at_least(self.total), || code.leave(done))?;
            body(self.values(iteration))?;
            self.iteration.set(iteration + self.stride);
            Ok(())
        })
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
