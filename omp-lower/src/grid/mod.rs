//! The kernel around a loop's body: which thread runs which iterations, and what follows them.

mod finish;
mod reduction;
mod schedule;

pub use finish::finish;

use crate::code::{Code, Flow};
use crate::language::{Lowering, Origin, Reports};
use crate::lowered::Argument;
use crate::memory::Inputs;
use crate::message::Messages;
use crate::{BufferRole, Request};
use omp_syntax::Line;
use schedule::Schedule;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// What is known of a kernel once it is written, before its parameters are pruned.
pub struct Draft {
    buffers: Vec<BufferRole>,
    arguments: Vec<Argument>,
    messages: Messages,
    /// The status buffer, if the body has loops that a driver could cut.
    watched: Option<omp_ir::Buffer>,
}

/// Writes the whole kernel, and keeps `position` at the user's code that it has got to.
pub fn write(
    code: &Code,
    request: &Request<'_>,
    position: &Cell<(&'static str, Line)>,
) -> Flow<Draft> {
    let inputs = Inputs::new(code);
    let schedule = Schedule::new(code, &inputs, request);
    let reports = Reports::new(code, &inputs, schedule.iteration);
    let kernel = Rc::new(Lowering {
        code,
        request,
        inputs: &inputs,
        reports: &reports,
        captures: request.captures.iter().map(|it| inputs.capture(it)).collect::<Flow<_>>()?,
        accumulators: reduction::accumulators(code, request)?,
        position,
        callables: RefCell::default(),
        products: RefCell::default(),
    });
    let frame = kernel.frame(request.body, Origin::User, &[]);

    // All of the reporting vanishes if nothing leaves `faulted`.
    code.labelled(|done| {
        code.labelled(|faulted| {
            reports.faulted.get_or_init(|| faulted);
            schedule.run(|axes| frame.clone().run(axes).map(drop))?;
            code.leave(done)
        })?;
        reports.record_fault();
        Ok(())
    })?;
    let watched = (code.loops() > 1).then_some(reports.status);
    reduction::combine(&frame)?;
    Ok(Draft {
        buffers: inputs.buffers.take(),
        arguments: inputs.arguments.take(),
        messages: reports.messages(),
        watched,
    })
}
