//! The scalar variables of `reduction` and `scan` clauses. Each thread has its own.

use super::{ShareTarget, Shares, ThreadShare, totals};
use crate::code::{Flow, RegisterList, Scalars, Stop};
use crate::language::{CodeOrigin, Frame};
use crate::lowered::Argument;
use crate::memory::{Inputs, MemoryPlace, MemoryRegion, Place, Value, primitives};
use crate::number::U64;
use crate::{BufferRole, Combiner, Request};
use omp_front::{Type, Words};
use omp_ir::Query;
use std::rc::Rc;

/// The most primitives in all of a loop's accumulators, which pass through registers.
const MAX_PRIMITIVES: usize = 1024;

pub struct Accumulators<'a> {
    request: &'a Request<'a>,
    pub identities: Vec<Scalars<'a>>,
    /// This thread's share of each variable.
    pub own: Vec<Place<'a>>,
    /// Separate shares for updates in unison. Every thread makes those updates, so only the
    /// leader's copy joins the total.
    pub(super) in_unison: Vec<Place<'a>>,
    /// The shares of these variables, then of the reduced arrays, then of the current inner loop.
    pub shares: Shares<'a>,
}

impl<'a> Accumulators<'a> {
    pub fn new(
        inputs: &Inputs<'a>,
        request: &'a Request<'a>,
        arrays: impl Iterator<Item = Rc<ThreadShare<'a>>>,
    ) -> Flow<Self> {
        let code = inputs.code;
        if request.partial_words() > MAX_PRIMITIVES {
            let remedy = "keep them in an array, and name that in the `reduction`";
            return Err(Stop::construct("combine values with over 1024 numbers in them", remedy));
        }
        let mut given = Words(request.user.map_or(&[], |user| user.identity));
        let identities = request.reductions.iter().map(|reduction| {
            let words = given.0.split_off(..primitives(&reduction.ty)).unwrap_or_default();
            match (reduction.combiner, &reduction.ty) {
                (Combiner::User, ty) => {
                    let leaves = ty.leaves().into_iter().zip(words);
                    leaves.map(|(ty, &word)| code.constant(ty, word)).collect()
                }
                (combiner, ty) => totals::identity(code, combiner, ty),
            }
        });
        let identities: Vec<Scalars<'a>> = identities.collect();
        let places = || -> Flow<_> {
            let pairs = request.reductions.iter().zip(identities.clone());
            pairs.map(|(it, leaves)| Value::from_leaves(&it.ty, leaves)?.temporary(code)).collect()
        };
        let in_unison =
            if request.teams && !request.is_in_order() { places()? } else { Vec::new() };
        let (own, shares) = (places()?, Shares::default());
        let accumulators = Self { request, own, in_unison, identities, shares };
        for (number, original) in accumulators.originals(inputs).into_iter().enumerate() {
            let name = ShareTarget::Accumulator(number, accumulators.own[number].clone());
            let (clause, identity) =
                (&request.reductions[number], &accumulators.identities[number]);
            let operator = (clause.combiner, clause.scanned);
            let share = ThreadShare::new(
                code,
                request,
                name,
                operator,
                (clause.ty.clone(), identity.clone()),
            )?;
            share.excursion.iter().for_each(|excursion| _ = excursion.note_value(original[0]));
            accumulators.shares.known.borrow_mut().push(share);
        }
        accumulators.shares.known.borrow_mut().extend(arrays);
        Ok(accumulators)
    }

    /// The share that the current code updates for the variable `number`.
    pub fn place(&self, number: usize) -> Place<'a> {
        let own = &self.own[number];
        self.in_unison.get(number).filter(|_| own.code().is_in_unison()).unwrap_or(own).clone()
    }

    /// The variables' values before the loop.
    pub fn originals(&self, inputs: &Inputs<'a>) -> Vec<Scalars<'a>> {
        let mut positions = 0..;
        let original = |identity: &Scalars<'a>| {
            let word = |position| inputs.argument(Argument::Original(position));
            identity
                .iter()
                .zip(&mut positions)
                .map(|(like, it)| word(it).reinterpret(like.ty))
                .collect()
        };
        self.identities.iter().map(original).collect()
    }

    pub fn load_all(&self) -> Flow<Scalars<'a>> {
        let each = self.own.iter().map(|place| place.load()?.leaves());
        Ok(each.collect::<Flow<Vec<_>>>()?.concat())
    }

    pub fn set_all(&self, leaves: Scalars<'a>) -> Flow<()> {
        let (mut leaves, mut all) = (leaves.into_iter(), self.identities.iter().enumerate());
        all.try_for_each(|(number, like)| {
            self.set(number, leaves.by_ref().take(like.len()).collect())
        })
    }

    pub fn set(&self, number: usize, leaves: Scalars<'a>) -> Flow<()> {
        self.own[number].store(self.value(number, leaves)?)
    }

    fn value(&self, number: usize, leaves: Scalars<'a>) -> Flow<Value<'a>> {
        Value::from_leaves(&self.request.reductions[number].ty, leaves)
    }

    /// An operand for the user's `combine`, `(A0, (A1, ()))`, with `leaves` at position `number`
    /// and identities elsewhere.
    fn nested(&self, number: usize, leaves: Scalars<'a>) -> Flow<Value<'a>> {
        let mut members = self.identities.clone();
        members[number] = leaves;
        members.into_iter().enumerate().try_rfold(Value::UNIT, |rest, (number, leaves)| {
            Ok(Value::pair(self.value(number, leaves)?, rest))
        })
    }
}

impl<'a> Frame<'a> {
    /// Combines two values of an accumulator outside any iteration. Integers wrap. If the user's
    /// operator panics, that counts as later than all iterations, and the thread carries on so that
    /// it still reaches its barriers.
    pub fn combine(&self, number: usize, a: Scalars<'a>, b: Scalars<'a>) -> Flow<Scalars<'a>> {
        let share = self.kernel.accumulators.shares.known.borrow()[number].clone();
        if share.combiner != Combiner::User && !share.is_own_sum() {
            return self.combine_built_in((share.combiner, &share.ty), a, b);
        }
        let result = RegisterList::holding(&a);
        let combine = || {
            result.update(|a| match share.combiner {
                Combiner::User => self.combine_as_declared(number, a, b),
                _ => self.add_as_declared(&share, a, b),
            })
        };
        self.kernel.reports.catch_late(combine).map(|()| result.get())
    }

    pub(super) fn combine_as_declared(
        &self,
        number: usize,
        a: Scalars<'a>,
        b: Scalars<'a>,
    ) -> Flow<Scalars<'a>> {
        let accumulators = &self.kernel.accumulators;
        let user = self.kernel.request.user.ok_or_else(Stop::mismatch)?;
        let operands = vec![accumulators.nested(number, a)?, accumulators.nested(number, b)?];
        let all = self.enter(user.combine, CodeOrigin::User, "combine")?.run(operands)?.leaves()?;
        let start = accumulators.identities[..number].iter().map(Vec::len).sum();
        Ok(all[start..][..accumulators.identities[number].len()].to_vec())
    }

    /// Stores the team's partial results: its accumulators, and then their excursions. All but the
    /// scanned accumulators are first combined over the team. Every thread gets here, even after a
    /// fault.
    pub fn store_partials(&self) -> Flow<()> {
        let (code, kernel) = (self.code, &self.kernel);
        let shares = kernel.accumulators.shares.known.borrow().clone();
        let excursions: Vec<_> = shares.iter().filter_map(|it| it.excursion.as_ref()).collect();
        if kernel.request.reductions.is_empty() && excursions.is_empty() {
            return Ok(());
        }
        let region =
            MemoryRegion::Buffer(kernel.inputs.buffer(BufferRole::Partials, "partials", true));
        let mut totals = Vec::new();
        for (number, reduction) in kernel.request.reductions.iter().enumerate() {
            let share = RegisterList::holding(&kernel.accumulators.own[number].load()?.leaves()?);
            let combine = |a, b| self.combine(number, a, b);
            if reduction.scanned {
                totals.extend(share.get());
                continue;
            }
            if let Some(common) = kernel.accumulators.in_unison.get(number) {
                code.as_leader(|| share.update(|own| combine(own, common.load()?.leaves()?)))?;
            }
            totals.extend(kernel.team.leader_total(share.get(), &combine)?);
        }
        for excursion in excursions {
            let combine = |a, b| excursion.combine(a, b);
            totals.extend(kernel.team.leader_total(excursion.words(), &combine)?);
        }
        let first = code.query(Query::Team).cast(U64) * totals.len() as i64;
        let partials = MemoryPlace::start(code, region, Type::Primitive(U64)).advanced(first);
        code.as_leader(|| partials.write_words(&totals))
    }
}
