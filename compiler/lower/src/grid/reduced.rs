//! The arrays of `reduction` clauses.
//!
//! The body sees an array whose elements all read as the identity, so the value that it stores in
//! an element is its contribution. Where order doesn't matter, contributions are atomics, cached in
//! team memory. Sums and products of floats go to a copy of the array for each thread, and a second
//! kernel combines the copies in a fixed order.

use super::{ShareTarget, ThreadShare, in_order};
use crate::code::{Flow, Register, Scalars, Stop};
use crate::language::{Frame, ReportWriter};
use crate::lowered::Argument;
use crate::memory::{AtomicOp, Inputs, MemoryPlace, MemoryRegion, Place, Value, primitives};
use crate::number::Combine;
use crate::number::{Scalar, U64};
use crate::team::{IterationOrder, Team};
use crate::{BufferRole, Combiner, Request, Workspace, WorkspacePurpose};
use omp_front::{Primitive, Type};
use omp_ir::{Atomic, Op, Query};
use std::rc::Rc;
use std::sync::Arc;

/// How many of an array's first primitives a team caches in team memory, and flushes after its last
/// iteration.
const CACHED: usize = 2048;

pub struct ReducedArray<'a> {
    pub combiner: Combiner,
    pub identity: Scalar<'a>,
    pub share: Rc<ThreadShare<'a>>,
    /// Its number among the launch's arrays.
    pub number: usize,
    /// The array's first primitive.
    first: MemoryPlace<'a>,
    /// The number of primitives in each element.
    pub per_element: usize,
    /// The number of primitives in the whole array.
    len: Scalar<'a>,
    destination: ContributionTarget<'a>,
    context: ReductionContext<'a>,
}

/// Where contributions go.
enum ContributionTarget<'a> {
    /// Atomically to the array, or to the team's cache of its first primitives.
    Atomic(Option<MemoryPlace<'a>>),
    /// For the host's vector code, to an array that is the running block's own.
    Block,
    /// To the thread's copy, number `own` of `count`. All copies of one primitive are adjacent.
    /// Each is stored xor the identity, so that a zeroed workspace holds identities.
    Copies { first: MemoryPlace<'a>, count: Scalar<'a>, own: Scalar<'a> },
}

/// The parts of the kernel's state that an update of a reduced array needs.
#[derive(Clone, Copy)]
pub struct ReductionContext<'a> {
    pub reports: &'a ReportWriter<'a>,
    pub request: &'a Request<'a>,
    /// The array's number among the captures.
    pub capture: usize,
}

/// The primitive that `combiner` works on. Complex numbers are added part by part.
fn innermost(ty: &Type, combiner: Combiner) -> Option<Primitive> {
    match ty {
        Type::Array(element, _) => innermost(element, combiner),
        Type::Primitive(primitive) => (combiner != Combiner::User).then_some(*primitive),
        Type::Record(complex)
            if combiner == Combiner::Sum && complex.name.starts_with("num_complex::") =>
        {
            innermost(&complex.fields[0].ty, combiner)
        }
        _ => None,
    }
}

fn has_records(ty: &Type) -> bool {
    if let Type::Array(element, _) = ty { has_records(element) } else { ty.as_record().is_some() }
}

impl<'a> ReducedArray<'a> {
    /// Sets up the reduction of the array at `capture`. Also gives the place that the body sees
    /// instead of the array.
    pub fn new(
        capture: &Place<'a>,
        combiner: Combiner,
        inputs: &Inputs<'a>,
        team: &Team<'a>,
        context: ReductionContext<'a>,
    ) -> Flow<(Rc<Self>, Place<'a>)> {
        let (code, array) = (inputs.code, capture.peeled());
        let refusal = || Stop::construct("reduce this array", "reduce an array of numbers");
        let Place::Memory(element) = array.element(code.usize(0)) else { return Err(refusal()) };
        let ty = innermost(&element.ty, combiner).ok_or_else(refusal)?;
        if context.request.is_for_lanes() && has_records(&element.ty) {
            return Err(crate::Cause::NoLanes("a reduced array of complex numbers").into());
        }
        let number = inputs.array_number(&element.region).ok_or_else(refusal)?;
        let (identity, per_element) =
            (combiner.identity(code.constant(ty, 0)), primitives(&element.ty));

        let name = ShareTarget::Array(context.capture);
        let share = ThreadShare::new(
            code,
            context.request,
            name,
            (combiner, false),
            (Type::Primitive(ty), vec![identity]),
        )?;

        let destination = if context.request.is_for_lanes() {
            ContributionTarget::Block
        } else if identity.is_float() && !matches!(combiner, Combiner::Min | Combiner::Max) {
            let bytes = team.threads as usize * element.ty.bytes();
            let role = BufferRole::Workspace(Workspace {
                purpose: WorkspacePurpose::Copies(number),
                bytes,
            });
            let region = MemoryRegion::Buffer(inputs.buffer(role, "copies", true));
            let first = MemoryPlace::start(code, region, Type::Primitive(identity.bits().ty));
            let threads = i64::from(team.threads);
            let own = code.query(Query::Team).cast(U64) * threads + team.by_number().rank.cast(U64);
            ContributionTarget::Copies {
                first,
                count: inputs.argument(Argument::Teams) * threads,
                own,
            }
        } else if team.threads > 1
            && (ty.bytes() < 8 || context.request.capabilities.team_atomics64)
            // An overflow check needs the element's true value, which a cache would hide.
            && share.excursion.is_none()
        {
            let cache = team.allocate(Type::Array(Arc::new(Type::Primitive(ty)), CACHED));
            ContributionTarget::Atomic(
                cache.map(|cache| MemoryPlace { ty: Type::Primitive(ty), ..cache }),
            )
        } else {
            ContributionTarget::Atomic(None)
        };
        let first = MemoryPlace { ty: Type::Primitive(ty), ..element.clone() };
        let len = array.len()? * per_element as i64;
        let reduced = Rc::new(Self {
            combiner,
            identity,
            share,
            number,
            first,
            per_element,
            len,
            destination,
            context,
        });

        let start = MemoryPlace::start(code, MemoryRegion::Reduced(reduced.clone()), element.ty);
        let borrow = |place, _| Value::Reference(place).temporary(code);
        let place =
            (0..capture.indirection()).try_fold(Place::Slice(start, array.len()?), borrow)?;
        Ok((reduced, place))
    }

    pub fn has_copies(&self) -> bool {
        matches!(self.destination, ContributionTarget::Copies { .. })
    }

    /// Combines `value` into the primitive at `index`.
    pub fn contribute(&self, index: Scalar<'a>, value: Scalar<'a>) -> Flow<()> {
        let code = index.code;
        let update = |first: &MemoryPlace<'a>| self.update(first.advanced(index), value);
        match &self.destination {
            ContributionTarget::Block => self.update_in_block(self.first.advanced(index), value),
            ContributionTarget::Atomic(None) => update(&self.first),
            ContributionTarget::Atomic(Some(cache)) => {
                let update = |first| update(first).map(|()| Value::UNIT);
                let is_cached = index.below(CACHED as i64);
                code.branch(is_cached, || update(cache), || update(&self.first)).map(drop)
            }
            ContributionTarget::Copies { first, count, own } => code.once(|| {
                let copy = first.advanced(index * *count + *own);
                let total = self.combiner.apply(self.read_copy(&copy), value);
                copy.write(total.bits() ^ self.identity.bits())
            }),
        }
    }

    fn read_copy(&self, copy: &MemoryPlace<'a>) -> Scalar<'a> {
        let identity = self.identity.bits();
        (copy.read(identity.ty) ^ identity).reinterpret(self.identity.ty)
    }

    /// Its number among the launch's arrays, if no other thread touches the words that its atomics
    /// do. The word around a narrow element may reach into a neighbour's memory.
    pub fn unshared(&self) -> Option<usize> {
        let is_own = matches!(self.destination, ContributionTarget::Block);
        (is_own && self.identity.ty.bytes() >= 4).then_some(self.number)
    }

    fn update_in_block(&self, target: MemoryPlace<'a>, value: Scalar<'a>) -> Flow<()> {
        if value.is_float() {
            // A loop around a compare-and-swap would not keep the lanes' order.
            let add = Op::Atomic(Atomic::FAdd, target.address(value.ty), value.id);
            return value.code.op_once(value.ty, add).map(drop);
        }
        let old = self.atomically(target, value)?;
        let Some(site) = self.share.lane_updates.overflow.borrow().clone() else { return Ok(()) };
        value.code.when((old + value).below(old), || self.context.reports.fail(site, &[]))
    }

    /// Gives the old value.
    fn atomically(&self, target: MemoryPlace<'a>, value: Scalar<'a>) -> Flow<Scalar<'a>> {
        let emulated = |old: Scalar<'a>| {
            let new = self.combiner.apply(old, value);
            // Between 0.0 and -0.0, pick the same one whatever the order of the updates.
            let tie = || (old.bits() | value.bits()).reinterpret(old.ty);
            Ok(if old.is_float() { old.equals(value).select(tie(), new) } else { new })
        };
        let update = match self.combiner {
            _ if value.is_float() => AtomicOp::With(&emulated),
            Combiner::Sum => AtomicOp::Add(value),
            Combiner::Min => AtomicOp::Min(value),
            Combiner::Max => AtomicOp::Max(value),
            Combiner::BitAnd | Combiner::All => AtomicOp::And(value),
            Combiner::BitOr | Combiner::Any => AtomicOp::Or(value),
            Combiner::BitXor => AtomicOp::Xor(value),
            Combiner::Product | Combiner::User => AtomicOp::With(&emulated),
        };
        Place::Memory(target).atomically(update, &self.context.request.capabilities)
    }

    fn update(&self, target: MemoryPlace<'a>, value: Scalar<'a>) -> Flow<()> {
        let old = self.atomically(target, value)?;
        let Some(excursion) = &self.share.excursion else { return Ok(()) };
        // A zero factor may be applied early, and hide an overflow that the serial loop reaches
        // first.
        let erases = value.equals(0) & value.code.bool(self.combiner == Combiner::Product);
        in_order::demand(self.context.reports, excursion.note_value(old) | erases)
    }

    /// Runs `body` on the index and the memory of each primitive in the team's cache.
    fn for_each_cached(
        &self,
        team: &Team<'a>,
        body: impl Fn(Scalar<'a>, MemoryPlace<'a>) -> Flow<()>,
    ) -> Flow<()> {
        let ContributionTarget::Atomic(Some(cache)) = &self.destination else { return Ok(()) };
        let count = self.len.min(self.len.like(CACHED as i64));
        team.together(count, |index| body(index, cache.advanced(index)))
    }

    /// Fills the team's cache with the identity, before its first iteration.
    pub fn clear_cache(&self, team: &Team<'a>) -> Flow<()> {
        self.for_each_cached(team, |_, cached| cached.write(self.identity))
    }

    /// Combines the team's cache into the array, after its last iteration.
    pub fn flush_cache(&self, team: &Team<'a>) -> Flow<()> {
        self.for_each_cached(team, |index, cached| {
            let total = cached.read(self.identity.ty);
            self.unless_identity(total, || self.update(self.first.advanced(index), total))
        })
    }

    /// Runs `then` only for a real contribution, since other elements may lie outside the mapped
    /// part of the array.
    fn unless_identity(&self, total: Scalar<'a>, then: impl FnOnce() -> Flow<()>) -> Flow<()> {
        total.code.when(total.bits().differs(self.identity.bits()), then)
    }

    /// Writes the merge kernel, in which each team combines all copies of one primitive at a time.
    pub fn merge_copies(&self, frame: &Frame<'a>) -> Flow<()> {
        let ContributionTarget::Copies { first, count, .. } = &self.destination else {
            return Ok(());
        };
        let (code, team) = (frame.code, &frame.kernel.team);
        let combine = |a: Scalars<'a>, b: Scalars<'a>| Ok(vec![self.combiner.apply(a[0], b[0])]);
        let next = Register::holding(code.query(Query::Team).cast(U64));
        code.repeat(|done| {
            let (index, share) = (next.get(), Register::holding(self.identity));
            code.when(index.at_least(self.len), || code.leave(done))?;
            team.by_number().share(*count, IterationOrder::Interleaved, |copy| {
                let copy = self.read_copy(&first.advanced(index * *count + copy));
                share.set(self.combiner.apply(share.get(), copy));
                Ok(())
            })?;
            let total = team.leader_total(vec![share.get()], &combine)?[0];
            let target = self.first.advanced(index);
            let merge = || target.write(self.combiner.apply(target.read(total.ty), total));
            code.as_leader(|| self.unless_identity(total, merge))?;
            next.set(index + code.query(Query::Teams).cast(U64));
            Ok(())
        })
    }
}
