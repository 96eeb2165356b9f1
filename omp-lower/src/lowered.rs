//! A loop's finished kernels, and how to launch them.

use crate::message::{Messages, Outcome, RACES_WORD};
use omp_ir::Kernel;
use std::sync::Arc;

/// A loop's kernels, with all that a launch needs to know of them.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// In the order in which they run. Most loops have one.
    pub stages: Vec<Stage>,
    /// How many iterations keep all of a team's threads busy.
    pub iterations_per_team: u32,
    /// Whether each team costs time or memory of its own, so that a few long-lived ones are best.
    pub prefers_few_teams: bool,
    /// Whether a driver with a loop budget may cut the kernels short. They then say so.
    pub may_be_cut: bool,
    pub(crate) messages: Messages,
    pub(crate) partial_words: usize,
}

/// One kernel of a loop.
#[derive(Clone, Debug)]
pub struct Stage {
    /// Optimized, and valid for the request's capabilities.
    pub kernel: Kernel,
    /// What to pass for each of the kernel's buffers. Equal roles get the same in all stages.
    pub buffers: Vec<BufferRole>,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) teams: Teams,
}

/// How many teams a stage has work for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Teams {
    Same,
    One,
    PerPrimitive { array: usize, per_element: usize },
}

/// The numbers of one launch.
#[derive(Clone, Copy, Debug)]
pub struct Numbers<'a> {
    /// The collapsed loops, outermost first.
    pub axes: &'a [AxisValues],
    /// The words that the captures' `visit` gave.
    pub words: &'a [u64],
    /// The lengths of the arrays that it gave.
    pub lengths: &'a [usize],
    /// The words of all the accumulators' variables before the loop, if any is scanned.
    pub originals: &'a [u64],
    /// How many teams share the iterations.
    pub teams: u32,
}

/// What a launch passes for a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BufferRole {
    /// The array with this number, of those that the captures' `visit` gives in order.
    Array(usize),
    /// A table that never changes.
    Constant(Arc<[u8]>),
    /// [`Lowered::status_bytes`] bytes of `0xFF`, to be read back for [`Lowered::outcome`].
    Status,
    /// Room for [`Lowered::partial_words`] words for each team.
    Partials,
    /// [`PRINT_BUFFER_WORDS`](crate::PRINT_BUFFER_WORDS) words, of which the first is zero, to be
    /// read back for [`Lowered::print`].
    Prints,
    /// Memory that only the kernels use.
    Workspace(Workspace),
}

/// Memory that only a launch's kernels use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workspace {
    pub(crate) purpose: Purpose,
    /// For each team, and for each element if it holds copies of an array.
    pub(crate) bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A team's local that doesn't fit in team memory.
    Local(usize),
    /// A scan's value for each run of iterations.
    Carries,
    /// Each thread's copy of the array with this number.
    Copies(usize),
}

impl Workspace {
    /// Its size for each team of the launch, given the arrays' lengths.
    pub fn bytes_per_team(self, lengths: &[usize]) -> usize {
        let Purpose::Copies(array) = self.purpose else { return self.bytes };
        self.bytes.saturating_mul(lengths[array])
    }

    /// Whether it holds something for each thread, which must start as zeros.
    pub fn is_per_thread(self) -> bool {
        matches!(self.purpose, Purpose::Copies(_))
    }
}

/// The values of one collapsed loop: `start + counter * step` for each counter below `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct AxisValues {
    pub start: u64,
    /// In two's complement.
    pub step: u64,
    pub count: u64,
}

/// Where one of the kernel's argument words comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Argument {
    Iterations,
    Teams,
    Original(usize),
    Start(usize),
    Step(usize),
    Count(usize),
    Word(usize),
    Length(usize),
}

impl Stage {
    /// How many teams the kernel has work for. One that exceeds a device's limit can do with fewer.
    pub fn teams(&self, numbers: &Numbers<'_>) -> u64 {
        match self.teams {
            Teams::Same => numbers.teams.into(),
            Teams::One => 1,
            Teams::PerPrimitive { array, per_element } => {
                (numbers.lengths[array] * per_element).max(1) as u64
            }
        }
    }

    /// The kernel's argument words.
    pub fn arguments(&self, numbers: &Numbers<'_>) -> Vec<u64> {
        let Numbers { axes, words, lengths, originals, teams } = *numbers;
        let word = |argument: &Argument| match *argument {
            Argument::Iterations => {
                axes.iter().fold(1, |total: u64, axis| total.wrapping_mul(axis.count))
            }
            Argument::Teams => teams.into(),
            Argument::Original(position) => originals[position],
            Argument::Start(axis) => axes[axis].start,
            Argument::Step(axis) => axes[axis].step,
            Argument::Count(axis) => axes[axis].count,
            Argument::Word(position) => words[position],
            Argument::Length(array) => lengths[array] as u64,
        };
        self.arguments.iter().map(word).collect()
    }
}

impl Lowered {
    /// The roles of all the kernels' buffers. A role comes once for each kernel that uses it.
    pub fn buffers(&self) -> impl Iterator<Item = &BufferRole> {
        self.stages.iter().flat_map(|stage| &stage.buffers)
    }

    /// Whether any of the kernels has a buffer in this role.
    pub fn uses(&self, role: &BufferRole) -> bool {
        self.buffers().any(|used| used == role)
    }

    /// Whether any of the kernels can change a buffer in this role.
    pub fn writes(&self, role: &BufferRole) -> bool {
        self.stages.iter().any(|stage| {
            let mut buffers = stage.buffers.iter().zip(stage.kernel.buffers.iter());
            buffers.any(|(used, (_, info))| used == role && info.writable)
        })
    }

    /// Whether [`races`](Self::races) can give any.
    pub fn checks_races(&self) -> bool {
        self.messages.notes_races
    }

    /// The numbers of the inner loops that failed their race check, from a launch's status buffer.
    pub fn races(&self, status: &[u64]) -> impl Iterator<Item = u32> + use<> {
        let passed = status.get(RACES_WORD).copied().unwrap_or(u64::MAX);
        (0..u64::BITS).filter(move |number| passed >> number & 1 == 0)
    }

    /// The size of the [`BufferRole::Status`] buffer, a multiple of 8. A kernel that can't fail has
    /// no such buffer, and gives 0.
    pub fn status_bytes(&self) -> usize {
        if self.uses(&BufferRole::Status) { 8 * self.messages.status_words() } else { 0 }
    }

    /// How a launch ended, from its status buffer.
    pub fn outcome(&self, status: &[u64]) -> Outcome {
        self.messages.outcome(status)
    }

    /// How many words each team stores at `team * partial_words`: its accumulators in order, as
    /// `DeviceCopy::to_words` gives them.
    pub fn partial_words(&self) -> usize {
        self.partial_words
    }

    /// Prints what a launch left in its print buffer, in the order of the iterations, and for none
    /// after `up_to`.
    pub fn print(&self, buffer: &[u64], up_to: Option<u64>) {
        self.messages.print(buffer, up_to);
    }
}
