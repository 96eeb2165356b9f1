//! Turns a marked loop's syntax and types into kernel IR, at its first launch.

#![forbid(unsafe_code)]
#![allow(dead_code)]

mod error;
mod lowered;
mod message;
mod request;

pub use error::{Cause, Unsupported};
pub use lowered::{AxisValues, BufferRole, Lowered};
pub use message::{Failure, MAX_ITERATIONS, Outcome, PRINT_BUFFER_WORDS};
pub use request::*;

/// The optimized and validated kernel of a loop.
pub fn lower(request: &Request<'_>) -> Result<Lowered, Unsupported> {
    let cause = Cause::Construct { what: "run this loop", remedy: "run it on the host" };
    Err(Unsupported { cause, file: (request.body)().file, line: 0 })
}
