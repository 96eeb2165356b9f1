//! Code that runs once for a team.
//!
//! All of the team's threads run such code in unison, each on its own copy of the locals, so they
//! all take the same branches. A side effect on shared memory is left to the leader, thread 0,
//! between two barriers. `remove_idle_barriers` later drops the barriers that aren't needed.

use super::{Code, Flow};
use crate::number::{Scalar, U32, U64};
use crate::team::{IterationOrder, ThreadGroup};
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

    /// Lowers `fill` as code that a team runs in unison, or else as code that each thread runs for
    /// itself.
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

    /// Runs a side effect on shared memory as often as the serial loop would: in unison, only the
    /// leader runs it. `effect` must not panic.
    pub fn once(&self, effect: impl FnOnce() -> Flow<()>) -> Flow<()> {
        if !self.is_in_unison() {
            return effect();
        }
        self.barrier();
        self.as_leader(effect).map(|()| self.barrier())
    }

    /// Distributes `0..count` over the team's threads, between two barriers. `body` must not panic.
    pub fn together<'a>(
        &'a self,
        count: Scalar<'a>,
        body: impl Fn(Scalar<'a>) -> Flow<()>,
    ) -> Flow<()> {
        let size = self.builder.borrow().kernel.team_size;
        let width = self.constant(U32, size.into());
        let lanes = ThreadGroup { rank: self.query(Query::Thread), width, has_idlers: false };
        self.barrier();
        self.in_unison(false, || lanes.share(count, IterationOrder::Interleaved, body))?;
        self.barrier();
        Ok(())
    }

    /// Like `once`, for an operation whose result the leader broadcasts to every thread.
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
