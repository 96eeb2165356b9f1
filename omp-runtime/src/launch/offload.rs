//! Runs a loop on a device.

use super::instance::{Instance, variant};
use super::scratch::Scratch;
use super::{Gathered, Launch, Plan};
use crate::data::LoopMapping;
use crate::device::Offload;
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::view::Offloadable;
use omp_backend::DeviceInfo;
use omp_lower::{AxisValues, BufferRole, Lowered, MAX_ITERATIONS, Outcome};
use omp_plan::Footprint;

/// Enough teams to keep a compute unit busy, and few enough for the host to combine their results.
const REDUCING_TEAMS_PER_UNIT: u32 = 8;

/// After an error that [is a device's failure](Error::is_device_failure), all data is as it was.
///
/// # Safety
/// The launch, the instance and the views are those of one loop, whose iterations are independent.
#[expect(clippy::too_many_arguments)]
pub(super) unsafe fn run(
    runtime: &Runtime,
    launch: &Launch<'_>,
    instance: &Instance,
    plan: Plan,
    offload: &'static Offload,
    views: &mut [Offloadable<'_>],
    _originals: &[u64],
    fold: &mut dyn FnMut(&[u64]),
) -> Result<()> {
    let (open, info) = (offload.open()?, offload.info());
    let count_launch = || open.device.count(|stats| stats.launches += 1);
    if launch.iterations() == 0 {
        count_launch();
        return Ok(());
    }
    let kernel = instance.kernel(runtime, open, info.capabilities, variant(launch, plan))?;
    let lowered = &kernel.lowered;
    let teams = teams(launch.iterations(), lowered, info)?;

    let Gathered { words, mut arrays, .. } = Gathered::new(launch, views);
    for (number, array) in arrays.iter_mut().enumerate() {
        if !lowered.buffers.contains(&BufferRole::Array(number)) {
            array.footprint = Footprint::default();
        }
    }
    let lengths: Vec<_> = arrays.iter().map(|array| array.len()).collect();
    let axis = |axis: &omp_plan::Axis| AxisValues {
        start: axis.start as u64,
        step: axis.step as u64,
        count: axis.count,
    };
    let axes: Vec<_> = launch.numbers.axes.iter().map(axis).collect();
    let arguments = &lowered.arguments(&axes, &words, &lengths);

    let mapping = LoopMapping::new(open, &mut arrays)?;
    let may_be_cut = info.capabilities.loop_budget.is_some() && lowered.status_bytes() > 0;
    let snapshot = may_be_cut.then(|| mapping.snapshot()).transpose()?;
    let scratch = Scratch::new(open, lowered, teams)?;
    let buffers = &scratch.pointers(kernel, &mapping.pointers().collect::<Vec<_>>());
    let program = kernel.program;
    // SAFETY: the kernel was lowered for this loop and this plan, which mapped all that it touches.
    unsafe { open.queue().launch(omp_backend::Launch { program, teams, buffers, arguments }) }?;

    let lost = |cause| Error::Interrupted {
        at: launch.site.to_string(),
        device: open.device,
        cause: Box::new(cause),
    };
    let reports = scratch.read().and_then(|reports| open.wait().map(|()| reports));
    // The host can start over only while it has the former values of all that is written.
    let reports =
        reports.map_err(|error| if mapping.writes_present() { lost(error) } else { error })?;
    match lowered.outcome(reports.status()) {
        Outcome::Done => {
            count_launch();
            lowered.print(reports.prints(), None);
            reports.partials().chunks(lowered.partial_words().max(1)).for_each(fold);
            // SAFETY: the kernel ran to its end, and does what the user's well-typed loop does.
            unsafe { mapping.finish() }.map_err(lost)
        }
        Outcome::Failed(failure) => {
            count_launch();
            lowered.print(reports.prints(), Some(failure.iteration()));
            mapping.finish_after_fault();
            failure.raise()
        }
        Outcome::Cut => {
            snapshot.map_or(Ok(()), |snapshot| snapshot.restore()).map_err(lost)?;
            Err(Error::LoopBudget(info.capabilities.loop_budget.unwrap_or(u32::MAX)))
        }
    }
}

/// Each thread takes every so-many-th iteration, so any number of teams covers the loop.
fn teams(iterations: u64, lowered: &Lowered, info: &DeviceInfo) -> Result<u32> {
    if iterations > MAX_ITERATIONS {
        return Err(Error::TooManyIterations(MAX_ITERATIONS));
    }
    let one_each = iterations.div_ceil(lowered.kernel.team_size.into());
    let mut teams = match lowered.partial_words() {
        0 => one_each,
        _ => one_each.min((info.compute_units.max(1) * REDUCING_TEAMS_PER_UNIT).into()),
    };
    if let Some(budget) = info.capabilities.loop_budget {
        // A kernel that can tell when it is cut has loops of its own, which need the budget.
        let trips = if lowered.status_bytes() > 0 { 1 } else { u64::from(budget / 4) };
        teams = teams.max(one_each.div_ceil(trips));
        if one_each.div_ceil(info.max_teams.into()) > u64::from(budget / 4) {
            return Err(Error::LoopBudget(budget));
        }
    }
    Ok(teams.min(info.max_teams.into()) as u32)
}
