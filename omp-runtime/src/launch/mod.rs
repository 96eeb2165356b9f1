//! One run of a marked loop: plan, choose a device, map, compile, run, unmap.
//!
//! Generated code makes a [`Launch`], asks it where the loop runs, and finishes the [`Placement`]
//! with the native body, which runs unless a device has done the work.

#![expect(missing_docs, reason = "only generated code names these items")]

mod accumulators;
mod axis;
mod blocks;
mod check;
mod embedded;
mod gather;
pub mod inspect;
mod instance;
mod keep;
mod lanes;
mod native;
mod offload;
mod outputs;
mod placement;
mod race;
mod shape;
mod site;
mod source;
mod split;
mod staging;
mod symbol;
mod teams;
mod turn;
mod whole_array;

pub use accumulators::{Accumulators, as_term, term, wrapping};
pub use axis::{Axis, Bounds, Counter};
pub(crate) use gather::Gathered;
pub use lanes::Lanes;
pub use native::{EndOfIteration, abandon_first_pass};
pub(crate) use outputs::{Output, Window};
pub use placement::Placement;
pub use shape::{Schedule, Shape, positive};
pub use site::{AccumulatorSite, CaptureSite, Site, SiteMemory};
pub use source::{Pieces, cut, held_elements, slice_of};
pub use split::{can_tally, overflows_alike};
pub(crate) use staging::Staging;
pub use whole_array::{SliceMethods, are_of_slices, check_copy};

use crate::data;
use crate::device::{Device, current_device, flush_prints};
use crate::error::{Error, OrPanic, Result};
use crate::observe::{self, Cause, Kind, Scope};
use crate::runtime::Runtime;
use crate::view::Offloadable;
use crate::warning::warn_once;
use instance::Signature;
use omp_front::{Describe, DeviceCopy, Words};
use omp_host::Reducer;
use omp_plan::{Checks, Footprint, IntType, Numbers, Verdict};
use placement::{Extras, HostRun, OnHost};
use std::sync::atomic::Ordering::Relaxed;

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

/// What the plan says of a launch.
#[derive(Clone, Copy)]
struct Plan {
    checks: Checks,
    /// Whether iterations may run in any order.
    independent: bool,
}

impl Launch<'_> {
    /// Places a loop of a `#[parallel]` function.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn on_host<A, R>(mut self, accumulators: Accumulators<A, R>) -> Placement<A, R> {
        let (runtime, plan) = self.plan().or_panic();
        if !data::is_idle() {
            flush_prints(runtime, Device::host()).or_panic();
        }
        let extras = Extras::if_observed(&self, Device::host());
        let settled = OnHost { runtime, plan, in_order: !self.enabled, extras };
        Placement::new(accumulators.0, Some(HostRun::new(&self, settled)))
    }

    /// Places a loop of a `#[target]` function, and runs it if that is on a device. `combine`
    /// describes how its accumulators are combined, if any is of a type of the user's.
    ///
    /// # Safety
    /// The site, the numbers, the descriptions and the views are those of one loop. The views are
    /// next used to finish the result, and not after that.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub unsafe fn on_target<A: DeviceCopy, R: Reducer<A>>(
        mut self,
        accumulators: Accumulators<A, R>,
        (describe, combine): (Describe, Option<Describe>),
        views: &mut [Offloadable<'_>],
    ) -> Placement<A, R> {
        let (originals, mut total) = (accumulators.0, accumulators.0);
        let mut fold = |words: &[u64], is_final: bool| {
            let part = A::from_words(&mut Words(words));
            total = if is_final { part } else { R::combine(total, part) };
        };
        let signature = Signature::new::<A, R>(describe, combine);
        let settled = match self.as_before(describe) {
            // SAFETY: the contract is the same.
            None => unsafe { self.place(signature, views, &|| words_of(originals), &mut fold) }
                .or_panic(),
            settled => settled,
        };
        match settled {
            None => Placement::new(total, None),
            Some(settled) => Placement::new(originals, Some(HostRun::new(&self, settled))),
        }
    }

    /// Settles a launch on the host that is like the last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn as_before(&self, describe: Describe) -> Option<OnHost> {
        let memory = &self.site.memory;
        let is_plain = memory.plain_body.load(Relaxed) == describe as usize;
        let is_host = !self.enabled || self.device.or_else(|| current_device().ok())?.is_host();
        if !(is_plain && is_host && data::is_idle()) {
            return None;
        }
        let plan = Plan { checks: memory.plan.recall(&self.numbers)?, independent: true };
        Some(OnHost { runtime: Runtime::get().ok()?, plan, in_order: false, extras: None })
    }

    /// Gives `None` if the loop has run, after showing each team's accumulators to `fold`.
    ///
    /// # Safety
    /// As for [`on_target`](Self::on_target).
    unsafe fn place(
        &mut self,
        signature: Signature,
        views: &mut [Offloadable<'_>],
        originals: &dyn Fn() -> Vec<u64>,
        fold: &mut offload::Fold<'_>,
    ) -> Result<Option<OnHost>> {
        let device = chosen_device(self.device, self.enabled)?;
        let (runtime, plan) = self.plan()?;
        let instance = self.site.memory.instances.find(self, signature, views);
        keep::keep_listed(runtime, self, instance, plan)?;
        if !instance.prints && runtime.settings.keep.is_none() && !observe::is_on() {
            self.site.memory.plain_body.store(signature.describe as usize, Relaxed);
        }
        let _scope = Scope::new(Cause::of_loop(self.site));
        let conflicts = observe::checks()
            && check::before(runtime, self, (instance, plan), device, views, &originals())?;
        let extras = Extras::if_observed(
            self,
            if device.is_checking() && plan.independent { device } else { Device::host() },
        );
        let mut run = OnHost { runtime, plan, in_order: instance.prints || conflicts, extras };

        let mut refusal = None;
        if let Some(offload) =
            device.offload().filter(|_| plan.independent && !device.is_checking())
        {
            // SAFETY: the caller vouches for the loop, and the plan for its iterations.
            match unsafe {
                offload::run(
                    runtime,
                    self,
                    instance,
                    (plan, None),
                    offload,
                    views,
                    &originals(),
                    fold,
                )
            } {
                Ok(()) if observe::checks() => {
                    return check::after(self, offload.open()?, views).map(|()| None);
                }
                Ok(()) => return Ok(None),
                Err(error) => refusal = Some(self.allow_fallback(runtime, device, error)?),
            }
        }
        if !data::is_idle() {
            let checking =
                device.offload().filter(|_| device.is_checking()).and_then(|it| it.if_open());
            // SAFETY: the caller uses the views only to finish the run, which owns the staging.
            let staging = unsafe { Staging::new(runtime, checking, self, views) };
            // Without its present data the host can't take over, so the first failure stands.
            let staging = staging.map_err(|error| refusal.clone().unwrap_or(error))?;
            run.extras.get_or_insert_default().staging = Some(staging);
        }
        refusal.inspect(|refusal| self.warn_of_fallback(device, refusal));
        Ok(Some(run))
    }

    #[inline]
    fn plan(&mut self) -> Result<(&'static Runtime, Plan)> {
        let (runtime, table) = (Runtime::get()?, &self.site.table);
        self.shape = self.shape.or_settings(&runtime.settings);
        let Verdict { conflict, checks } =
            self.site.memory.plan.verdict(table, &self.numbers, self.site.independent);
        if let Some(conflict) = conflict {
            self.site.report_race(runtime, conflict)?;
        }
        Ok((runtime, Plan { checks, independent: conflict.is_none() }))
    }

    /// Gives the reason for falling back, or fails with it.
    #[cold]
    fn allow_fallback(&self, runtime: &Runtime, device: Device, cause: Error) -> Result<Error> {
        if !cause.is_device_failure() {
            return Err(cause);
        }
        let error = Error::CannotRun { at: self.site.to_string(), device, cause: Box::new(cause) };
        if runtime.may_fall_back() { Ok(error) } else { Err(error) }
    }

    #[cold]
    fn warn_of_fallback(&self, device: Device, refusal: &Error) {
        observe::emit(device, || Kind::FellBack { reason: refusal.to_string() });
        let message = format_args!("{refusal}; using the host instead");
        match refusal {
            // Every loop would say the same of a device that can't be opened.
            Error::CannotRun { cause, .. } if matches!(**cause, Error::Open { .. }) => {
                warn_once(device, message)
            }
            _ => warn_once((device, self.site.identity()), message),
        }
    }

    /// The footprint of a capture, if the access table knows it as an array.
    fn footprint(&self, capture: &CaptureSite) -> Option<Footprint> {
        let array = capture.array.filter(|&array| !self.numbers.shapes[array].is_empty())?;
        Some(omp_plan::footprint(&self.site.table, &self.numbers, array))
    }

    /// The number of iterations, or `u64::MAX` if there are more.
    #[inline]
    fn iterations(&self) -> u64 {
        self.numbers.axes.iter().fold(1, |product: u64, axis| product.saturating_mul(axis.count))
    }
}

/// Counts a run of collapsed loops whose outer one is empty, so that the inner ranges are unknown.
#[track_caller]
pub fn skip_launch(device: Option<Device>, offloads: bool) {
    chosen_device(device, offloads).or_panic().count(|stats| stats.launches += 1);
}

fn words_of(values: impl DeviceCopy) -> Vec<u64> {
    let mut words = Vec::new();
    values.to_words(&mut words);
    words
}

fn chosen_device(device: Option<Device>, offloads: bool) -> Result<Device> {
    if offloads { device.map_or_else(current_device, Ok) } else { Ok(Device::host()) }
}
