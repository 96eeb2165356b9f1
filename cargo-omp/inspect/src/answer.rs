//! The tool's request and the program's answer, which has each loop's types and kernels.

use nanoserde::{DeBin, SerBin};

/// What `cargo omp` asks of the program.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Request {
    /// The architectures to compile for. There may be none.
    pub architectures: Vec<String>,
    /// Whether to name each loop on standard error as it is compiled.
    pub shows_progress: bool,
}

/// The program's reply to a [`Request`].
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Answer {
    /// Why the program couldn't carry out the request.
    pub error: Option<String>,
    /// Every instantiation of its loops, sorted by file, line and types.
    pub instances: Vec<Instance>,
}

/// One instantiation of a loop, with concrete types.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Instance {
    /// The encoded [`Source`](crate::Source).
    pub source: Vec<u8>,
    /// The arrays and values of all its captures.
    pub parts: Vec<Part>,
    /// The type of each scalar in a `reduction` or `scan` clause.
    pub accumulators: Vec<String>,
    /// Its kernel, as lowered for a device that has every feature.
    pub kernel: Option<Kernel>,
    /// Why it can't be lowered, if there is no kernel.
    pub refusal: Option<String>,
    /// How the host runs it, and then each thing that slows that.
    pub host: Vec<String>,
    /// Its compiled images, as LLVM offload binaries.
    pub images: Vec<Vec<u8>>,
    /// The requested architectures for which it has no image.
    pub omissions: Vec<Omission>,
}

/// A capture, or one field of a capture that holds arrays.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Part {
    /// The index of its capture in the loop's `Source::captures`.
    pub capture: usize,
    /// The capture's name, and any fields.
    pub name: String,
    /// Its type, without references.
    pub ty: String,
    /// Whether it is in device memory, rather than passed in the launch's arguments.
    pub is_array: bool,
    /// Whether the optimized kernel reads or writes that memory.
    pub is_used: bool,
    /// Whether the optimized kernel writes that memory.
    pub is_written: bool,
}

/// A summary of a loop's kernel, for a launch that proves all planned subscripts in bounds.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Kernel {
    /// How many kernels run one after the other.
    pub stages: usize,
    /// The threads of a team.
    pub team_size: u32,
    /// Whether `thread_limit` is known only at launch, and so may lower `team_size`.
    pub has_open_limit: bool,
    /// How many iterations a team takes at a time.
    pub iterations_per_team: u32,
    /// Whether the launch has only a few teams per compute unit, which loop over the iterations.
    pub has_few_teams: bool,
    /// The bytes of memory that a team's threads share.
    pub team_memory: u64,
    /// Whether a launch can prove the planned subscripts in bounds. It can't if their arrays'
    /// lengths are unknown.
    pub is_planned: bool,
    /// The checks for std's panics that remain in the optimized kernel.
    pub checks: Vec<Check>,
}

/// A run-time check in a kernel, which panics if it fails.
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
    /// Why the image couldn't be built.
    pub reason: String,
}
