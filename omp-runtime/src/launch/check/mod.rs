//! `OMP_CHECK` at a launch: finds reads of stale data and conflicts between iterations.

mod precedent;
mod rehearsal;
mod suspect;

use super::Launch;
use super::kernel::{LoopInstance, narrow_footprints, variant};
use super::plan::Plan;
use crate::check::{Writer, note_delivery};
use crate::data::{Audit, HostArray, LoopArray, LoopMapping};
use crate::device::{Device, Offload};
use crate::error::Result;
use crate::observe;
use crate::runtime::Runtime;
use crate::view::{Gathered, Offloadable};
use crate::warning::warn_once;
use omp_backend::Mutex;
use omp_ir::Capabilities;
use omp_lower::{GridSize, Lowered, Variant};
use omp_plan::{Access, AccessKind};
use precedent::Precedent;
use rehearsal::Rehearsal;

/// Reports the mistakes that a loop is about to make. Gives whether its iterations conflict.
pub(super) fn before(
    runtime: &Runtime,
    launch: &Launch<'_>,
    (instance, plan): (&LoopInstance, Plan),
    device: Device,
    views: &mut [Offloadable<'_>],
    originals: &[u64],
) -> Result<bool> {
    let site = launch.site;
    let may_conflict = site.is_vouched
        && launch.iterations() > 1
        && omp_plan::races(&site.table, &launch.numbers).is_some();
    let has_data = device.is_checking() || runtime.registry.open_devices().next().is_some();
    if launch.iterations() == 0 || !(may_conflict || has_data) {
        return Ok(false);
    }
    let Gathered { words, mut arrays, .. } = Gathered::new(launch.capture_uses(), views);
    let lowered = lowered(launch, instance, plan);
    if let Ok(lowered) = lowered {
        narrow_footprints(lowered, &mut arrays);
    }
    if let Some(checking) =
        device.offload().filter(|_| device.is_checking() && plan.runner.is_some())
    {
        // Host threads need no copy of an absent array. Map it anyway, to count what a kernel would
        // transfer.
        LoopMapping::new(checking.open()?, &mut arrays)?.count_results();
    }
    let audits: Vec<_> = arrays.iter().map(|array| Audit::new(device, array)).collect();
    let audited =
        || arrays.iter().zip(&audits).filter_map(|(array, it)| Some((array, it.as_ref()?)));

    let is_in_doubt =
        audited().any(|(array, audit)| audit.has_doubts() && !array.footprint.overwritten);
    let (mut conflicts, mut is_exact) = (false, true);
    let precedent =
        (is_in_doubt && !may_conflict).then(|| Precedent::of(launch, audited())).flatten();
    if may_conflict || (is_in_doubt && !precedent.is_some_and(Precedent::is_harmless)) {
        let rehearsal = Rehearsal { launch, words: &words, originals, may_conflict };
        match lowered.and_then(|lowered| rehearsal.run(lowered, &arrays, &audits)) {
            Ok(verdict) => {
                conflicts = verdict.conflicts;
                if let Some(precedent) = precedent.filter(|_| !verdict.touches_doubts) {
                    precedent.note_harmless();
                }
            }
            Err(cause) => {
                warn_once(
                    ("check", site.identity()),
                    format_args!("{site} can't be checked: {cause}"),
                );
                is_exact = false;
            }
        }
    }
    for (array, audit) in audited().filter(|(array, _)| array.footprint.overwritten || !is_exact) {
        audit.note_write(&array.written().addresses());
    }

    let writes = |array: &LoopArray<'_>| !array.written().is_empty();
    let has_values = !site.combiners.is_empty() || instance.prints;
    let outputs = arrays.iter().filter(|array| writes(array)).count() + usize::from(has_values);
    for (array, audit) in audited() {
        // Updating an array in place doesn't count as using the results that are in it.
        let uses = !writes(array) || (outputs > 1 && reads(launch, array));
        audit.note_launch(uses, Writer { site, name: array.name });
    }
    let delivers = has_values || audited().any(|(it, audit)| writes(it) && !audit.is_present());
    if delivers && audited().any(|(_, audit)| audit.is_present()) {
        note_delivery();
    }
    Ok(conflicts)
}

/// Under `OMP_CHECK`, records what a loop that ran as a kernel has written.
pub(super) fn after(
    launch: &Launch<'_>,
    offload: &'static Offload,
    views: &mut [Offloadable<'_>],
) -> Result<()> {
    if !observe::checks() {
        return Ok(());
    }
    let open = offload.open()?;
    for array in &mut Gathered::new(launch.capture_uses(), views).arrays {
        if let (written, HostArray::Mutable(slice)) = (array.written(), &mut array.host) {
            open.review(slice, written).map_err(|it| it.interrupting(launch.site, open.device))?;
        }
    }
    Ok(())
}

/// Whether the loop may read an array that it writes.
fn reads(launch: &Launch<'_>, array: &LoopArray<'_>) -> bool {
    accesses(launch, array).is_none_or(|(_, mut all)| all.any(|it| it.kind != AccessKind::Write))
}

/// An array's number in the access table and its accesses, if the loop indexes it.
fn accesses(
    launch: &Launch<'_>,
    array: &LoopArray<'_>,
) -> Option<(usize, impl Iterator<Item = &'static Access<'static>> + use<>)> {
    let capture = launch.site.captures.iter().find(|capture| capture.name == array.name)?;
    let number = capture.array.filter(|&number| !launch.numbers.shapes[number].is_empty())?;
    let all = launch.site.table.accesses.iter();
    Some((number, all.filter(move |access| usize::from(access.array) == number)))
}

/// A loop's kernels for teams of one thread, or why there are none.
type RehearsalKernels = std::result::Result<&'static Lowered, String>;

fn lowered(launch: &Launch<'_>, instance: &LoopInstance, plan: Plan) -> RehearsalKernels {
    static KNOWN: Mutex<Vec<((usize, Variant), RehearsalKernels)>> = Mutex::new(Vec::new());

    let (grid_size, usual) = (GridSize::Chosen, variant(launch, plan, None));
    let variant =
        Variant { short: false, small_arrays: false, grid_size, thread_limit: 1, ..usual };
    let (key, mut known) = ((std::ptr::from_ref(instance).addr(), variant), KNOWN.lock());
    if let Some((_, kernels)) = known.iter().find(|(known, _)| *known == key) {
        return kernels.clone();
    }
    let lowered = instance.lower_as(
        "rehearsal",
        Capabilities { subgroups: false, private_memory: u32::MAX, ..Capabilities::FULL },
        variant,
    );
    let kernels = lowered.map(|it| &*Box::leak(Box::new(it))).map_err(|error| error.to_string());
    known.push((key, kernels.clone()));
    kernels
}
