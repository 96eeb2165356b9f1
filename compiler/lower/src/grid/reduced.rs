//! The arrays of `reduction` clauses.
//!
//! The body sees an array whose elements all read as the identity, so what it stores in one is its
//! contribution. Contributions whose order doesn't matter are made with atomics, first in team
//! memory. Sums and products of floats go to a copy for each thread, and a second kernel combines
//! the copies in a fixed order.

use super::{Name, Share, in_order};
use crate::code::{Flow, Leaves, Register, Stop};
use crate::language::{Frame, Reports};
use crate::lowered::Argument;
use crate::memory::{Inputs, Memory, Place, Region, Update, Value, primitives};
use crate::number::Combine;
use crate::number::{Scalar, U64};
use crate::team::{Order, Team};
use crate::{BufferRole, Combiner, Purpose, Request, Workspace};
use omp_front::{Primitive, Type};
use omp_ir::Query;
use std::rc::Rc;
use std::sync::Arc;

/// How many of an array's first primitives a team keeps to itself until its end.
const CACHED: usize = 2048;

pub struct ReducedArray<'a> {
    pub combiner: Combiner,
    pub identity: Scalar<'a>,
    pub share: Rc<Share<'a>>,
    /// Its number among the launch's arrays.
    pub number: usize,
    /// The array's first primitive, and how many there are in each element and in all.
    first: Memory<'a>,
    pub per_element: usize,
    len: Scalar<'a>,
    home: Home<'a>,
    context: Context<'a>,
}

/// Where contributions go.
enum Home<'a> {
    /// To the array, or to this cache of its start.
    Atomic(Option<Memory<'a>>),
    /// The copies of one primitive lie side by side. Each holds the bits in which it differs from
    /// the identity, so that they all start as zeros.
    Copies { first: Memory<'a>, count: Scalar<'a>, own: Scalar<'a> },
}

/// What an update needs of its kernel.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub reports: &'a Reports<'a>,
    pub request: &'a Request<'a>,
    /// The array's number among the captures.
    pub capture: usize,
}

fn innermost(ty: &Type) -> Option<Primitive> {
    match ty {
        Type::Array(element, _) => innermost(element),
        Type::Primitive(primitive) => Some(*primitive),
        _ => None,
    }
}

impl<'a> ReducedArray<'a> {
    /// The array at `capture`, and the place that the body gets instead.
    pub fn new(
        capture: &Place<'a>,
        combiner: Combiner,
        inputs: &Inputs<'a>,
        team: &Team<'a>,
        context: Context<'a>,
    ) -> Flow<(Rc<Self>, Place<'a>)> {
        let (code, array) = (inputs.code, capture.peeled());
        let refusal = || Stop::construct("reduce this array", "reduce an array of numbers");
        let Place::Memory(element) = array.element(code.usize(0)) else { return Err(refusal()) };
        let ty =
            innermost(&element.ty).filter(|_| combiner != Combiner::User).ok_or_else(refusal)?;
        let number = inputs.array_number(&element.region).ok_or_else(refusal)?;
        let (identity, per_element) =
            (combiner.identity(code.constant(ty, 0)), primitives(&element.ty));

        let name = Name::Array(context.capture);
        let share = Share::new(code, context.request, name, (combiner, false), vec![identity])?;

        let home = if identity.is_float() && !matches!(combiner, Combiner::Min | Combiner::Max) {
            let bytes = team.threads as usize * element.ty.bytes();
            let role = BufferRole::Workspace(Workspace { purpose: Purpose::Copies(number), bytes });
            let region = Region::Buffer(inputs.buffer(role, "copies", true));
            let first = Memory::start(code, region, Type::Primitive(identity.bits().ty));
            let threads = i64::from(team.threads);
            let own = code.query(Query::Team).cast(U64) * threads + team.by_number().rank.cast(U64);
            Home::Copies { first, count: inputs.argument(Argument::Teams) * threads, own }
        } else if team.threads > 1
            && (ty.bytes() < 8 || context.request.capabilities.team_atomics64)
            // An update is checked against the element's true value.
            && share.excursion.is_none()
        {
            let cache = team.allocate(Type::Array(Arc::new(Type::Primitive(ty)), CACHED));
            Home::Atomic(cache.map(|cache| Memory { ty: Type::Primitive(ty), ..cache }))
        } else {
            Home::Atomic(None)
        };
        let first = Memory { ty: Type::Primitive(ty), ..element.clone() };
        let len = array.len()? * per_element as i64;
        let reduced = Rc::new(Self {
            combiner,
            identity,
            share,
            number,
            first,
            per_element,
            len,
            home,
            context,
        });

        let start = Memory::start(code, Region::Reduced(reduced.clone()), element.ty);
        let borrow = |place, _| Value::Reference(place).temporary(code);
        let place =
            (0..capture.indirection()).try_fold(Place::Slice(start, array.len()?), borrow)?;
        Ok((reduced, place))
    }

    pub fn has_copies(&self) -> bool {
        matches!(self.home, Home::Copies { .. })
    }

    /// Combines `value` into the primitive at `index`.
    pub fn contribute(&self, index: Scalar<'a>, value: Scalar<'a>) -> Flow<()> {
        let code = index.code;
        let update = |first: &Memory<'a>| self.update(first.advanced(index), value);
        match &self.home {
            Home::Atomic(None) => update(&self.first),
            Home::Atomic(Some(cache)) => {
                let update = |first| update(first).map(|()| Value::UNIT);
                let is_cached = index.below(CACHED as i64);
                code.branch(is_cached, || update(cache), || update(&self.first)).map(drop)
            }
            Home::Copies { first, count, own } => code.once(|| {
                let copy = first.advanced(index * *count + *own);
                let total = self.combiner.apply(self.read_copy(&copy), value);
                copy.write(total.bits() ^ self.identity.bits())
            }),
        }
    }

    fn read_copy(&self, copy: &Memory<'a>) -> Scalar<'a> {
        let identity = self.identity.bits();
        (copy.read(identity.ty) ^ identity).reinterpret(self.identity.ty)
    }

    fn update(&self, target: Memory<'a>, value: Scalar<'a>) -> Flow<()> {
        let emulated = |old: Scalar<'a>| {
            let new = self.combiner.apply(old, value);
            // Of two zeros, the same one wins in any order.
            let tie = || (old.bits() | value.bits()).reinterpret(old.ty);
            Ok(if old.is_float() { old.equals(value).select(tie(), new) } else { new })
        };
        let update = match self.combiner {
            _ if value.is_float() => Update::With(&emulated),
            Combiner::Sum => Update::Add(value),
            Combiner::Min => Update::Min(value),
            Combiner::Max => Update::Max(value),
            Combiner::BitAnd | Combiner::All => Update::And(value),
            Combiner::BitOr | Combiner::Any => Update::Or(value),
            Combiner::BitXor => Update::Xor(value),
            Combiner::Product | Combiner::User => Update::With(&emulated),
        };
        let old = Place::Memory(target).atomically(update, &self.context.request.capabilities)?;
        let Some(excursion) = &self.share.excursion else { return Ok(()) };
        // A factor of zero may come before an overflow that the serial loop has first.
        let erases = value.equals(0) & value.code.bool(self.combiner == Combiner::Product);
        in_order::demand(self.context.reports, excursion.note_value(old) | erases)
    }

    /// Runs `body` on the index and the memory of each primitive in the team's cache.
    fn for_each_cached(
        &self,
        team: &Team<'a>,
        body: impl Fn(Scalar<'a>, Memory<'a>) -> Flow<()>,
    ) -> Flow<()> {
        let Home::Atomic(Some(cache)) = &self.home else { return Ok(()) };
        let count = self.len.min(self.len.like(CACHED as i64));
        team.together(count, |index| body(index, cache.advanced(index)))
    }

    /// Comes before a team's first iteration.
    pub fn clear_cache(&self, team: &Team<'a>) -> Flow<()> {
        self.for_each_cached(team, |_, cached| cached.write(self.identity))
    }

    /// Comes after a team's last iteration.
    pub fn flush_cache(&self, team: &Team<'a>) -> Flow<()> {
        self.for_each_cached(team, |index, cached| {
            let total = cached.read(self.identity.ty);
            self.unless_identity(total, || self.update(self.first.advanced(index), total))
        })
    }

    /// An element that got no contribution may lie outside the part that is on the device.
    fn unless_identity(&self, total: Scalar<'a>, then: impl FnOnce() -> Flow<()>) -> Flow<()> {
        total.code.when(total.bits().differs(self.identity.bits()), then)
    }

    /// The second kernel, in which each team combines all copies of one primitive at a time.
    pub fn merge_copies(&self, frame: &Frame<'a>) -> Flow<()> {
        let Home::Copies { first, count, .. } = &self.home else { return Ok(()) };
        let (code, team) = (frame.code, &frame.kernel.team);
        let combine = |a: Leaves<'a>, b: Leaves<'a>| Ok(vec![self.combiner.apply(a[0], b[0])]);
        let next = Register::holding(code.query(Query::Team).cast(U64));
        code.repeat(|done| {
            let (index, share) = (next.get(), Register::holding(self.identity));
            code.when(index.at_least(self.len), || code.leave(done))?;
            team.by_number().share(*count, Order::Interleaved, |copy| {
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
