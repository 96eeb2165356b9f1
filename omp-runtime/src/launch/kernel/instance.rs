//! Each generic instantiation of a loop, and how it is lowered to IR.

use super::{symbol, usual_variant};
use crate::error::Result;
use crate::launch::accumulators::words_of;
use crate::launch::device::KernelCache;
use crate::launch::host::VectorCache;
use crate::launch::plan::RaceCache;
use crate::launch::{CaptureSite, Launch, ShapeClauses, Site};
use crate::view::Offloadable;
use omp_backend::Mutex;
use omp_backend::fork::get_or_init;
use omp_front::{Describe, DeviceCopy, Primitive, Type};
use omp_host::Reducer;
use omp_ir::Capabilities;
use omp_lower::{
    Assumptions, AxisType, Captured, FloatMode, GridSize, Lowered, RaceCheck, Reduction, Request,
    Unsupported, UserOperators, Variant,
};
use omp_plan::{Checks, IntType};
use std::ptr::fn_addr_eq;
use std::sync::{Arc, OnceLock};

/// The functions that describe a loop's body and its accumulators.
#[derive(Clone, Copy)]
pub struct Signature {
    pub describe: Describe,
    pub accumulators: fn() -> Type,
    /// The words of all the accumulators' identities.
    pub identity: fn() -> Vec<u64>,
    /// Combines two sets of accumulators, of which only those with a user's operator matter.
    pub combine: Option<Describe>,
}

impl Signature {
    /// The signature of a loop whose accumulators are an `A`, with the operators `R`.
    #[inline(always)]
    pub fn new<A: DeviceCopy, R: Reducer<A>>(
        describe: Describe,
        combine: Option<Describe>,
    ) -> Self {
        let identity = || words_of(R::identity());
        Self { describe, accumulators: A::device_type, identity, combine }
    }
}

/// The instances of one loop, as a linked list that only grows and is read without a lock.
#[derive(Default)]
pub struct LoopInstances(OnceLock<Box<LoopInstance>>);

/// A loop with one set of types.
///
/// It is identified by the addresses of the functions that describe those types. That is sound:
/// functions that share an address give the same answers, and a function with two addresses only
/// costs a second compilation.
pub struct LoopInstance {
    pub site: &'static Site,
    pub signature: Signature,
    pub captures: Vec<fn() -> Type>,
    axes: Vec<IntType>,
    pub prints: bool,
    /// Whether it writes a struct's arrays through a borrow of the whole struct.
    pub holds_struct: bool,
    pub races: RaceCache,
    /// Whether it captures a closure, whose type `signature` may not tell from another's.
    pub has_closures: bool,
    names: Mutex<Vec<(Variant, Arc<str>)>>,
    /// What devices have loaded.
    pub loaded: KernelCache,
    /// What the host has compiled.
    pub vector: VectorCache,
    /// The variants that `OMP_KEEP` has written.
    pub kept: Mutex<Vec<Variant>>,
    /// The cached answer of [`LoopInstance::vouches`] for each value of [`Checks`].
    vouches: [OnceLock<bool>; 3],
    next: LoopInstances,
}

impl LoopInstances {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// The instance with a launch's types, which is added on first use.
    pub fn find(
        &self,
        launch: &Launch<'_>,
        signature: Signature,
        views: &[Offloadable<'_>],
    ) -> &LoopInstance {
        let mut list = self;
        loop {
            let instance = get_or_init(&list.0, || {
                let captures = views.iter().map(Offloadable::ty).collect();
                Box::new(LoopInstance::new(
                    launch.site,
                    signature,
                    captures,
                    launch.axis_types.into(),
                ))
            });
            if fn_addr_eq(instance.signature.describe, signature.describe)
                && fn_addr_eq(instance.signature.accumulators, signature.accumulators)
                && fn_addr_eq(instance.signature.identity, signature.identity)
                && instance.signature.combine.map(|it| it as usize)
                    == signature.combine.map(|it| it as usize)
                && instance.captures.iter().zip(views).all(|(&ty, view)| fn_addr_eq(ty, view.ty()))
                && instance.axes == launch.axis_types
            {
                return instance;
            }
            list = &instance.next;
        }
    }
}

impl LoopInstance {
    pub fn new(
        site: &'static Site,
        signature: Signature,
        captures: Vec<fn() -> Type>,
        axes: Vec<IntType>,
    ) -> Self {
        let (mut prints, mut calls_math) = (false, false);

        let holds_struct = captured(site, &captures).iter().any(Captured::is_held);
        let closures: Vec<_> = captures.iter().flat_map(|ty| ty().closures()).collect();
        for describe in closures.iter().flatten().chain([&signature.describe]) {
            describe().any(|function| {
                calls_math |= function.may_call_math();
                prints |= function.prints;
                prints
            });
        }
        Self {
            site,
            signature,
            captures,
            axes,
            prints,
            holds_struct,
            races: RaceCache::default(),
            has_closures: !closures.is_empty(),
            vector: VectorCache::new(site, calls_math),
            names: Mutex::default(),
            loaded: KernelCache::default(),
            kept: Mutex::default(),
            vouches: Default::default(),
            next: LoopInstances::new(),
        }
    }

    /// Whether the IR shows that the host may split the loop: it lowers to a parallel kernel, in
    /// which no operand that is evaluated speculatively can panic.
    pub fn vouches(&self, checks: Checks) -> bool {
        *self.vouches[checks as usize].get_or_init(|| {
            let variant = usual_variant(self.site, ShapeClauses::default(), checks, false);
            let lowered = self.lower_as("vouched", Capabilities::FULL, variant);
            lowered.is_ok_and(|lowered| !lowered.is_in_order() && !lowered.may_fail_ahead)
        })
    }

    /// Lowers a variant under its kernel symbol, which the first call allocates.
    pub fn lower(
        &self,
        capabilities: Capabilities,
        variant: Variant,
        assumptions: &Assumptions,
    ) -> Result<Lowered> {
        Ok(self.request(
            &self.name(variant),
            capabilities,
            variant,
            assumptions,
            omp_lower::lower,
        )?)
    }

    /// Lowers a variant for any numbers, and takes no symbol.
    pub fn lower_as(
        &self,
        name: &str,
        capabilities: Capabilities,
        variant: Variant,
    ) -> Result<Lowered> {
        Ok(self.request(name, capabilities, variant, &Assumptions::default(), omp_lower::lower)?)
    }

    pub fn lower_race_check(
        &self,
        runner: omp_lower::Runner,
    ) -> std::result::Result<RaceCheck, Unsupported> {
        let variant = usual_variant(self.site, ShapeClauses::default(), Checks::All, false);
        self.request("races", Capabilities::FULL, variant, &Assumptions::default(), |request| {
            omp_lower::lower_race_check(request, runner)
        })
    }

    /// Calls `lower` with the request for a variant.
    fn request<T>(
        &self,
        name: &str,
        capabilities: Capabilities,
        variant: Variant,
        assumptions: &Assumptions,
        lower: impl FnOnce(&Request<'_>) -> T,
    ) -> T {
        let site = self.site;
        let axis = |(&IntType { bits, signed }, &unit_step)| AxisType {
            ty: Primitive::Int { bits, signed },
            unit_step,
        };
        let axes: Vec<_> = self.axes.iter().zip(site.unit_steps).map(axis).collect();
        let captures = captured(site, &self.captures);
        let reductions = self.accumulator_types().zip(site.combiners).zip(site.scanned);
        let reductions: Vec<_> = reductions
            .map(|((ty, &combiner), &scanned)| Reduction { ty, combiner, scanned })
            .collect();
        let identity = &(self.signature.identity)();
        lower(&Request {
            name,
            body: self.signature.describe,
            axes: &axes,
            captures: &captures,
            reductions: &reductions,
            user: self.signature.combine.map(|combine| UserOperators { combine, identity }),
            teams: site.teams,
            floats: site.floats,
            variant,
            assumptions,
            capabilities,
            library: |name, ty, floats| {
                let is_fast = floats == FloatMode::Fast && ty == Primitive::F32;
                is_fast
                    .then(|| omp_math::describe_fast(name))
                    .flatten()
                    .or_else(|| omp_math::describe(name, ty))
            },
        })
    }

    pub fn accumulator_types(&self) -> impl Iterator<Item = Type> {
        unnest((self.signature.accumulators)())
    }

    /// The body, the marked closures that it captures, and the user's operators if there are any.
    pub fn descriptions(&self) -> Vec<Describe> {
        let closures = self.captures.iter().flat_map(|ty| ty().closures()).flatten();
        [self.signature.describe]
            .into_iter()
            .chain(closures)
            .chain(self.signature.combine)
            .collect()
    }

    /// The symbol of a variant's kernel, which is the same on all devices.
    fn name(&self, variant: Variant) -> Arc<str> {
        let mut names = self.names.lock();
        if let Some((_, name)) = names.iter().find(|(known, _)| *known == variant) {
            return Arc::clone(name);
        }
        let Site { module, function, line, .. } = *self.site;
        let is_for_host = variant.grid_size == GridSize::Lanes;
        let name = Arc::from(symbol::kernel_name(module, function, line, is_for_host));
        names.push((variant, Arc::clone(&name)));
        name
    }
}

fn captured(site: &Site, types: &[fn() -> Type]) -> Vec<Captured> {
    let captured = |(capture, ty): (&CaptureSite, &fn() -> Type)| Captured {
        name: capture.name,
        ty: ty(),
        writable: capture.written,
        reduced: capture.reduced,
    };
    site.captures.iter().zip(types).map(captured).collect()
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
