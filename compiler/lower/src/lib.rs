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
//! | `team` | What a team's threads do together: inner loops, their race check, totals. |
//! | `grid` | The loop around the body, reductions and scans. |
//! | `pipeline` | Which kernels a loop needs, their passes, and fitting them to the device. |

#![forbid(unsafe_code)]

mod builtin;
mod code;
mod dependence;
mod error;
mod grid;
mod language;
mod lowered;
mod memory;
mod message;
mod number;
mod pipeline;
mod remaining;
mod request;
mod team;

pub use dependence::Dependence;
pub use error::{Cause, Unsupported};
pub use lowered::{AxisValues, BufferRole, Lowered, Numbers, Stage, Workspace};
pub use message::{Failure, MAX_ITERATIONS, Outcome, PRINT_BUFFER_WORDS};
pub use pipeline::lower;
pub use remaining::RemainingCheck;
pub use request::*;

use lowered::Purpose;
