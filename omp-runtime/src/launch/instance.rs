//! The kernel cache: each instantiation of a loop, and what has been compiled for it.

use super::{Launch, Plan, Shape, Site, embedded, keep, symbol, words_of};
use crate::device::scratch::Constants;
use crate::device::{Device, OpenDevice};
use crate::error::Result;
use crate::mutex::Mutex;
use crate::observe::{self, Kind, Stopwatch};
use crate::runtime::Runtime;
use crate::view::Offloadable;
use omp_backend::fork::get_or_init;
use omp_backend::{DeviceInfo, Program};
use omp_front::{Describe, DeviceCopy, Primitive, Type};
use omp_host::Reducer;
use omp_ir::Capabilities;
use omp_lower::{
    AxisType, Captured, GridSize, Lowered, MAX_THREADS, Reduction, Request, Stage, UserOperators,
    Variant,
};
use omp_plan::{Checks, IntType};
use std::ptr::fn_addr_eq;
use std::sync::{Arc, OnceLock};

/// The functions that describe a loop's body and its accumulators.
#[derive(Clone, Copy)]
pub(super) struct Signature {
    pub(super) describe: Describe,
    pub(super) accumulators: fn() -> Type,
    /// The words of all the accumulators' identities.
    pub(super) identity: fn() -> Vec<u64>,
    /// Combines two sets of accumulators, of which only those with a user's operator matter.
    pub(super) combine: Option<Describe>,
}

impl Signature {
    /// That of a loop whose accumulators are an `A`, with the operators `R`.
    #[inline(always)]
    pub(super) fn new<A: DeviceCopy, R: Reducer<A>>(
        describe: Describe,
        combine: Option<Describe>,
    ) -> Self {
        let identity = || words_of(R::identity());
        Self { describe, accumulators: A::device_type, identity, combine }
    }
}

/// A list that only grows, and is read without a lock.
#[derive(Default)]
pub(super) struct Instances(OnceLock<Box<Instance>>);

/// A loop with one set of types.
///
/// It is known by the addresses of the functions that describe those types. Functions that share an
/// address give the same answers, and one that has two only costs a second compilation.
pub(super) struct Instance {
    site: &'static Site,
    signature: Signature,
    pub(super) captures: Vec<fn() -> Type>,
    axes: Vec<IntType>,
    pub(super) prints: bool,
    names: Mutex<Vec<(Variant, Arc<str>)>>,
    kernels: Mutex<Vec<(Device, Variant, Result<&'static Kernel>)>>,
    /// The variants that `OMP_KEEP` has written.
    pub(super) kept: Mutex<Vec<Variant>>,
    /// For each of [`Checks`], whether the host may split the loop as a device would.
    vouches: [OnceLock<bool>; 3],
    next: Instances,
}

/// A loop's kernels, loaded on a device for the rest of the process.
pub(super) struct Kernel {
    pub(super) lowered: Lowered,
    /// One for each stage.
    pub(super) programs: Vec<Program>,
    pub(super) constants: Constants,
}

impl Instances {
    pub(super) const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Whether the loop has a kernel whose threads share it, and that evaluates no operand ahead of
    /// time which could panic.
    pub(super) fn vouch(&self, describe: Describe, checks: Checks) -> bool {
        let mut all = std::iter::successors(self.0.get(), |instance| instance.next.0.get());
        all.find(|instance| fn_addr_eq(instance.signature.describe, describe)).is_some_and(|it| {
            *it.vouches[checks as usize].get_or_init(|| {
                let variant = usual_variant(it.site, Shape::default(), checks, false);
                let lowered = it.lower_as("vouched", Capabilities::FULL, variant);
                lowered.is_ok_and(|lowered| !lowered.is_in_order() && !lowered.may_fail_ahead)
            })
        })
    }

    pub(super) fn find(
        &self,
        launch: &Launch<'_>,
        signature: Signature,
        views: &[Offloadable<'_>],
    ) -> &Instance {
        let mut list = self;
        loop {
            let instance = get_or_init(&list.0, || {
                let captures = views.iter().map(|view| view.ty).collect();
                Box::new(Instance::new(launch.site, signature, captures, launch.axis_types.into()))
            });
            if fn_addr_eq(instance.signature.describe, signature.describe)
                && fn_addr_eq(instance.signature.accumulators, signature.accumulators)
                && fn_addr_eq(instance.signature.identity, signature.identity)
                && instance.signature.combine.map(|it| it as usize)
                    == signature.combine.map(|it| it as usize)
                && instance.captures.iter().zip(views).all(|(&ty, view)| fn_addr_eq(ty, view.ty))
                && instance.axes == launch.axis_types
            {
                return instance;
            }
            list = &instance.next;
        }
    }
}

impl Instance {
    pub(super) fn new(
        site: &'static Site,
        signature: Signature,
        captures: Vec<fn() -> Type>,
        axes: Vec<IntType>,
    ) -> Self {
        Self {
            site,
            signature,
            captures,
            axes,
            prints: (signature.describe)().prints_anywhere(),
            names: Mutex::default(),
            kernels: Mutex::default(),
            kept: Mutex::default(),
            vouches: Default::default(),
            next: Instances::new(),
        }
    }

    /// The kernel for a device, which is compiled on first use.
    pub(super) fn kernel(
        &self,
        runtime: &Runtime,
        open: &'static OpenDevice,
        capabilities: Capabilities,
        variant: Variant,
    ) -> Result<&'static Kernel> {
        let mut kernels = self.kernels.lock();
        let known = kernels.iter().find(|known| (known.0, known.1) == (open.device, variant));
        if let Some((.., kernel)) = known {
            return kernel.clone();
        }
        let kernel = self.compile(runtime, open, capabilities, variant);
        // A driver's failure may pass, but what the device can't express stays so.
        if kernel.as_ref().err().is_none_or(|error| error.is_unsupported()) {
            kernels.push((open.device, variant, kernel.clone()));
        }
        kernel
    }

    fn compile(
        &self,
        runtime: &Runtime,
        open: &'static OpenDevice,
        capabilities: Capabilities,
        variant: Variant,
    ) -> Result<&'static Kernel> {
        let stopwatch = Stopwatch::start();
        let lowered = self.lower(capabilities, variant)?;
        crate::exit::expect_handlers();
        let mut is_embedded = true;
        let load = |Stage { kernel, .. }: &Stage| {
            if let Some((kernel, image, program)) = embedded::load(open, kernel) {
                return keep::keep(runtime, &kernel, &image).map(|()| program);
            }
            is_embedded = false;
            let image = open.queue().compile(kernel)?;
            keep::keep(runtime, kernel, &image)?;
            // SAFETY: this queue has just compiled the image from the kernel.
            Ok(unsafe { open.queue().load(kernel, &image) }?)
        };
        let constants = Constants::upload(open, &lowered)?;
        let programs = lowered.stages.iter().map(load).collect::<Result<_>>()?;
        observe::emit(open.device, || Kind::Compiled { is_embedded, time: stopwatch.read() });
        Ok(Box::leak(Box::new(Kernel { lowered, programs, constants })))
    }

    pub(super) fn lower(&self, capabilities: Capabilities, variant: Variant) -> Result<Lowered> {
        self.lower_as(&self.name(variant), capabilities, variant)
    }

    pub(super) fn lower_as(
        &self,
        name: &str,
        capabilities: Capabilities,
        variant: Variant,
    ) -> Result<Lowered> {
        let site = self.site;
        let axis = |(&IntType { bits, signed }, &unit_step)| AxisType {
            ty: Primitive::Int { bits, signed },
            unit_step,
        };
        let axes: Vec<_> = self.axes.iter().zip(site.unit_steps).map(axis).collect();
        let captures = site.captures.iter().zip(&self.captures);
        let captures: Vec<_> = captures
            .map(|(capture, ty)| Captured {
                name: capture.name,
                ty: ty(),
                writable: capture.written,
                reduced: capture.reduced,
            })
            .collect();
        let reductions = self.accumulator_types().zip(site.accumulators);
        let reductions: Vec<_> = reductions
            .map(|(ty, site)| Reduction { ty, combiner: site.combiner, scanned: site.scanned })
            .collect();
        let identity = &(self.signature.identity)();
        Ok(omp_lower::lower(&Request {
            name,
            body: self.signature.describe,
            axes: &axes,
            captures: &captures,
            reductions: &reductions,
            user: self.signature.combine.map(|combine| UserOperators { combine, identity }),
            teams: site.teams,
            floats: site.floats,
            variant,
            capabilities,
            library: omp_math::describe,
        })?)
    }

    pub(super) fn accumulator_types(&self) -> impl Iterator<Item = Type> {
        unnest((self.signature.accumulators)())
    }

    /// The body, and the user's operators if there are any.
    pub(super) fn descriptions(&self) -> Vec<Describe> {
        [self.signature.describe].into_iter().chain(self.signature.combine).collect()
    }

    /// A variant has one name on all devices.
    fn name(&self, variant: Variant) -> Arc<str> {
        let mut names = self.names.lock();
        if let Some((_, name)) = names.iter().find(|(known, _)| *known == variant) {
            return Arc::clone(name);
        }
        let Site { module, function, line, .. } = *self.site;
        let name = Arc::from(symbol::kernel_name(module, function, line));
        names.push((variant, Arc::clone(&name)));
        name
    }
}

/// What a launch lets its kernel assume, on a device or on any large one, if its arrays are small.
pub(super) fn variant(launch: &Launch<'_>, plan: Plan, device: Option<&DeviceInfo>) -> Variant {
    let room = device.map_or(u64::MAX, |device| {
        let threads = MAX_THREADS.min(1 << device.capabilities.max_team_size.ilog2());
        u64::from(device.max_teams) * if launch.site.teams { 1 } else { threads.into() }
    });
    let short =
        launch.iterations() < 1 << 31 && launch.shape.num_teams.is_none_or(|teams| teams < 1 << 20);
    Variant {
        short,
        ..usual_variant(launch.site, launch.shape, plan.checks, launch.iterations() <= room)
    }
}

/// The variant of a launch whose counts and arrays are not huge.
#[inline]
pub(super) fn usual_variant(
    site: &Site,
    Shape { num_teams, thread_limit, .. }: Shape,
    checks: Checks,
    has_room: bool,
) -> Variant {
    let grid_size = match has_room {
        _ if num_teams.is_some() || (thread_limit.is_some() && !site.teams) => GridSize::Chosen,
        true => GridSize::Full,
        false => GridSize::Limited,
    };
    Variant {
        checks,
        short: true,
        small_arrays: true,
        grid_size,
        thread_limit: thread_limit.map_or(MAX_THREADS, |it| it.min(MAX_THREADS as usize) as u32),
    }
}

/// The members of `(T0, (T1, ()))`.
fn unnest(mut pairs: Type) -> impl Iterator<Item = Type> {
    std::iter::from_fn(move || {
        let Type::Record(pair) = pairs.clone() else { return None };
        let [first, rest] = &pair.fields[..] else { return None };
        pairs = rest.ty.clone();
        Some(first.ty.clone())
    })
}
