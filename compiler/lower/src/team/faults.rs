//! A thread that fails on its own goes on to the next barrier, and there its whole team leaves.

use super::Team;
use crate::code::{Flow, Leaves};
use crate::memory::{Memory, Place, Update};
use crate::number::{Scalar, U32};
use omp_front::Type;
use omp_ir::Capabilities;

/// A word of team memory that is zero until a thread fails. It vanishes if none can.
pub struct Alarm<'a>(Place<'a>);

impl<'a> Team<'a> {
    pub fn alarm(&self) -> Flow<Alarm<'a>> {
        let code = self.code;
        let flag = Place::Memory(Memory::in_team(code, Type::Primitive(U32)));
        code.in_prologue(|| code.in_unison(true, || flag.store(code.constant(U32, 0).into())))?;
        Ok(Alarm(flag))
    }

    /// Has each thread run `body` for itself. Of those that fail, the lowest `position` is reported.
    pub fn watch(
        &self,
        alarm: &Alarm<'a>,
        position: impl FnOnce() -> Scalar<'a>,
        body: impl FnOnce() -> Flow<()>,
    ) -> Flow<()> {
        let raise = || {
            self.failed_at.set(position().cast(self.failed_at.ty()));
            alarm
                .0
                .atomically(Update::Or(self.code.constant(U32, 1)), &Capabilities::FULL)
                .map(drop)
        };
        self.code.in_unison(false, || self.reports.catch(body, raise))
    }

    /// Waits for the team, which then fails as one if the alarm has been raised.
    pub fn heed(&self, alarm: &Alarm<'a>) -> Flow<()> {
        self.code.barrier();
        self.code.when(alarm.0.load()?.scalar()?.differs(0), || self.reports.resume())
    }

    /// Reports the fault that the whole team has left for. A fault in unison is every thread's.
    pub fn record_fault(&self) -> Flow<()> {
        let own = self.failed_at.get();
        let least = |a: Leaves<'a>, b: Leaves<'a>| Ok(vec![a[0].min(b[0])]);
        let lowest = self.total(vec![own], &least)?[0];
        self.code.when(own.equals(lowest), || self.reports.record_fault())
    }
}
