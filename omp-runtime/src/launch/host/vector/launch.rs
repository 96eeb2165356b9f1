//! A loop's vector code, bound to the numbers and the arrays of one launch.

use super::cache::{self, Compiled, LaneKernel};
use super::{Obstacle, VectorLease, keep};
use crate::data::HostArray;
use crate::data::LoopArray;
use crate::device::Device;
use crate::error::{OrPanic, Result};
use crate::launch::Launch;
use crate::launch::kernel::{LoopInstance, axes};
use crate::launch::plan::Plan;
use crate::observe::{self, EventKind, Scope, Stopwatch, Trigger};
use crate::runtime::Runtime;
use crate::view::{Gathered, Offloadable};
use omp_host::{Call, Contest, Executable, Totals, VectorLoop};
use omp_ir::Buffer;
use omp_lower::{AxisValues, BufferRole, Numbers, Variant};
use omp_vector::{Assumptions, Ending, InstructionSet, MAX_TEAMS, Program};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock, RwLockWriteGuard};

const _: () = assert!(omp_lower::REDUCTION_LANES == omp_host::LANES);
const _: () = assert!(omp_lower::TEAM_LANES as usize == omp_host::INNER_LANES);

const SAME_GROUPING: &str = "the kernel groups the terms of a reduction as the closure does";

pub struct VectorLaunch {
    runtime: &'static Runtime,
    instance: &'static LoopInstance,
    instructions: InstructionSet,
    variant: Variant,
    /// The most teams that a call can name.
    teams: u32,
    axes: Vec<AxisValues>,
    words: Vec<u64>,
    lengths: Vec<usize>,
    /// The address of each array. The launch's views keep them borrowed.
    arrays: Vec<u64>,
    /// Whether any of them has gaps, which the code must not read.
    has_gaps: bool,
    /// The owners of those that have been packed for this launch.
    _packed: Vec<Vec<u64>>,
    /// For each array that has private copies: its number, and the first copy's address and the
    /// distance to the next.
    copies: Vec<(usize, (u64, u64))>,
    /// The number of each array that has claims, and their address.
    claims: Vec<(usize, u64)>,
    bound: OnceLock<Bound>,
    is_required: bool,
    replay_lock: RwLock<()>,
    has_run: HasRun,
}

/// All that a launch writes, kept away from the cache lines that threads only read.
#[derive(Default)]
#[repr(align(128))]
struct HasRun(AtomicBool);

/// The code, and what it is to be passed.
struct Bound {
    kernel: &'static LaneKernel,
    compiled: &'static Compiled,
    buffers: Vec<u64>,
    arguments: Vec<u64>,
    call_arguments: [Option<usize>; 3],
}

impl VectorLaunch {
    /// There is none if the loop can't have vector code. It is compiled now if it must take all
    /// iterations, and otherwise when the contest says so.
    pub fn lease(
        runtime: &'static Runtime,
        launch: &Launch<'_>,
        instance: &'static LoopInstance,
        plan: Plan,
        views: &mut [Offloadable<'_>],
    ) -> Result<Option<VectorLease>> {
        let (simd, iterations) = (runtime.settings.simd, launch.iterations());
        let Some(instructions) = simd.instructions else {
            give_up(instance, &Obstacle::NoInstructions);
            return Ok(None);
        };
        if iterations == 0 {
            return Ok(None);
        }
        let Gathered { words, mut arrays, has_gaps, .. } = Gathered::for_host(views);
        let (variant, axes) = (cache::variant(plan.checks, iterations), axes(launch));
        let place = |it: &mut LoopArray<'_>| (it.host.exposed_address() as u64, it.len());
        let last = instance.vector.last.lock().take();
        if let Some(last) = last.filter(|it| {
            (it.variant, &it.axes, &it.words, it.has_gaps) == (variant, &axes, &words, has_gaps)
                && arrays.iter_mut().map(place).eq(it
                    .arrays
                    .iter()
                    .copied()
                    .zip(it.lengths.iter().copied()))
        }) {
            return Ok(Some(VectorLease::new(last)));
        }
        let (addresses, lengths) = arrays.iter_mut().map(place).unzip();
        let packed = |it: LoopArray<'_>| {
            if let HostArray::Packed(words) = it.host { Some(words) } else { None }
        };
        let mut vector = Box::new(Self {
            runtime,
            instance,
            instructions,
            variant,
            teams: iterations.min(MAX_TEAMS.into()) as u32,
            axes,
            words,
            lengths,
            arrays: addresses,
            has_gaps,
            _packed: arrays.into_iter().filter_map(packed).collect(),
            copies: Vec::new(),
            claims: Vec::new(),
            bound: OnceLock::new(),
            is_required: false,
            replay_lock: RwLock::default(),
            has_run: HasRun::default(),
        });
        if instance.vector.may_be_required.load(Relaxed) {
            vector.is_required = simd.is_always
                || instance.vector.is_only_way.load(Relaxed)
                || (instance.vector.may_round_otherwise && vector.rounds_otherwise());
            instance.vector.may_be_required.store(vector.is_required, Relaxed);
        }
        if let Some(kernel) = instance.vector.known(vector.variant) {
            let arguments = vector.arguments(kernel);
            if let Some(compiled) = kernel.known(&arguments, vector.teams, has_gaps) {
                vector.bind(kernel, compiled, arguments);
            }
        }
        if vector.is_required && vector.bound.get().is_none() {
            vector.make_ready()?;
            vector.is_required = vector.bound.get().is_some();
        }
        Ok(Some(VectorLease::new(vector)))
    }

    /// Counts the launch, and leaves its code to the next one unless it has private copies.
    pub(super) fn finish(mut self: Box<Self>) {
        let has_run = std::mem::take(self.has_run.0.get_mut());
        Device::host().count(|stats| stats.vector_launches += u64::from(has_run));
        self.claims.clear();
        if self.bound.get().is_some() && self.copies.is_empty() {
            let cache = &self.instance.vector;
            *cache.last.lock() = Some(self);
        }
    }

    /// Has the code use private copies in place of the array at the address `original`.
    pub fn use_copies(&mut self, original: u64, copies: (u64, u64)) {
        let numbers = (0..self.arrays.len()).filter(|&it| self.arrays[it] == original);
        self.copies.extend(numbers.map(|number| (number, copies)));
    }

    /// Gives the code the claims on `array`. Returns false if the code numbers its elements otherwise.
    pub fn use_claims<T>(&mut self, array: *const [T], claims: u64) -> bool {
        let wanted = (array.addr() as u64, array.len());
        let is_it = |&it: &usize| (self.arrays[it], self.lengths[it]) == wanted;
        let before = self.claims.len();
        self.claims.extend((0..self.arrays.len()).filter(is_it).map(|number| (number, claims)));
        self.claims.len() > before
    }

    /// The address of a buffer that differs between calls. `scratch` keeps what is allocated for
    /// each accumulator.
    fn address_in_call(
        &self,
        role: &BufferRole,
        Call { totals, copy, .. }: Call<'_>,
        scratch: &mut Vec<(usize, Vec<u64>)>,
    ) -> Option<u64> {
        let later = |number: usize| self.instance.site.combiners.len() - 1 - number;
        let address = match (role, totals) {
            (&BufferRole::Lanes(number), Totals::Lanes(_, lanes)) => lanes(later(number)),
            (&BufferRole::Running(number), Totals::Running(field)) => field(later(number)).cast(),
            (BufferRole::Lanes(_) | BufferRole::Running(_), _) => unreachable!("{SAME_GROUPING}"),
            (&BufferRole::Scratch { accumulator, words }, _) => {
                scratch.push((accumulator, vec![0; words]));
                scratch.last_mut()?.1.as_mut_ptr().cast()
            }
            (&BufferRole::Claims(number), _) => {
                return Some(self.claims.iter().find(|it| it.0 == number)?.1);
            }
            (&BufferRole::Array(number), _) => {
                let &(_, (first, stride)) = self.copies.iter().find(|it| it.0 == number)?;
                return Some(first + copy as u64 * stride);
            }
            _ => return None,
        };
        Some(address.expose_provenance() as u64)
    }

    fn rounds_otherwise(&self) -> bool {
        let kernel = LaneKernel::of(self.instance, self.variant, self.instructions);
        kernel
            .inspect_err(|obstacle| give_up(self.instance, obstacle))
            .is_ok_and(|it| it.rounds_otherwise)
    }

    fn make_ready(&self) -> Result<()> {
        let (stopwatch, mut kept) = (Stopwatch::start(), Ok(()));
        let settings = &self.runtime.settings;
        let result =
            LaneKernel::of(self.instance, self.variant, self.instructions).and_then(|kernel| {
                // Timing may not choose between different bits, even if the syntax has hidden them.
                if kernel.rounds_otherwise && !self.is_required {
                    return Err(Obstacle::Construct(
                        "an elementary function that is called indirectly",
                    ));
                }
                let arguments = self.arguments(kernel);
                let tell = |program: &Program, executable: &Executable| {
                    self.tell_of(program, stopwatch);
                    if let Some(directory) = &settings.keep {
                        kept = keep::keep(
                            directory,
                            &kernel.stage().kernel,
                            self.instructions,
                            program,
                            executable,
                        );
                    }
                };
                let compiled = kernel.compiled(
                    (&arguments, self.teams, self.has_gaps),
                    (self.instructions, settings.keep.is_some()),
                    tell,
                )?;
                self.bind(kernel, compiled, arguments);
                Ok(())
            });
        result.unwrap_or_else(|obstacle| give_up(self.instance, &obstacle));
        kept
    }

    fn tell_of(&self, program: &Program, stopwatch: Stopwatch) {
        let _scope = Scope::new(Trigger::of_loop(self.instance.site));
        observe::emit(Device::host(), || EventKind::Compiled {
            is_embedded: false,
            time: stopwatch.read(),
        });
        tell(self.instance, || {
            format!("has {} code for {}", self.instructions, program.describe_group())
        });
        program.remarks.iter().for_each(|remark| tell(self.instance, || remark.to_string()));
    }

    fn arguments(&self, kernel: &LaneKernel) -> Vec<u64> {
        let Self { axes, words, lengths, teams, .. } = self;
        let mut arguments = kernel.stage().arguments(&Numbers {
            axes,
            words,
            lengths,
            originals: &[],
            teams: *teams,
        });
        kernel
            .stage()
            .call_arguments()
            .into_iter()
            .flatten()
            .for_each(|it| arguments[it] = Assumptions::UNKNOWN);
        arguments
    }

    fn bind(&self, kernel: &'static LaneKernel, compiled: &'static Compiled, arguments: Vec<u64>) {
        let address = |role: &BufferRole| match role {
            BufferRole::Array(number) => self.arrays[*number],
            BufferRole::Constant(table) => table.as_ptr().expose_provenance() as u64,
            _ => 0,
        };
        let (buffers, call_arguments) =
            (kernel.stage().buffers.iter().map(address).collect(), kernel.stage().call_arguments());
        self.bound.get_or_init(|| Bound { kernel, compiled, buffers, arguments, call_arguments });
    }
}

fn tell(instance: &LoopInstance, text: impl FnOnce() -> String) {
    let _scope = Scope::new(Trigger::of_loop(instance.site));
    observe::emit(Device::host(), || EventKind::HostCode { text: text() });
}

fn give_up(instance: &LoopInstance, obstacle: &Obstacle) {
    debug_assert!(
        !matches!(obstacle, Obstacle::Compiling(omp_vector::Error::Internal(_))),
        "{obstacle}"
    );
    instance.vector.contest.close();
    instance.vector.first_pass_contest.close();
    instance.vector.may_be_required.store(false, Relaxed);
    tell(instance, || format!("runs on the host as rustc compiled it: {obstacle}"));
}

impl VectorLoop for VectorLaunch {
    fn contest(&self) -> &Contest {
        &self.instance.vector.contest
    }

    fn first_pass_contest(&self) -> &Contest {
        &self.instance.vector.first_pass_contest
    }

    fn may_join_blocks(&self) -> bool {
        self.bound.get().is_some_and(|bound| bound.kernel.lowered.is_exact)
    }

    fn is_required(&self) -> bool {
        self.is_required
    }

    fn lock_replays(&self) -> RwLockWriteGuard<'_, ()> {
        self.replay_lock.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn group(&self) -> Option<u64> {
        self.bound.get().map(|bound| bound.compiled.group(&bound.arguments))
    }

    fn compile(&self) {
        self.make_ready().or_panic();
    }

    fn announce(&self, is_vector: bool, speedup: f32) {
        let winner = if is_vector { "its vector code" } else { "the code that rustc compiled" };
        tell(self.instance, || {
            format!("now runs {winner}; the vector code's speedup was {speedup:.2}")
        });
    }

    unsafe fn run(&self, iterations: Range<u64>, call: Call<'_>) -> u64 {
        let bound = self.bound.get().expect("the code is ready");
        let executable = &bound.compiled.executable;
        let _no_replay =
            self.instance.vector.is_only_way.load(Relaxed).then(|| self.replay_lock.read());
        if !self.has_run.0.load(Relaxed) {
            self.has_run.0.store(true, Relaxed);
        }
        let first_lane = if let Totals::Lanes(first, _) = call.totals { first as u64 } else { 0 };
        let mut start = iterations.start;
        while start < iterations.end {
            let origin = start - start % u64::from(MAX_TEAMS);
            let end = iterations.end.min(origin.saturating_add(MAX_TEAMS.into()));
            let mut scratch = Vec::new();
            let prepare = |frame: &mut [u64]| {
                executable.frame.prepare(frame, &bound.buffers, &bound.arguments, self.teams);
                let lane_of_origin = origin.wrapping_sub(iterations.start).wrapping_add(first_lane);
                let words = [origin, lane_of_origin, call.is_first_pass.into()];
                for (position, word) in bound.call_arguments.into_iter().zip(words) {
                    position
                        .inspect(|&position| executable.frame.set_argument(frame, position, word));
                }
                for (position, role) in bound.kernel.stage().buffers.iter().enumerate() {
                    if let Some(address) = self.address_in_call(role, call, &mut scratch) {
                        executable.frame.set_buffer(frame, Buffer::new(position), address);
                    }
                }
            };
            let finish = |ending: Ending<'_>| match ending {
                Ending::Done => end,
                Ending::Replay(team) => origin + u64::from(team),
                Ending::Fault(team, report) => {
                    bound.kernel.lowered.panic(origin + u64::from(team), report).raise()
                }
            };
            // SAFETY: the code was compiled for this CPU, and for this launch's plan and numbers. Its
            // arrays are borrowed by the launch, and our caller guarantees the iterations, the totals
            // and the copy.
            let reached = unsafe {
                executable.call((start - origin) as u32..(end - origin) as u32, prepare, finish)
            };
            for tally in &bound.kernel.tallies {
                let Totals::Running(field) = call.totals else { unreachable!("{SAME_GROUPING}") };
                if let Some((_, words)) = scratch.iter().find(|it| it.0 == tally.total.accumulator)
                {
                    // SAFETY: our caller guarantees that no other thread uses the totals.
                    unsafe { tally.absorb(words, field) };
                }
            }
            if reached < end {
                return reached;
            }
            start = end;
        }
        iterations.end
    }
}
