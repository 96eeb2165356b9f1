//! The kernels and the machine code of one instance of a loop. They last as long as the process,
//! and are few: a variant is compiled again only while its assumptions can still be widened.

use super::tally::TallyReader;
use super::{Obstacle, VectorLaunch};
use crate::launch::kernel::LoopInstance;
use crate::launch::{Launch, Site};
use omp_backend::Mutex;
use omp_host::{Contest, Executable};
use omp_ir::{Buffer, Fusion, Op, Statement, visit};
use omp_lower::{BufferRole, FloatMode, GridSize, Lowered, Stage, Variant};
use omp_plan::Checks;
use omp_vector::{Assumptions, InstructionSet, Program};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What the host has lowered and compiled for an instance.
pub struct VectorCache {
    pub(super) contest: Contest,
    pub(super) first_pass_contest: Contest,
    /// Whether the loop runs in blocks, so that its history doesn't count iterations.
    has_blocks: bool,
    /// Whether the kernel may give other bits than the closure. Lowering tells for sure.
    pub(super) may_round_otherwise: bool,
    /// Whether a launch may need the code whatever the contest says. The first launch finds out.
    pub(super) may_be_required: AtomicBool,
    /// Whether some launch could run in parallel only as vector code.
    pub(super) is_only_way: AtomicBool,
    kernels: Mutex<Vec<&'static LaneKernel>>,
    /// The last launch's code. Its addresses are only compared, until a launch has the same.
    pub(super) last: Mutex<Option<Box<VectorLaunch>>>,
}

/// One variant of a loop, lowered for lanes.
pub struct LaneKernel {
    variant: Variant,
    pub lowered: Lowered,
    pub(super) tallies: Vec<TallyReader>,
    /// Whether it may give other bits than the closure.
    pub rounds_otherwise: bool,
    compiled: Mutex<Vec<&'static Compiled>>,
}

/// A kernel's code, for the launches that its assumptions admit.
pub struct Compiled {
    assumptions: Assumptions,
    /// Whether it is for arrays with gaps.
    has_gaps: bool,
    pub executable: Executable,
    group: u32,
    row_argument: Option<usize>,
}

impl Compiled {
    fn suits(&self, arguments: &[u64], teams: u32, has_gaps: bool) -> bool {
        self.has_gaps == has_gaps && self.assumptions.admit(arguments, teams)
    }

    /// How many iterations run together in a launch with these arguments.
    pub fn group(&self, arguments: &[u64]) -> u64 {
        u64::from(self.group) * self.row_argument.map_or(1, |position| arguments[position])
    }
}

/// The variant for a launch that has these checks left.
pub fn variant(checks: Checks, iterations: u64) -> Variant {
    let short = iterations <= omp_vector::MAX_TEAMS.into();
    Variant {
        checks,
        short,
        small_axes: false,
        small_arrays: false,
        grid_size: GridSize::Lanes,
        thread_limit: 1,
    }
}

impl VectorCache {
    pub fn new(site: &Site, calls_math: bool) -> Self {
        let may_round_otherwise = calls_math || site.floats != FloatMode::Exact;
        Self {
            contest: Contest::default(),
            first_pass_contest: Contest::default(),
            has_blocks: site.scanned.contains(&true)
                || site.captures.iter().any(|it| it.reduced.is_some()),
            may_round_otherwise,
            may_be_required: true.into(),
            is_only_way: false.into(),
            kernels: Mutex::default(),
            last: Mutex::default(),
        }
    }

    /// Has all later launches compile the code and use it, if the loop can have any.
    pub fn require(&self) {
        if !self.is_only_way.swap(true, Relaxed) {
            self.may_be_required.store(true, Relaxed);
            *self.last.lock() = None;
        }
    }

    /// Whether a launch should prepare its vector code.
    #[inline]
    pub fn is_wanted(&self, launch: &Launch<'_>) -> bool {
        let history = (!self.has_blocks).then_some(&launch.site.memory.history);
        self.may_be_required.load(Relaxed) || self.contest.is_wanted(launch.iterations(), history)
    }

    pub(super) fn known(&self, variant: Variant) -> Option<&'static LaneKernel> {
        self.kernels.lock().iter().copied().find(|kernel| kernel.variant == variant)
    }
}

impl LaneKernel {
    /// The kernel of a variant, which is lowered on first use.
    pub(super) fn of(
        instance: &LoopInstance,
        variant: Variant,
        instructions: InstructionSet,
    ) -> Result<&'static Self, Obstacle> {
        let mut kernels = instance.vector.kernels.lock();
        if let Some(known) = kernels.iter().find(|kernel| kernel.variant == variant) {
            return Ok(known);
        }
        let kernel = Box::leak(Box::new(Self::new(instance, variant, instructions)?));
        kernels.push(kernel);
        Ok(kernel)
    }

    pub fn new(
        instance: &LoopInstance,
        variant: Variant,
        instructions: InstructionSet,
    ) -> Result<Self, Obstacle> {
        let lowered = instance
            .lower(instructions.capabilities(), variant, &Default::default())
            .map_err(Obstacle::Lowering)?;
        if let Some(dependence) = lowered.dependence {
            return Err(Obstacle::Dependence(dependence));
        }
        if lowered.may_fail_ahead {
            return Err(Obstacle::Construct(
                "a total whose terms come after a `while` or `loop`, or can be skipped and panic,",
            ));
        }
        if !lowered.workspaces().is_empty() {
            return Err(Obstacle::Construct("a team whose shared locals take over a megabyte"));
        }
        let mut rounds_otherwise = lowered.uses_own_math;
        visit(&lowered.stages[0].kernel.body, &mut |statement| {
            rounds_otherwise |=
                matches!(statement, Statement::Let(_, Op::MulAdd(Fusion::Either, ..)));
        });
        let tallies =
            lowered.tallies.iter().map(|sum| TallyReader::new(instance.site, sum)).collect();
        Ok(Self { variant, lowered, tallies, rounds_otherwise, compiled: Mutex::default() })
    }

    pub fn stage(&self) -> &Stage {
        &self.lowered.stages[0]
    }

    pub(super) fn known(
        &self,
        arguments: &[u64],
        teams: u32,
        has_gaps: bool,
    ) -> Option<&'static Compiled> {
        self.compiled.lock().iter().copied().find(|it| it.suits(arguments, teams, has_gaps))
    }

    /// The code for a launch. `tell` gets each program that is compiled anew.
    pub(super) fn compiled(
        &self,
        (arguments, teams, has_gaps): (&[u64], u32, bool),
        (instructions, wants_listing): (InstructionSet, bool),
        tell: impl FnOnce(&Program, &Executable),
    ) -> Result<&'static Compiled, Obstacle> {
        let mut all = self.compiled.lock();
        if let Some(known) = all.iter().find(|it| it.suits(arguments, teams, has_gaps)) {
            return Ok(known);
        }
        let assumptions = match all.iter().rfind(|it| it.has_gaps == has_gaps) {
            Some(last) => last.assumptions.widened(arguments, teams),
            None => Assumptions::around(&self.stage().kernel, arguments, teams),
        };
        let program = self.compile(&assumptions, has_gaps, instructions, wants_listing)?;
        let executable =
            Executable::new(&program).map_err(|error| Obstacle::NotExecutable(error.kind()))?;
        tell(&program, &executable);
        let Program { group, row_argument, .. } = program;
        let compiled = Box::leak(Box::new(Compiled {
            assumptions,
            has_gaps,
            executable,
            group,
            row_argument,
        }));
        all.push(compiled);
        Ok(compiled)
    }

    pub fn compile(
        &self,
        assumptions: &Assumptions,
        has_gaps: bool,
        instructions: InstructionSet,
        wants_listing: bool,
    ) -> Result<Program, Obstacle> {
        let Stage { kernel, buffers, .. } = self.stage();
        let faults = buffers.iter().position(|it| *it == BufferRole::Status).map(Buffer::new);
        let unshared = (0..buffers.len()).filter(|&it| self.lowered.is_unshared(&buffers[it]));
        let unshared = &unshared.map(Buffer::new).collect::<Vec<_>>();
        let request = omp_vector::Request {
            kernel,
            assumptions,
            faults,
            unshared,
            has_gaps,
            instructions,
            wants_listing,
        };
        omp_vector::compile(&request).map_err(Obstacle::Compiling)
    }
}
