//! Runs a loop on a device: maps its arrays, queues its kernels, and reads back the outcome.

use super::cache::{Compiler, LoadedKernels};
use super::teams;
use crate::data::LoopMapping;
use crate::device::reports::ReportBuffers;
use crate::device::workspaces::Workspaces;
use crate::device::{Offload, OpenDevice};
use crate::device::{WaitFor, flush_prints};
use crate::error::{Error, Result};
use crate::launch::Launch;
use crate::launch::kernel::{LoopInstance, axes, narrow_footprints, variant};
use crate::launch::plan::Plan;
use crate::observe::{self, EventKind, Stopwatch};
use crate::runtime::Runtime;
use crate::view::{Gathered, Offloadable};
use crate::warning::warn_once;
use omp_backend::{DeviceInfo, Pointer};
use omp_lower::{BufferRole, GridSize, Numbers, Outcome, SerialDependence, Variant, claims};

/// A loop of up to this many iterations runs in order without a warning, since it costs little.
const FEW_IN_ORDER: u64 = 256;

/// Receives each team's partial accumulators in turn, as words. With `true`, they are final values.
pub type Fold<'a> = dyn FnMut(&[u64], bool) + 'a;

/// A planned launch, and the device that is to run it.
#[derive(Clone, Copy)]
pub struct DeviceRun<'a> {
    pub runtime: &'a Runtime,
    pub launch: &'a Launch<'a>,
    pub instance: &'a LoopInstance,
    pub plan: Plan,
    pub offload: &'static Offload,
    /// The accumulators before the loop, as words.
    pub originals: &'a [u64],
    /// Whether totals with those values may be computed in parts.
    pub splits: bool,
}

impl DeviceRun<'_> {
    /// Runs the loop. After an error that [is a device's failure](Error::is_device_failure), all
    /// data is as it was.
    ///
    /// # Safety
    /// The launch, the instance and the views must belong to one loop, whose iterations are
    /// independent.
    pub unsafe fn run(self, views: &mut [Offloadable<'_>], fold: &mut Fold<'_>) -> Result<()> {
        let grid_size = (!self.splits).then_some(GridSize::InOrder);
        // SAFETY: our caller guarantees that `views` belong to this loop, which is independent.
        unsafe { self.run_on(grid_size, views, fold) }
    }

    /// [`run`](Self::run), with `grid_size` in place of the one that the launch would choose.
    ///
    /// # Safety
    /// The launch, the instance and the views must belong to one loop, whose iterations are
    /// independent.
    unsafe fn run_on(
        self,
        grid_size: Option<GridSize>,
        views: &mut [Offloadable<'_>],
        fold: &mut Fold<'_>,
    ) -> Result<()> {
        let Self { runtime, launch, instance, plan, offload, originals, splits } = self;
        let (open, info) = (offload.open()?, offload.info());
        let count_launch = || open.device.count(|stats| stats.launches += 1);
        let iterations = launch.iterations();
        let announce = || observe::emit(open.device, || EventKind::Launching { iterations });
        let tell_time = |it: Stopwatch| {
            observe::emit(open.device, || EventKind::Ran { iterations, time: it.read() })
        };
        if iterations == 0 {
            announce();
            tell_time(Stopwatch::start());
            count_launch();
            return Ok(());
        }
        flush_prints(runtime, open.device)?;
        let Gathered { words, mut arrays, .. } = Gathered::new(launch.capture_uses(), views);
        let lengths: Vec<_> = arrays.iter().map(|array| array.len()).collect();
        let small_arrays =
            arrays.iter().all(|it| it.host.as_shared().all_bytes().len() as u64 <= 1 << 32);
        let usual = variant(launch, plan, Some(info));
        let variant =
            Variant { small_arrays, grid_size: grid_size.unwrap_or(usual.grid_size), ..usual };
        let axes = &axes(launch);
        let numbers = Numbers { axes, words: &words, lengths: &lengths, originals, teams: 0 };
        let compiler = Compiler { runtime, instance, open, capabilities: info.capabilities };
        let mut kernel = compiler.kernels(variant, &numbers)?;
        if let Some(limit) =
            teams::fewer_threads(variant.thread_limit, &kernel.lowered, &lengths, info)
        {
            kernel = compiler.kernels(Variant { thread_limit: limit, ..variant }, &numbers)?;
        }
        let lowered = &kernel.lowered;
        if iterations > claims::MAX_OWNER.into()
            && lowered.buffers().any(|it| matches!(it, BufferRole::Claims(_)))
        {
            return Err(Error::TooManyClaims(launch.site.to_string()));
        }

        let dependence = lowered.dependence.or((!splits).then_some(SerialDependence::OwnSum));
        if let Some(dependence) = dependence.filter(|_| iterations > FEW_IN_ORDER) {
            let message =
                format_args!("{} runs in order on one thread, because {dependence}", launch.site);
            warn_once((launch.site.identity(), "dependence"), message);
        }
        let teams = teams::count(launch, lowered, &lengths, info)?;
        let numbers = Numbers { teams, ..numbers };

        narrow_footprints(lowered, &mut arrays);
        let mapping = LoopMapping::new(open, &mut arrays)?;
        let may_be_undone =
            lowered.may_be_cut || lowered.may_demand_order || lowered.may_hand_over();
        let needs_answer = lowered.partial_words() > 0 || may_be_undone || lowered.checks_races();
        let waits = !launch.site.nowait || needs_answer || !mapping.is_all_present();
        if waits {
            open.report(&WaitFor::OwnLoops)?;
        } else if open.pending.is_full() {
            open.report(&WaitFor::Orphans)?;
        }

        let snapshot = may_be_undone.then(|| mapping.snapshot()).transpose()?;
        let reports = ReportBuffers::new(open, lowered, teams)?;
        let lost = |cause: Error| cause.interrupting(launch.site, open.device);
        // The host can take over only if it still has the old values of all that the kernels write.
        // Once they have written a present array, a failure is final.
        let once_begun = |error| {
            mapping.note_writes();
            if mapping.writes_present() { lost(error) } else { error }
        };
        let pointers: Vec<_> = mapping.pointers().collect();
        Stopwatch::start().include(open)?;
        announce();
        let stopwatch = Stopwatch::start();
        // SAFETY: the kernels were lowered for this loop and plan, `mapping` covers the footprints
        // that they touch, and `reports` were made for them and `teams`.
        unsafe { start(open, info, kernel, &numbers, &pointers, &reports, once_begun) }?;
        stopwatch.include(open).map_err(once_begun)?;
        tell_time(stopwatch);

        if !waits {
            open.queue().flush().map_err(|error| once_begun(error.into()))?;
            count_launch();
            if reports.bytes() > 0 {
                open.pending.add(launch.site, lowered, reports, mapping.written().collect());
            }
            mapping.finish_in_place();
            return Ok(());
        }
        // Reading is itself a wait, unless there is nothing to read.
        if reports.bytes() == 0 {
            open.wait().map_err(once_begun)?;
        }
        let reports = reports.read().map_err(once_begun)?;
        let undo = || snapshot.as_ref().map_or(Ok(()), |snapshot| snapshot.restore()).map_err(lost);
        match lowered.outcome(&reports.status) {
            Outcome::Cut => {
                undo()?;
                Err(Error::LoopBudget(info.capabilities.loop_budget.unwrap_or(u32::MAX)))
            }
            _ if lowered.demands_order(&reports.status, reports.partials()) => {
                undo()?;
                drop((snapshot, mapping));
                drop(arrays);
                // SAFETY: our caller's guarantee about `views` still holds, and `undo` has restored
                // their data.
                unsafe { self.run_on(Some(GridSize::InOrder), views, fold) }
            }
            Outcome::Done => {
                count_launch();
                lowered.print(&reports.prints, None);
                let partials = reports.partials().chunks(lowered.partial_words().max(1));
                partials.for_each(|words| fold(words, lowered.is_in_order()));
                // SAFETY: the kernel ran to its end and does what the user's well-typed loop does,
                // so the bytes that come back are valid values.
                unsafe { mapping.finish() }.map_err(lost)?;
                lowered.races(&reports.status).for_each(|it| launch.site.report_inner_race(it));
                Ok(())
            }
            Outcome::Failed(failure) if let Some(reason) = failure.handover() => {
                undo()?;
                Err(Error::Handover(reason))
            }
            Outcome::Failed(failure) => {
                count_launch();
                lowered.print(&reports.prints, Some(failure.iteration()));
                mapping.finish_in_place();
                failure.raise()
            }
        }
    }
}

/// Queues a loop's kernels. `once_begun` wraps an error that comes after the first is queued.
///
/// # Safety
/// The kernels must have been lowered for a launch with these `numbers`. `arrays` must hold all
/// that the launch touches, and `reports` must have been made for it.
unsafe fn start(
    open: &'static OpenDevice,
    info: &DeviceInfo,
    kernel: &LoadedKernels,
    numbers: &Numbers<'_>,
    arrays: &[Pointer],
    reports: &ReportBuffers,
    once_begun: impl Fn(Error) -> Error,
) -> Result<()> {
    let workspaces = Workspaces::new(open, &kernel.lowered, numbers)?;
    let pointer = |role: &BufferRole| match role {
        BufferRole::Array(number) => arrays[*number],
        BufferRole::Constant(table) => kernel.constants.pointer(table),
        BufferRole::Workspace(_) | BufferRole::Claims(_) => workspaces.pointer(role),
        BufferRole::Status | BufferRole::Alarm | BufferRole::Partials | BufferRole::Prints => {
            reports.pointer(role)
        }
        BufferRole::Lanes(_) | BufferRole::Running(_) | BufferRole::Scratch { .. } => {
            unreachable!("a device's kernel has a grid")
        }
    };
    for (number, (stage, &program)) in
        kernel.lowered.stages.iter().zip(&kernel.programs).enumerate()
    {
        let buffers = &stage.buffers.iter().map(pointer).collect::<Vec<_>>();
        let teams = stage.teams(numbers).min(info.max_teams.into()) as u32;
        let arguments = &stage.arguments(numbers);
        for piece in 0..stage.launches(numbers) {
            let launch = omp_backend::Dispatch { program, teams, buffers, arguments };
            // SAFETY: our caller guarantees the arrays and the reports. The constants and the
            // workspaces were made for these kernels and numbers.
            let result = unsafe { open.queue().launch(launch) }.map_err(Error::from);
            result
                .map_err(|error| if number > 0 || piece > 0 { once_begun(error) } else { error })?;
        }
    }
    Ok(())
}
