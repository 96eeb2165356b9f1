//! The vector compiler of omp-offload: turns a kernel into machine code for the host.
//!
//! A [`Program`] runs any range of the kernel's teams on the calling thread. If a team is one
//! thread, neighbouring teams share a vector, one in each *lane*. Otherwise the lanes are the
//! threads of one team.
//!
//! | Step | Job |
//! |---|---|
//! | `import` | Brings the kernel into the vector IR (`ir`), with the [`Assumptions`] folded in. |
//! | `reshape` | Moves the lanes to an inner loop or drops them, unrolls a loop, or runs rows as a tile, for plainer and fewer accesses. |
//! | `analysis` | Finds each integer's range, and how each value differs between lanes. |
//! | `vectorize` | Writes vector code, with masks in place of divergent branches. |
//! | `build` | Simplifies and hoists as that code is written, and fits it to the [`InstructionSet`]. |
//! | `x86` | Selects instructions, allocates registers and encodes. |
//!
//! The comments use these terms:
//!
//! | Term | Meaning |
//! |---|---|
//! | group | The iterations that run together, one in each lane of one to four registers. |
//! | segment | A run of groups in which no quotient of the counter changes, such as one row. |
//! | fast version | The body for a full group. It *guards* what it assumes, such as that a clamp does nothing. |
//! | masked version | The body for one register's lanes, some of which may be off. It assumes nothing, and runs a segment's end and any group whose guard fails. |
//! | commit | The first effect that can't be repeated. Until then, a group can start over. |

#![forbid(unsafe_code)]

mod analysis;
mod assumptions;
mod build;
mod frame;
mod import;
mod instruction_set;
mod ir;
mod remark;
mod reshape;
mod vectorize;
mod x86;

pub use assumptions::Assumptions;
pub use frame::{Ending, FRAME_ALIGNMENT, Frame};
pub use instruction_set::InstructionSet;
pub use remark::{Cost, Remark};

use omp_ir::{Buffer, Kernel};
use std::{panic, thread};

/// The most teams in one call. Sums of a few such numbers fit 32 bits.
pub const MAX_TEAMS: u32 = 1 << 30;

/// What to compile.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Valid for [`InstructionSet::capabilities`]. The code may read, and ignore, any bytes between
    /// the start of a buffer and those that the kernel reads.
    pub kernel: &'a Kernel,
    /// What every call's arguments satisfy.
    pub assumptions: &'a Assumptions,
    /// The buffer in which a thread reports a fault, as `I64` words at constant offsets. The store
    /// to offset 0 comes last, and ends the thread. No memory is passed for it; see [`Ending`].
    /// A store of a byte to it only says that the rest of its block seldom runs.
    pub faults: Option<Buffer>,
    /// The buffers that no other thread uses during a call. Their atomics take no lock. As with all
    /// atomics, the lanes of a group make each one in the order of their teams.
    pub unshared: &'a [Buffer],
    /// Whether a buffer has gaps that belong to others, so that a load may fetch only its own bytes.
    pub has_gaps: bool,
    /// The processor.
    pub instructions: InstructionSet,
    /// Whether to fill in [`Program::listing`].
    pub wants_listing: bool,
}

/// A compiled kernel. Its entry is an `extern "sysv64" fn(*mut u64)`, which takes the frame.
#[derive(Clone, Debug)]
pub struct Program {
    /// Constants and instructions. They may lie at any address that is a multiple of 64.
    pub code: Vec<u8>,
    /// The position of the first instruction.
    pub entry: usize,
    /// The memory through which a call gets its parameters, and which it works in.
    pub frame: Frame,
    /// How many teams run together.
    pub group: u32,
    /// How many threads a team has.
    pub team_size: u32,
    /// If the code runs rows together, the argument that is their length. `group` then counts rows.
    pub row_argument: Option<usize>,
    /// What keeps the code from full speed.
    pub remarks: Vec<Remark>,
    /// The vector IR, for people.
    pub listing: Option<String>,
}

impl Program {
    /// How much runs together, for people.
    pub fn describe_group(&self) -> String {
        match (self.group, self.row_argument) {
            _ if self.team_size > 1 => "a team's threads together".to_owned(),
            (1, _) => "one iteration at a time, with any lanes inside it".to_owned(),
            (rows, Some(_)) => format!("{rows} rows at a time"),
            (teams, None) => format!("{teams} iterations at a time"),
        }
    }
}

/// Why a kernel is not compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum Error {
    #[error("its body has {0} operations, and the limit is {limit}", limit = import::MAX_STATEMENTS)]
    TooLong(usize),
    #[error("its local arrays take {0} bytes, and the limit is {limit}", limit = frame::MAX_ARRAY_BYTES)]
    LargeArrays(usize),
    #[error("the vector compiler failed, which is a bug in omp-offload: {0}")]
    Internal(String),
}

/// The steps recurse along a kernel's nesting and its chains of values. Few pages get touched.
const STACK_BYTES: usize = 256 << 20;

/// Compiles a kernel. It does so on a thread of its own, so the caller's stack may be small, and a
/// panic becomes an [`Error::Internal`].
pub fn compile(request: &Request<'_>) -> Result<Program, Error> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("omp-vector".into()).stack_size(STACK_BYTES);
        match builder.spawn_scoped(scope, || run_steps(request)) {
            Ok(compiler) => compiler.join(),
            Err(_) => panic::catch_unwind(|| run_steps(request)),
        }
    })
    .unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        Err(Error::Internal(text.or(payload.downcast_ref().copied()).unwrap_or("a panic").into()))
    })
}

fn run_steps(request: &Request<'_>) -> Result<Program, Error> {
    let versions = reshape::reshape(import::import(request)?);
    let vectorize::Vectorized { function, mut frame, group, remarks } =
        vectorize::vectorize(&versions, request)?;
    let (code, entry) = x86::emit(&function, request.instructions, &mut frame)?;
    let listing = request.wants_listing.then(|| function.to_string());
    let row_argument = versions[0].source.tile.and_then(|tile| tile.length_argument);
    let team_size = request.kernel.team_size;
    Ok(Program { code, entry, frame, group, team_size, row_argument, remarks, listing })
}
