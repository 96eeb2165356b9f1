//! What only the compiled program knows: each loop's types, and its kernels.

use nanoserde::{DeBin, SerBin};

/// What the tool asks for.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Request {
    /// The architectures to compile for. There may be none.
    pub architectures: Vec<String>,
    /// Whether to name each loop on standard error as it is compiled.
    pub shows_progress: bool,
}

/// What the program says.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Answer {
    /// Why it can't do what was asked.
    pub error: Option<String>,
    /// By file, line and types.
    pub instances: Vec<Instance>,
}

/// A loop with one set of types.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Instance {
    /// The encoded [`Source`](crate::Source).
    pub source: Vec<u8>,
    /// The arrays and values of all its captures.
    pub parts: Vec<Part>,
    /// The type of each scalar in a `reduction` or `scan` clause.
    pub accumulators: Vec<String>,
    /// Its code for a device that has all features.
    pub kernel: Option<Kernel>,
    /// Why there is no such code.
    pub refusal: Option<String>,
    /// LLVM offload binaries.
    pub images: Vec<Vec<u8>>,
    /// What has no image.
    pub omissions: Vec<Omission>,
}

/// A capture, or one field of a capture that holds arrays.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Part {
    /// Its capture's position in the source.
    pub capture: usize,
    /// The capture's name, and any fields.
    pub name: String,
    /// Its type, without references.
    pub ty: String,
    /// Whether it is in device memory, and not among the launch's arguments.
    pub is_array: bool,
    /// Whether the optimized kernel reads or writes that memory.
    pub is_used: bool,
    /// Whether it writes it.
    pub is_written: bool,
}

/// A loop's code, for a launch that finds all planned subscripts in bounds.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Kernel {
    /// How many kernels run one after the other.
    pub stages: usize,
    /// The threads of a team.
    pub team_size: u32,
    /// Whether `thread_limit` has a value that only a launch knows, which may be lower.
    pub has_open_limit: bool,
    /// How many iterations a team takes at a time.
    pub iterations_per_team: u32,
    /// Whether a few teams take turns at the iterations.
    pub has_few_teams: bool,
    /// The bytes that a team's threads share.
    pub team_memory: u64,
    /// Whether a launch can find the planned subscripts in bounds. It can't without their lengths.
    pub is_planned: bool,
    /// Std's panics that are left in the optimized code.
    pub checks: Vec<Check>,
}

/// A test in a kernel that panics.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, SerBin, DeBin)]
pub struct Check {
    /// The file of the loop, or of a function that it calls.
    pub file: String,
    /// Its line.
    pub line: u32,
    /// Std's message, with `{}` for each number.
    pub message: String,
}

/// An architecture that an instance has no image for.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Omission {
    /// The architecture.
    pub arch: String,
    /// Why.
    pub reason: String,
}
