//! One run of a marked loop: plan, choose a device, map, compile, run, unmap.
//!
//! Generated code makes a [`Launch`], asks it where the loop runs, and finishes the [`Placement`]
//! with the native body, which runs unless a device has done the work.

#![expect(missing_docs, reason = "only generated code names these items")]

mod accumulators;
mod axis;
mod gather;
mod instance;
mod keep;
mod offload;
mod placement;
mod scratch;
mod site;
mod source;
mod staging;
mod symbol;

pub use accumulators::{Accumulators, accumulate, wrapping_add, wrapping_sub};
pub use axis::{Axis, Counter};
pub(crate) use gather::Gathered;
pub use placement::{EndOfIteration, Placement};
pub use site::{AccumulatorSite, CaptureSite, Site, SiteMemory};
pub use source::{check_copy, slice_of};
pub(crate) use staging::Staging;

use crate::device::{Device, current_device};
use crate::error::{Error, OrPanic, Result};
use crate::runtime::Runtime;
use crate::view::Offloadable;
use crate::warning::warn_once;
use instance::Signature;
use omp_front::{Describe, DeviceCopy, Words};
use omp_host::Reducer;
use omp_plan::{Checks, Conflict, Footprint, IntType, Numbers};
use placement::HostRun;

/// A marked loop, with the numbers of one run.
pub struct Launch<'a> {
    pub site: &'static Site,
    pub numbers: Numbers<'a>,
    pub axis_types: &'a [IntType],
    /// The `device` clause.
    pub device: Option<Device>,
    /// The `if` clause.
    pub enabled: bool,
    pub shape: Shape,
}

/// The clauses that shape the work.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub num_teams: Option<usize>,
    pub thread_limit: Option<usize>,
    pub num_threads: Option<usize>,
}

/// What the plan says of a launch.
#[derive(Clone, Copy)]
struct Plan {
    checks: Checks,
    /// Whether iterations may run in any order.
    independent: bool,
}

impl Launch<'_> {
    /// Places a loop of a `#[parallel]` function.
    #[inline]
    #[track_caller]
    pub fn on_host<A, R>(self, _: Accumulators<A, R>) -> Placement<A, R> {
        let runtime = Runtime::get().or_panic();
        let plan = self.plan(runtime).or_panic();
        Placement::host(HostRun::new(&self, runtime, plan, !self.enabled))
    }

    /// Places a loop of a `#[target]` function, and runs it if that is on a device.
    ///
    /// # Safety
    /// The site, the numbers, `describe` and the views are those of one loop. The views are next
    /// used to finish the result, and not after that.
    #[inline]
    #[track_caller]
    pub unsafe fn on_target<A: DeviceCopy, R: Reducer<A>>(
        self,
        _: Accumulators<A, R>,
        describe: Describe,
        views: &mut [Offloadable<'_>],
    ) -> Placement<A, R> {
        let mut total = R::identity();
        let mut fold = |words: &[u64]| total = R::combine(total, A::from_words(&mut Words(words)));
        let identity = || {
            let mut words = Vec::new();
            R::identity().to_words(&mut words);
            words
        };
        let signature =
            Signature { describe, accumulators: A::device_type, identity, combine: None };
        // SAFETY: the contract is the same.
        match unsafe { self.place(signature, views, &mut fold) }.or_panic() {
            Some(run) => Placement::host(run),
            None => Placement::done(total),
        }
    }

    /// Gives `None` if the loop has run, after showing each team's accumulators to `fold`.
    ///
    /// # Safety
    /// As for [`on_target`](Self::on_target).
    unsafe fn place(
        &self,
        signature: Signature,
        views: &mut [Offloadable<'_>],
        fold: &mut dyn FnMut(&[u64]),
    ) -> Result<Option<HostRun>> {
        let (runtime, device) = (Runtime::get()?, chosen_device(self.device, self.enabled)?);
        let plan = self.plan(runtime)?;
        let instance = self.site.memory.instances.find(self, signature, views);
        keep::keep_listed(runtime, self, instance, plan)?;
        let mut run = HostRun::new(self, runtime, plan, instance.prints);
        let Some(offload) = device.offload() else { return Ok(Some(run)) };

        if plan.independent {
            // SAFETY: the caller vouches for the loop, and the plan for its iterations.
            match unsafe { offload::run(runtime, self, instance, plan, offload, views, &[], fold) }
            {
                Ok(()) => return Ok(None),
                Err(error) => self.allow_fallback(runtime, device, error)?,
            }
        }
        if let Some(open) = offload.if_open() {
            // SAFETY: the caller uses the views only to finish the run, which owns the staging.
            run.staging = Some(Box::new(unsafe { Staging::new(open, self, views) }?));
        }
        Ok(Some(run))
    }

    #[inline]
    fn plan(&self, runtime: &Runtime) -> Result<Plan> {
        let table = &self.site.table;
        let checks = omp_plan::bounds(table, &self.numbers);
        let conflict = (!self.site.independent).then(|| omp_plan::races(table, &self.numbers));
        if let Some(Some(conflict)) = conflict {
            self.report_race(runtime, conflict)?;
            return Ok(Plan { checks, independent: false });
        }
        Ok(Plan { checks, independent: true })
    }

    #[cold]
    fn report_race(&self, runtime: &Runtime, Conflict { write, other }: Conflict) -> Result<()> {
        let spell = |position: usize| {
            let access = &self.site.table.accesses[position];
            format!("`{}` (line {})", access.text, access.line)
        };
        let error =
            Error::Race { at: self.site.to_string(), write: spell(write), other: spell(other) };
        if !runtime.may_fall_back() {
            return Err(error);
        }
        warn_once(("race", self.site.identity()), format_args!("{error} It runs serially."));
        Ok(())
    }

    #[cold]
    fn allow_fallback(&self, runtime: &Runtime, device: Device, cause: Error) -> Result<()> {
        if !cause.is_device_failure() {
            return Err(cause);
        }
        let is_closed = matches!(cause, Error::Open { .. });
        let error = Error::CannotRun { at: self.site.to_string(), device, cause: Box::new(cause) };
        if !runtime.may_fall_back() {
            return Err(error);
        }
        let message = format_args!("{error}; using the host instead");
        // Every loop would say the same of a device that can't be opened.
        if is_closed {
            warn_once(device, message);
        } else {
            warn_once((device, self.site.identity()), message);
        }
        Ok(())
    }

    /// The footprint of a capture, if the access table knows it as an array.
    fn footprint(&self, capture: &CaptureSite) -> Option<Footprint> {
        let array = capture.array.filter(|&array| !self.numbers.shapes[array].is_empty())?;
        Some(omp_plan::footprint(&self.site.table, &self.numbers, array))
    }

    /// The number of iterations, or `u64::MAX` if there are more.
    fn iterations(&self) -> u64 {
        self.numbers.axes.iter().fold(1, |product: u64, axis| product.saturating_mul(axis.count))
    }
}

/// Counts a run of collapsed loops whose outer one is empty, so that the inner ranges are unknown.
#[track_caller]
pub fn skip_launch(device: Option<Device>, offloads: bool) {
    chosen_device(device, offloads).or_panic().count(|stats| stats.launches += 1);
}

fn chosen_device(device: Option<Device>, offloads: bool) -> Result<Device> {
    if offloads { device.map_or_else(current_device, Ok) } else { Ok(Device::host()) }
}
