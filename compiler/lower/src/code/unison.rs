//! Code that runs once for a team.
//!
//! All of the team's threads run it in unison, each on its own copy of the locals, so they all take
//! the same branches. Only what others can see is left to the leader, between barriers. The IR's
//! passes remove the barriers that turn out to be idle.

use super::{Code, Flow};
use crate::number::{Scalar, U32, U64};
use crate::team::{Lanes, Order};
use omp_ir::{Address, Op, Query, Space, Statement, Type};

impl Code {
    pub fn query(&self, query: Query) -> Scalar<'_> {
        self.op(U32, Op::Query(query))
    }

    pub fn barrier(&self) {
        self.push(Statement::Barrier);
    }

    pub fn is_in_unison(&self) -> bool {
        self.unison.get()
    }

    /// Says whether the threads run what `fill` writes in unison, or each for itself.
    pub fn in_unison<T>(&self, unison: bool, fill: impl FnOnce() -> T) -> T {
        let before = self.unison.replace(unison);
        let result = fill();
        self.unison.set(before);
        result
    }

    /// Has one thread of each team run `effect`.
    pub fn as_leader(&self, effect: impl FnOnce() -> Flow<()>) -> Flow<()> {
        self.in_unison(false, || self.when(self.query(Query::Thread).equals(0), effect))
    }

    /// Runs an effect on shared memory, which can't fail, once for each time that Rust would.
    pub fn once(&self, effect: impl FnOnce() -> Flow<()>) -> Flow<()> {
        if !self.is_in_unison() {
            return effect();
        }
        self.barrier();
        self.as_leader(effect).map(|()| self.barrier())
    }

    /// Has the threads share `0..count` between two barriers, for work that can't fail.
    pub fn together<'a>(
        &'a self,
        count: Scalar<'a>,
        body: impl Fn(Scalar<'a>) -> Flow<()>,
    ) -> Flow<()> {
        let size = self.builder.borrow().kernel.team_size;
        let width = self.constant(U32, size.into());
        let lanes = Lanes { rank: self.query(Query::Thread), width, has_idlers: false };
        self.barrier();
        self.in_unison(false, || lanes.share(count, Order::Interleaved, body))?;
        self.barrier();
        Ok(())
    }

    /// As `once`, for an operation whose result every thread needs.
    pub fn op_once(&self, ty: omp_front::Primitive, op: Op) -> Flow<Scalar<'_>> {
        if !self.is_in_unison() {
            return Ok(self.op(ty, op));
        }
        let array = self.array(Space::Team, Type::I64, 1);
        let slot = Address::Array { array, index: self.constant(U32, 0).id };
        self.once(|| {
            self.push(Statement::Store(slot, self.op(ty, op).word().id));
            Ok(())
        })?;
        Ok(self.op(U64, Op::Load(slot)).reinterpret(ty))
    }
}
