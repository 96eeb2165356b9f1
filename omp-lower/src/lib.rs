//! Turns a marked loop's syntax and types into kernel IR, at its first launch.
//!
//! [`lower`] evaluates the body as an interpreter would, with IR registers for numbers and every
//! call inlined. It writes plain, wasteful code and leaves the rest to the IR's optimizer.
//!
//! | Folder | Job |
//! |---|---|
//! | `code` | The IR that is being written, and its control flow. |
//! | `number` | Rust's numbers in IR registers. |
//! | `memory` | Values, places, references, and what is captured. |
//! | `language` | Expressions, patterns, calls and panics. |
//! | `builtin` | The functions and methods of std. |
//! | `grid` | The loop around the body, reductions, and the passes. |

#![forbid(unsafe_code)]

mod builtin;
mod code;
mod error;
mod grid;
mod language;
mod lowered;
mod memory;
mod message;
mod number;
mod request;

pub use error::{Cause, Unsupported};
pub use lowered::{AxisValues, BufferRole, Lowered};
pub use message::{Failure, MAX_ITERATIONS, Outcome, PRINT_BUFFER_WORDS};
pub use request::*;

use code::{Code, Stop};
use std::cell::Cell;
use std::{panic, thread};

/// Lowering recurses as deep as the inlined code nests, which the caller's stack may not allow.
const STACK_BYTES: usize = 256 << 20;

/// The optimized and validated kernel of a loop.
pub fn lower(request: &Request<'_>) -> Result<Lowered, Unsupported> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        match builder.spawn_scoped(scope, || lower_here(request)) {
            Ok(thread) => thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
            Err(_) => lower_here(request),
        }
    })
}

fn lower_here(request: &Request<'_>) -> Result<Lowered, Unsupported> {
    let body = (request.body)();
    let start = (body.file, omp_syntax::Function::decode(body.syntax).line);
    let refusal = |cause, (file, line)| Unsupported { cause, file, line };
    let (code, position) = (Code::new(request.name, request.team_size()), Cell::new(start));
    let draft = grid::write(&code, request, &position).map_err(|stop| match stop {
        Stop::Refused(cause) => refusal(*cause, position.get()),
        Stop::Diverged => unreachable!("every thread reaches the kernel's end"),
    })?;
    grid::finish(code.finish(), draft, request).map_err(|cause| refusal(cause, start))
}
