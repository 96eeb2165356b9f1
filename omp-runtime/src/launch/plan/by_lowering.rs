//! Asks a loop's IR whether its iterations are independent, where the access table can't tell.

use crate::data::{HostArray, HostSlice, with_current};
use crate::error::Result;
use crate::launch::Launch;

use crate::launch::kernel::{LoopInstance, axes};
use crate::runtime::Runtime;
use crate::view::{Gathered, Offloadable};
use omp_backend::Mutex;
use omp_backend::fork::get_or_init;
use omp_front::Type;
use omp_lower::{Numbers, OffsetRun, RaceCheck, Runner, Unsupported};
use omp_plan::Conflict;
use std::sync::OnceLock;

/// How many launches' verdicts an instance keeps.
const KEPT: usize = 64;

type Verdict = Option<Vec<OffsetRun>>;

/// An instance's race checks, for each [`Runner`].
#[derive(Default)]
pub struct RaceCache([Verdicts; 2]);

/// A race check, and its recent verdicts by their arguments.
#[derive(Default)]
struct Verdicts {
    check: OnceLock<std::result::Result<RaceCheck, Unsupported>>,
    recent: Mutex<Vec<(Vec<u64>, Verdict)>>,
}

impl Launch<'_> {
    /// For which runner iterations are independent, though the table has a `conflict` or the loop
    /// holds a struct. If there is none, that is reported.
    #[inline(never)]
    pub(super) fn settle(
        &self,
        runtime: &Runtime,
        conflict: Option<Conflict>,
        kernel: Option<(&LoopInstance, &mut [Offloadable<'_>])>,
    ) -> Result<Option<Runner>> {
        let (mut obstacle, can_claim) = (None, kernel.as_ref().is_none_or(|it| !it.0.holds_struct));
        // The IR doesn't show what a user's `Deref` or `Index` borrows on the way to a part.
        // That doesn't matter beside a held struct, since the closure then runs alone.
        let is_seen =
            |it: &(&LoopInstance, _)| it.0.holds_struct || !self.numbers.opaque.contains(&true);
        if let Some((instance, views)) = kernel.filter(is_seen) {
            let for_closure = (!instance.holds_struct).then_some(Runner::Closure);
            for runner in for_closure.into_iter().chain([Runner::Kernel]) {
                let verdicts = &instance.races.0[runner as usize];
                match get_or_init(&verdicts.check, || instance.lower_race_check(runner)) {
                    Ok(check) if self.passes((check, verdicts), instance, views)? => {
                        return Ok(Some(runner));
                    }
                    Ok(_) => {}
                    Err(refusal) => obstacle = Some(refusal),
                }
            }
        }
        self.site.report_race(runtime, conflict, obstacle, can_claim).map(|()| None)
    }

    fn passes(
        &self,
        (check, verdicts): (&RaceCheck, &Verdicts),
        instance: &LoopInstance,
        views: &mut [Offloadable<'_>],
    ) -> Result<bool> {
        let Gathered { words, arrays, .. } = Gathered::new(self.capture_uses(), views);
        // A kernel gets only a copy of a held struct's nested data, or of its views with gaps.
        let is_copy = |&it: &usize| {
            !matches!(arrays[it].host, HostArray::Mutable(_))
                && arrays[it].footprint.written.is_empty()
                && arrays[it].len() > 0
        };
        if instance.holds_struct && check.written.iter().any(is_copy) {
            return Ok(false);
        } else if self.site.is_vouched || self.iterations() <= 1 {
            return Ok(true);
        }
        let lengths: Vec<_> = arrays.iter().map(|array| array.len()).collect();
        let numbers = Numbers {
            axes: &axes(self),
            words: &words,
            lengths: &lengths,
            originals: &[],
            teams: 1,
        };
        let (arguments, mut recent) = (check.arguments(&numbers), verdicts.recent.lock());
        let verdict = recent.iter().find(|it| it.0 == arguments).map(|it| it.1.clone());
        let verdict = verdict.unwrap_or_else(|| {
            let verdict = check.run(&arguments);
            recent.truncate(KEPT - 1);
            recent.insert(0, (arguments, verdict.clone()));
            verdict
        });
        drop(recent);
        for run in verdict.iter().flatten().filter(|run| run.count > 0) {
            let array = arrays[run.array].host.as_shared();
            if !with_current(array, &array.extent().addresses(), |it| Ok(ascends(run, it)))? {
                return Ok(false);
            }
        }
        Ok(verdict.is_some())
    }
}

/// Whether the run's segments ascend. A bound that lies outside the array makes its iteration panic.
fn ascends(
    &OffsetRun { start, step, gap, width, count, most, .. }: &OffsetRun,
    array: HostSlice<'_>,
) -> bool {
    // A variant's field may hold nothing in the elements of other variants.
    let is_number = |ty: &Type| matches!(ty, Type::Primitive(_));
    match array.extent().innermost_type() {
        Type::Record(record) if record.fields.iter().all(|field| is_number(&field.ty)) => {}
        ty if is_number(&ty) => {}
        _ => return false,
    }
    let bytes = array.all_bytes();
    if start > bytes.len() || !(width..=isize::MAX as usize).contains(&step) {
        return false;
    }
    let integer = |at: usize| {
        let at = bytes.get(at..at.checked_add(width)?)?.as_ptr();
        // SAFETY: the loop loads a number of this width from here, so the bytes are no padding.
        Some(unsafe {
            match width {
                8 => at.cast::<u64>().read_unaligned(),
                4 => at.cast::<u32>().read_unaligned().into(),
                2 => at.cast::<u16>().read_unaligned().into(),
                _ => at.cast::<u8>().read().into(),
            }
        })
    };
    let mut reached = 0;
    for at in (start..bytes.len()).step_by(step).take(count) {
        let (Some(low), Some(high)) = (integer(at), integer(at.wrapping_add_signed(gap))) else {
            continue;
        };
        if low < reached || high < low {
            return false;
        }
        reached = high;
    }
    reached <= most
}
