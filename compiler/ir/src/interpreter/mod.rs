//! Runs kernels on the host, as the oracle for passes and back ends, and to see what they touch.

mod code;
mod memory;
mod team;

use crate::text::StatementHead;
use crate::{Capabilities, Kernel, Undefined, ValidationError, validate};
pub use memory::{Access, Effect, Memory};

/// The shape of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The number of teams.
    pub teams: u32,
    /// Lanes per subgroup: a power of two. A smaller team is one subgroup.
    pub subgroup_size: u32,
    /// The most steps of one thread, after which it is taken to be in an endless loop.
    pub step_limit: u64,
}

impl Grid {
    /// `teams` teams, with subgroups of 32 and ten million steps a thread.
    pub fn new(teams: u32) -> Self {
        Self { teams, subgroup_size: 32, step_limit: 10_000_000 }
    }
}

/// Why [`interpret`] stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum InterpretError {
    #[error(transparent)]
    Invalid(#[from] ValidationError),
    #[error("the kernel takes {expected} {what}, and the launch has {given}")]
    Parameters { what: &'static str, expected: usize, given: usize },
    #[error("the subgroup size {0} is not a power of two")]
    SubgroupSize(u32),
    #[error("thread {thread} of team {team}, at `{statement}`: {violation}")]
    Fault { team: u32, thread: u32, statement: String, violation: Violation },
}

/// The undefined behaviour that a thread ran into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum Violation {
    #[error(transparent)]
    Undefined(#[from] Undefined),
    #[error("the access at {position} is outside 0..{len}")]
    OutOfBounds { position: i64, len: usize },
    #[error("byte {position} is not aligned to {alignment}")]
    Misaligned { position: i64, alignment: u64 },
    #[error("not every thread of the team reaches this barrier")]
    DivergentBarrier,
    #[error("not every lane of the subgroup reaches this shuffle")]
    DivergentShuffle,
    #[error("the mask is not less than the subgroup's size")]
    OversizeMask,
    #[error("the thread is over the step limit")]
    StepLimit,
}

/// Runs every thread of `grid`, and stops at the first that does something undefined.
///
/// The order is fixed: teams run one by one, and each thread runs alone up to its next barrier or
/// shuffle. Data races are not detected. Arrays start with a pattern that is not zero.
pub fn interpret(
    kernel: &Kernel,
    grid: &Grid,
    buffers: &mut [Memory<'_>],
    arguments: &[u64],
) -> Result<(), InterpretError> {
    interpret_watched(kernel, grid, buffers, arguments, &mut |_| {})
}

/// Like [`interpret`], but calls `watch` on each access to a buffer.
pub fn interpret_watched(
    kernel: &Kernel,
    grid: &Grid,
    buffers: &mut [Memory<'_>],
    arguments: &[u64],
    watch: &mut dyn FnMut(Access),
) -> Result<(), InterpretError> {
    validate(kernel, &Capabilities { team_memory: u32::MAX, ..Capabilities::FULL })?;
    for (what, expected, given) in [
        ("buffers", kernel.buffers.len(), buffers.len()),
        ("arguments", kernel.arguments as usize, arguments.len()),
    ] {
        if expected != given {
            return Err(InterpretError::Parameters { what, expected, given });
        }
    }
    if !grid.subgroup_size.is_power_of_two() {
        return Err(InterpretError::SubgroupSize(grid.subgroup_size));
    }
    let grid = Grid { subgroup_size: grid.subgroup_size.min(kernel.team_size), ..*grid };
    let code = code::flatten(kernel);
    (0..grid.teams).try_for_each(|number| {
        let arrays = memory::ArrayContents::new(kernel);
        let mut team = team::RunningTeam {
            kernel,
            code: &code,
            grid,
            number,
            buffers,
            arguments,
            arrays,
            watch,
        };
        team.run().map_err(|(thread, step, violation)| {
            let statement = StatementHead(kernel, code[step].statement).to_string();
            InterpretError::Fault { team: number, thread, statement, violation }
        })
    })
}
