//! One run of a marked loop. It flows one way:
//!
//! 1. `plan` finds whether iterations conflict, and which bounds checks remain.
//! 2. `choose` says where the loop runs.
//! 3. `device` compiles it, maps its arrays and runs it there. Or else `host` prepares it for
//!    `omp-host`, which is also where a device's failure falls back to.
//!
//! `kernel` lowers a loop to IR for whichever step needs that. `check` watches a launch under
//! `OMP_CHECK`, and `inspect` describes loops to `cargo omp` without running them.
//!
//! Generated code makes a [`Launch`], turns it into a [`PlacedLoop`], and finishes that with the
//! body's closure, which runs unless a device has done the work.

#![expect(missing_docs, reason = "only generated code names these items")]

mod accumulators;
mod check;
mod choose;
mod device;
mod host;
pub mod inspect;
mod kernel;
pub mod own_sum;
mod plan;
mod shape;
mod site;
mod terms;

pub use accumulators::Accumulators;
pub use choose::skip_launch;
pub use host::{can_tally, overflows_alike};
pub use shape::{ScheduleKind, ShapeClauses, positive};
pub use site::{CaptureSite, Site, SiteMemory};
pub use terms::{as_term, passed, term, wrapping};

use crate::device::Device;
use crate::error::{OrPanic, Result};
use crate::observe::{self, Scope, Trigger};
use crate::view::Offloadable;
use accumulators::words_of;
use choose::Destination;
use device::{DeviceRun, Fallback, Fold};
use host::{HostRun, HostSetup, PlacedLoop};
use kernel::Signature;
use omp_front::{Describe, DeviceCopy, Words};
use omp_host::Reducer;
use omp_plan::{IntType, Numbers};

/// A marked loop, with the numbers of one run.
pub struct Launch<'a> {
    pub site: &'static Site,
    pub numbers: Numbers<'a>,
    pub axis_types: &'a [IntType],
    /// The `device` clause.
    pub device: Option<Device>,
    /// The `if` clause.
    pub enabled: bool,
    pub shape: ShapeClauses,
}

/// How far [`Launch::dispatch`] has taken a loop.
enum Dispatched {
    /// A device has run the loop, or has queued it under `nowait`.
    OnDevice,
    /// No iteration has taken effect, and host threads are to run them all.
    LeftToHost(HostSetup),
}

impl Launch<'_> {
    /// Plans a loop of a `#[parallel]` function, which always runs on the host.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn on_host<A, R>(mut self, accumulators: Accumulators<A, R>) -> PlacedLoop<A, R> {
        let (runtime, plan) = self.plan(None).or_panic();
        let setup = HostSetup::for_parallel(runtime, &self, plan);
        PlacedLoop::new(accumulators.0, Some(HostRun::new(&self, setup)))
    }

    /// Plans a loop of a `#[target]` function, and runs it if a device is chosen. `describe` gives
    /// the body, and `combine` the accumulators' operators if any of them is the user's.
    ///
    /// # Safety
    /// The site, the numbers, the descriptions and the views must belong to one loop. Afterwards
    /// the caller may use the views only to finish the result, which may own what they point to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub unsafe fn on_target<A: DeviceCopy, R: Reducer<A>>(
        mut self,
        accumulators: Accumulators<A, R>,
        (describe, combine): (Describe, Option<Describe>),
        views: &mut [Offloadable<'_>],
    ) -> PlacedLoop<A, R> {
        let (originals, mut total) = (accumulators.0, accumulators.0);
        let mut fold = |words: &[u64], is_final: bool| {
            let part = A::from_words(&mut Words(words));
            total = if is_final { part } else { R::combine(total, part) };
        };
        let signature = Signature::new::<A, R>(describe, combine);
        let dispatched = match HostSetup::cached(&self, describe) {
            Some(setup) => Dispatched::LeftToHost(setup),
            // SAFETY: our caller guarantees that `views` belong to this loop, and uses them only to
            // finish the result, which takes over the setup.
            None => unsafe {
                self.dispatch(
                    signature,
                    views,
                    (&|| words_of(originals), R::splits(&originals)),
                    &mut fold,
                )
            }
            .or_panic(),
        };
        match dispatched {
            Dispatched::OnDevice => PlacedLoop::new(total, None),
            Dispatched::LeftToHost(setup) => {
                PlacedLoop::new(originals, Some(HostRun::new(&self, setup)))
            }
        }
    }

    /// Takes a launch through its steps. It is not generic, so it is compiled once for all loops.
    ///
    /// # Safety
    /// `signature` and `views` must belong to this loop. After [`Dispatched::LeftToHost`], the
    /// views may point into the setup, and must not be used once that is dropped.
    unsafe fn dispatch(
        &mut self,
        signature: Signature,
        views: &mut [Offloadable<'_>],
        (originals, splits): (&dyn Fn() -> Vec<u64>, bool),
        fold: &mut Fold<'_>,
    ) -> Result<Dispatched> {
        let device = choose::requested_device(self.device, self.enabled)?;
        let instance = self.site.memory.instances.find(self, signature, views);
        let (runtime, plan) = self.plan(Some((instance, views)))?;
        kernel::keep_listed(runtime, self, instance, plan)?;
        HostSetup::allow_caching(runtime, instance);
        let _scope = Scope::new(Trigger::of_loop(self.site));
        let conflicts = observe::checks()
            && check::before(runtime, self, (instance, plan), device, views, &originals())?;

        let destination = choose::place(device, plan);
        let mut fallback = None;
        if let Destination::Device(offload) = destination {
            let originals = &originals();
            let run =
                DeviceRun { runtime, launch: self, instance, plan, offload, originals, splits };
            // SAFETY: our caller guarantees that `views` belong to this loop, and `place` chooses a
            // device only if the plan has found the iterations independent.
            match unsafe { run.run(views, fold) } {
                Ok(()) => return check::after(self, offload, views).map(|()| Dispatched::OnDevice),
                Err(cause) => fallback = Some(Fallback::new(runtime, self.site, device, cause)?),
            }
        }

        let in_order = instance.prints || conflicts;
        let mut setup = HostSetup::new(runtime, self, plan, in_order, destination.observed_as());
        setup.instance = Some(instance);
        // SAFETY: our caller stops using the views before it drops the setup.
        if let Err(error) = unsafe { setup.stage(self, device, views) } {
            // The host can't take over without the present data, so the device's failure stands.
            return Err(fallback.map_or(error, Fallback::into_error));
        }
        fallback.inspect(Fallback::warn);
        setup.offer_vector_code(self, instance, views)?;
        Ok(Dispatched::LeftToHost(setup))
    }

    /// The number of iterations, or `u64::MAX` if there are more.
    #[inline]
    fn iterations(&self) -> u64 {
        self.numbers.axes.iter().fold(1, |product: u64, axis| product.saturating_mul(axis.count))
    }
}
