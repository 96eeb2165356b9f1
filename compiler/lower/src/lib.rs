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
//!
//! The comments use these terms:
//!
//! | Term | Meaning |
//! |---|---|
//! | plain type | A type made of primitives alone, with no reference or closure. |
//! | leaves | The primitives of a plain value, in order. |
//! | word | A primitive's bits in a `u64`, which is how values cross between host and device. |
//! | in unison | Run by all of a team's threads alike, as the body of `#[teams_distribute]` is. |
//! | leader | Thread 0 of a team, which makes the side effects of code in unison. |
//! | share | One thread's partial result of a reduction or a scan. |
//! | first pass | The run of a scan's iterations that only finds what each adds to the total. |
//! | in order | Run by one thread, as the serial loop is. This fallback is always right. |
//! | site | A place in a kernel that can panic or print. |

#![forbid(unsafe_code)]

mod assumptions;
mod builtin;
pub mod claims;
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
mod race_check;
mod remaining;
mod request;
mod team;

pub use assumptions::Assumptions;
pub use dependence::SerialDependence;
pub use error::{Cause, Unsupported};

pub use grid::{Extreme, TalliedTotal};
pub use lowered::{
    ArrayUse, AxisValues, BufferRole, Lowered, Numbers, REDUCTION_LANES, Stage, TEAM_LANES,
    Workspace,
};
pub use message::{Handover, KernelPanic, MAX_ITERATIONS, Outcome, PRINT_BUFFER_WORDS};
pub use pipeline::{is_leafwise, lower, lower_race_check};
pub use race_check::{OffsetRun, RaceCheck, Runner};
pub use remaining::RemainingCheck;
pub use request::*;

use lowered::WorkspacePurpose;
