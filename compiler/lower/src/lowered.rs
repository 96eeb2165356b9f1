//! A loop's finished kernels, and how to launch them.

use crate::grid::{CheckedTotal, EXCURSION_WORDS, TalliedTotal};
use crate::message::{KernelPanic, Messages, Outcome, RACES_WORD, RERUN_BYTE};
use crate::{Assumptions, SerialDependence};
use omp_ir::Kernel;
use omp_ir::passes::Preamble;
use std::sync::Arc;

/// The number of shares in [`BufferRole::Lanes`].
pub const REDUCTION_LANES: usize = 64;

/// Under [`GridSize::Lanes`](crate::GridSize::Lanes), the threads of a team in a
/// `#[teams_distribute]`. The closure has as many lanes for an inner loop's reduction.
pub const TEAM_LANES: u32 = 32;

/// A loop's kernels, with all that a launch needs to know of them.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// In the order in which they run. Most loops have one.
    pub stages: Vec<Stage>,
    /// How many iterations keep all of a team's threads busy.
    pub iterations_per_team: u32,
    /// Whether each team has a fixed cost in time or memory, so that a few long-lived teams are
    /// best.
    pub prefers_few_teams: bool,
    /// Whether a driver with a loop budget may end the kernels' loops early. The launch then ends
    /// in [`Outcome::Cut`].
    pub may_be_cut: bool,
    /// Why one thread runs all iterations, though the request was for more.
    pub dependence: Option<SerialDependence>,
    /// Whether the kernels run code that the serial loop may skip, and that can fail: a right
    /// operand of `&&` or `||` that can panic, or a loop in a scan's first pass that may not end
    /// without the checks before it.
    pub may_fail_ahead: bool,
    /// Whether [`demands_order`](Self::demands_order) can hold.
    pub may_demand_order: bool,
    /// Whether it calls an elementary function whose last bits may differ from std's.
    pub uses_own_math: bool,
    /// Whether its reductions give the same bits however the iterations are grouped.
    pub is_exact: bool,
    /// Under [`GridSize::Lanes`](crate::GridSize::Lanes), the totals with overflow checks.
    pub tallies: Vec<TalliedTotal>,
    /// What a launch's numbers must satisfy.
    pub assumptions: Assumptions,
    pub(crate) unshared_arrays: Vec<usize>,
    pub(crate) messages: Messages,
    pub(crate) accumulator_words: usize,
    pub(crate) excursions: Vec<CheckedTotal>,
}

/// One kernel of a loop.
#[derive(Clone, Debug)]
pub struct Stage {
    /// Optimized, and valid for the request's capabilities.
    pub kernel: Kernel,
    /// What to pass for each of the kernel's buffers. Equal roles mean the same buffer in all
    /// stages.
    pub buffers: Vec<BufferRole>,
    /// The kernel's arguments, as positions among the `sources` and then the `preamble`'s results.
    pub(crate) arguments: Vec<usize>,
    pub(crate) sources: Vec<Argument>,
    /// What the code does with each array that it uses, whatever the launch's numbers are.
    pub(crate) arrays: Vec<(usize, ArrayUse)>,
    pub(crate) preamble: Preamble,
    pub(crate) assumptions: Assumptions,
    pub(crate) teams: Teams,
}

/// What a loop may do with a captured array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs)]
pub enum ArrayUse {
    Unused,
    Read,
    Written,
}

/// How many teams a stage has work for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Teams {
    /// As many as the launch has.
    Same,
    One,
    /// One team, launched once for each piece of this many iterations.
    InPieces(u64),
    /// One team for each primitive of a reduced array.
    PerPrimitive {
        array: usize,
        per_element: usize,
    },
}

/// The run-time values of one launch, from which the kernels' arguments are made.
#[derive(Clone, Copy, Debug)]
pub struct Numbers<'a> {
    /// The collapsed loops, outermost first.
    pub axes: &'a [AxisValues],
    /// The words that the captures' `visit_parts` gave.
    pub words: &'a [u64],
    /// The lengths of the arrays that the captures' `visit_parts` gave.
    pub lengths: &'a [usize],
    /// The words of all the accumulators' variables before the loop.
    pub originals: &'a [u64],
    /// How many teams share the iterations.
    pub teams: u32,
}

/// What a launch passes for a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BufferRole {
    /// The captured array at this position, in the order of the captures' `visit_parts`.
    Array(usize),
    /// A table that never changes.
    Constant(Arc<[u8]>),
    /// [`Lowered::status_bytes`] bytes of `0xFF`, to be read back for [`Lowered::outcome`].
    Status,
    /// A word of `0xFF`s, which changes if anything in [`Status`](Self::Status) does. While it
    /// doesn't, an empty slice can stand for the status.
    Alarm,
    /// Room for [`Lowered::partial_words`] words for each team.
    Partials,
    /// [`PRINT_BUFFER_WORDS`](crate::PRINT_BUFFER_WORDS) words, of which the first is zero, to be
    /// read back for [`Lowered::print`].
    Prints,
    /// The [`claims`](crate::claims) on the array at this position. On a device they start as zeros.
    Claims(usize),
    /// Memory that only the kernels use.
    Workspace(Workspace),
    /// Under [`GridSize::Lanes`](crate::GridSize::Lanes), [`REDUCTION_LANES`] shares of the
    /// accumulator at this position. Neighbouring teams update neighbouring shares.
    Lanes(usize),
    /// In place of [`Lanes`](Self::Lanes), the one running total of the accumulator at this position.
    Running(usize),
    /// Under [`GridSize::Lanes`](crate::GridSize::Lanes), zeroed memory of one call.
    Scratch {
        /// The position of the accumulator that it serves.
        accumulator: usize,
        /// Its size.
        words: usize,
    },
}

/// Memory that only a launch's kernels use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workspace {
    pub(crate) purpose: WorkspacePurpose,
    /// The size for each team. For [`WorkspacePurpose::Copies`] it is also per element of the
    /// array.
    pub(crate) bytes: usize,
}

/// What a workspace holds. It also tells a loop's workspaces apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WorkspacePurpose {
    /// A team's local that doesn't fit in team memory.
    Local(usize),
    /// The threads' local arrays that are too large for private memory.
    PrivateArrays,
    /// A scan's starting value for each run of iterations.
    Carries,
    /// Each thread's copy of the array with this number.
    Copies(usize),
    /// How many iterations the earlier launches of an in-order kernel have run.
    Progress,
}

impl Workspace {
    /// Its size for each team of the launch, given the arrays' lengths.
    pub fn bytes_per_team(self, lengths: &[usize]) -> usize {
        let WorkspacePurpose::Copies(array) = self.purpose else { return self.bytes };
        self.bytes.saturating_mul(lengths[array])
    }

    /// Whether it must start as zeros.
    pub fn is_zeroed(self) -> bool {
        matches!(self.purpose, WorkspacePurpose::Copies(_) | WorkspacePurpose::Progress)
    }

    /// Whether only what the body itself uses is touched, so that more teams cost no more time.
    pub fn is_free_to_grow(self) -> bool {
        self.purpose == WorkspacePurpose::PrivateArrays
    }

    /// Whether it has a copy of an array for each thread, so that smaller teams need less.
    pub fn is_per_thread(self) -> bool {
        matches!(self.purpose, WorkspacePurpose::Copies(_))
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
    /// The iteration that team 0 runs, and the lane that it uses.
    FirstIteration,
    FirstLane,
    /// Whether a call only totals a scan's terms.
    IsFirstPass,
}

impl Numbers<'_> {
    pub(crate) fn word(&self, argument: Argument) -> u64 {
        let Numbers { axes, words, lengths, originals, teams } = *self;
        match argument {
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
            Argument::FirstIteration | Argument::FirstLane | Argument::IsFirstPass => 0,
        }
    }
}

impl Stage {
    /// How many teams the kernel has work for. If that exceeds a device's limit, fewer will do.
    pub fn teams(&self, numbers: &Numbers<'_>) -> u64 {
        match self.teams {
            Teams::Same => numbers.teams.into(),
            Teams::One | Teams::InPieces(_) => 1,
            Teams::PerPrimitive { array, per_element } => {
                (numbers.lengths[array] * per_element).max(1) as u64
            }
        }
    }

    /// How many times in a row to launch the kernel.
    pub fn launches(&self, numbers: &Numbers<'_>) -> u64 {
        let Teams::InPieces(piece) = self.teams else { return 1 };
        numbers.axes.iter().map(|axis| axis.count).product::<u64>().div_ceil(piece)
    }

    /// The kernel's argument words.
    pub fn arguments(&self, numbers: &Numbers<'_>) -> Vec<u64> {
        self.derive(|&argument| numbers.word(argument))
    }

    /// The argument words of a launch whose loops count up from 0, and whose other numbers are all
    /// `typical`.
    pub fn typical_arguments(&self, typical: u64) -> Vec<u64> {
        let word = |argument: &Argument| match argument {
            Argument::Start(_) => 0,
            Argument::Step(_) => 1,
            _ => typical,
        };
        self.derive(word)
    }

    fn derive(&self, word: impl Fn(&Argument) -> u64) -> Vec<u64> {
        let derived = self.preamble.run(|position| word(&self.sources[position]));
        let argument = |&position: &usize| match self.sources.get(position) {
            Some(source) => word(source),
            None => derived[position - self.sources.len()],
        };
        self.arguments.iter().map(argument).collect()
    }

    /// Under [`GridSize::Lanes`](crate::GridSize::Lanes), the positions of the arguments that
    /// each call sets, if the kernel has them: the iteration and the lane of team 0, and whether it
    /// is a scan's first pass.
    pub fn call_arguments(&self) -> [Option<usize>; 3] {
        [Argument::FirstIteration, Argument::FirstLane, Argument::IsFirstPass]
            .map(|wanted| self.arguments.iter().position(|&it| self.sources[it] == wanted))
    }
}

impl Lowered {
    /// The distinct workspaces of the loop's kernels.
    pub fn workspaces(&self) -> Vec<Workspace> {
        let mut distinct = Vec::new();
        for role in self.buffers() {
            if let BufferRole::Workspace(workspace) = *role
                && !distinct.contains(&workspace)
            {
                distinct.push(workspace);
            }
        }
        distinct
    }

    /// The roles of all the kernels' buffers. A role comes once for each kernel that uses it.
    pub fn buffers(&self) -> impl Iterator<Item = &BufferRole> {
        self.stages.iter().flat_map(|stage| &stage.buffers)
    }

    /// Whether any of the kernels has a buffer in this role.
    pub fn uses(&self, role: &BufferRole) -> bool {
        self.buffers().any(|used| used == role)
    }

    /// Under [`GridSize::Lanes`](crate::GridSize::Lanes), whether a call has the buffer in this role
    /// to itself, so that its atomics need no lock.
    pub fn is_unshared(&self, role: &BufferRole) -> bool {
        match role {
            BufferRole::Array(number) => self.unshared_arrays.contains(number),
            _ => matches!(role, BufferRole::Running(_) | BufferRole::Scratch { .. }),
        }
    }

    /// What the loop may do with the array that has this number. Assumptions don't change that, so
    /// a launch that is sure to panic still counts as a writer.
    pub fn array_use(&self, number: usize) -> ArrayUse {
        let uses = self.stages.iter().flat_map(|stage| &stage.arrays).filter(|it| it.0 == number);
        uses.map(|it| it.1).max().unwrap_or(ArrayUse::Unused)
    }

    /// Whether a launch may end in a [`Handover`](crate::Handover).
    pub fn may_hand_over(&self) -> bool {
        self.messages
            .sites
            .iter()
            .any(|site| matches!(site, crate::message::MessageSite::Handover(_)))
    }

    /// Whether the kernels check any inner loop for races; see [`races`](Self::races).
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

    /// Under [`GridSize::Lanes`](crate::GridSize::Lanes), the panic that an iteration has reported.
    pub fn panic(&self, iteration: u64, report: &[u64]) -> KernelPanic {
        self.messages.panic(iteration, report)
    }

    /// How many words each team stores in [`BufferRole::Partials`], at `team * partial_words`. The
    /// accumulators come first, in order, as `DeviceCopy::to_words` gives them.
    pub fn partial_words(&self) -> usize {
        self.accumulator_words + EXCURSION_WORDS * self.excursions.len()
    }

    /// Whether one thread runs all iterations. The partials then hold the accumulators' final
    /// values, and need no combining.
    pub fn is_in_order(&self) -> bool {
        self.stages.iter().any(|stage| matches!(stage.teams, Teams::InPieces(_)))
    }

    /// Whether a launch has to be undone and run in order, because its results don't show whether
    /// the serial loop would have panicked.
    pub fn demands_order(&self, status: &[u64], partials: &[u64]) -> bool {
        let is_doubtful = |(position, total): (usize, &CheckedTotal)| {
            let start = self.accumulator_words + EXCURSION_WORDS * position;
            total.is_doubtful(partials.chunks(self.partial_words()).map(|team| &team[start..]))
        };
        status.first().is_some_and(|flags| (flags >> (8 * RERUN_BYTE)) as u32 != u32::MAX)
            || self.excursions.iter().enumerate().any(is_doubtful)
    }

    /// Prints the contents of a launch's print buffer in iteration order, leaving out iterations
    /// after `up_to`.
    pub fn print(&self, buffer: &[u64], up_to: Option<u64>) {
        self.messages.print(buffer, up_to);
    }
}
