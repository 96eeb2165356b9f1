//! What is decided about a loop on the host before its types matter, and the cache of that.

use super::slow_path::SlowPathState;
use super::vector::VectorLaunch;
use crate::data;
use crate::device::{Device, current_device, flush_prints};
use crate::error::{OrPanic, Result};
use crate::launch::Launch;
use crate::launch::kernel::LoopInstance;
use crate::launch::plan::Plan;
use crate::observe;
use crate::runtime::Runtime;
use crate::view::{Offloadable, StagedArrays};
use omp_front::Describe;
use omp_host::VectorLoop;
use omp_lower::Runner;
use std::sync::atomic::Ordering::{Acquire, Release};

/// A planned launch that host threads are to run.
pub struct HostSetup {
    pub(super) runtime: &'static Runtime,
    pub(super) plan: Plan,
    /// Whether one thread must run it, even if the plan finds its iterations independent.
    pub(super) in_order: bool,
    /// There is none under `#[parallel]`.
    pub(in crate::launch) instance: Option<&'static LoopInstance>,
    pub(super) slow_path: Option<Box<SlowPathState>>,
}

impl HostSetup {
    /// Events and statistics count the loop under `observed_as`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(
        runtime: &'static Runtime,
        launch: &Launch<'_>,
        plan: Plan,
        in_order: bool,
        observed_as: Device,
    ) -> Self {
        let slow_path = SlowPathState::if_observed(launch, observed_as);
        Self { runtime, plan, in_order, instance: None, slow_path }
    }

    /// For a loop of a `#[parallel]` function, whose views have fetched their present data already.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn for_parallel(runtime: &'static Runtime, launch: &Launch<'_>, plan: Plan) -> Self {
        if !data::is_idle() {
            flush_prints(runtime, Device::host()).or_panic();
        }
        Self::new(runtime, launch, plan, !launch.enabled, Device::host())
    }

    /// Fast path: reuses the cached plan if the loop's bounds and lengths are unchanged, the host
    /// is the chosen device, no array is present on any other, and vector code would gain nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cached(launch: &Launch<'_>, describe: Describe) -> Option<Self> {
        let memory = &launch.site.memory;
        // SAFETY: the pointer is null, or is of an instance in the site, which is never freed.
        let instance = unsafe { memory.plain.load(Acquire).as_ref() }?;
        let is_plain = instance.signature.describe as usize == describe as usize;
        let is_host = !launch.enabled || launch.device.or_else(|| current_device().ok())?.is_host();
        if !(is_plain && is_host && data::is_idle()) || instance.vector.is_wanted(launch) {
            return None;
        }
        let plan =
            Plan { checks: memory.plan.recall(&launch.numbers)?, runner: Some(Runner::Closure) };
        let (runtime, instance) = (Runtime::get().ok()?, Some(instance));
        Some(Self { runtime, plan, in_order: false, instance, slow_path: None })
    }

    /// Opens [`cached`](Self::cached) to later launches of `instance`, unless each has more to do.
    #[inline]
    pub fn allow_caching(runtime: &Runtime, instance: &'static LoopInstance) {
        let is_plain = !instance.prints && !instance.holds_struct && !instance.has_closures;
        if is_plain && runtime.settings.keep.is_none() && !observe::is_on() {
            instance.site.memory.plain.store(std::ptr::from_ref(instance).cast_mut(), Release);
        }
    }

    /// Lets vector code take part, if it may gain. The views must already point at current values.
    pub fn offer_vector_code(
        &mut self,
        launch: &Launch<'_>,
        instance: &'static LoopInstance,
        views: &mut [Offloadable<'_>],
    ) -> Result<()> {
        // The closure may borrow what other iterations write, so only vector code can share them out.
        let needs_code = self.plan.runner == Some(Runner::Kernel);
        if needs_code {
            instance.vector.require();
        }
        if !self.in_order
            && self.plan.runner.is_some()
            && instance.vector.is_wanted(launch)
            && let Some(vector) =
                VectorLaunch::lease(self.runtime, launch, instance, self.plan, views)?
        {
            self.slow_path.get_or_insert_default().vector = Some(vector);
        }

        let vector = self.slow_path.as_ref().and_then(|it| it.vector.as_ref());
        if needs_code && !vector.is_some_and(|it| it.is_required()) {
            self.in_order = true;
            self.slow_path.iter_mut().for_each(|it| it.vector = None);
        }
        Ok(())
    }

    /// Points the views at the current values of those arrays that are present on a device.
    ///
    /// # Safety
    /// The views must not be used once `self` is dropped, and their borrows must outlast it.
    #[inline]
    pub unsafe fn stage(
        &mut self,
        launch: &Launch<'_>,
        requested: Device,
        views: &mut [Offloadable<'_>],
    ) -> Result<()> {
        if data::is_idle() {
            return Ok(());
        }
        let checking =
            requested.offload().filter(|_| requested.is_checking()).and_then(|it| it.if_open());
        flush_prints(self.runtime, Device::host())?;
        // SAFETY: `self` owns the staged arrays, and our caller stops using the views before it
        // drops `self`.
        let staging = unsafe { StagedArrays::new(checking, launch.capture_uses(), views) }?;
        self.slow_path.get_or_insert_default().staging = Some(staging);
        Ok(())
    }
}
