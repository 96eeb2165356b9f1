//! Panics inside a team. A thread that panics alone sets a flag and goes on to the next barrier.
//! There the whole team leaves together, so that no thread waits for ever.

use super::Team;
use crate::code::{Flow, Scalars};
use crate::memory::{AtomicOp, MemoryPlace, Place};
use crate::number::{Scalar, U32};
use omp_front::Type;
use omp_ir::Capabilities;

/// A word of team memory that is zero until a thread panics. The optimizer removes it if none can.
pub struct FaultFlag<'a>(Place<'a>);

impl<'a> Team<'a> {
    pub fn fault_flag(&self) -> Flow<FaultFlag<'a>> {
        let code = self.code;
        let flag = Place::Memory(MemoryPlace::in_team(code, Type::Primitive(U32)));
        code.in_prologue(|| code.in_unison(true, || flag.store(code.constant(U32, 0).into())))?;
        Ok(FaultFlag(flag))
    }

    /// Has each thread run `body` for itself, and set the flag if it panics. Among such threads,
    /// the one with the lowest `position` is reported.
    pub fn catch_per_thread(
        &self,
        fault_flag: &FaultFlag<'a>,
        position: impl FnOnce() -> Scalar<'a>,
        body: impl FnOnce() -> Flow<()>,
    ) -> Flow<()> {
        let raise = || {
            self.failed_at.set(position().cast(self.failed_at.ty()));
            fault_flag
                .0
                .atomically(AtomicOp::Or(self.code.constant(U32, 1)), &Capabilities::FULL)
                .map(drop)
        };
        self.code.in_unison(false, || self.reports.catch_to_report(body, raise))
    }

    /// A barrier, after which the whole team panics if the flag is set.
    pub fn leave_if_faulted(&self, fault_flag: &FaultFlag<'a>) -> Flow<()> {
        self.code.barrier();
        self.code.when(fault_flag.0.load()?.scalar()?.differs(0), || self.reports.resume())
    }

    /// Reports the panic that made the team leave, from the thread with the lowest position. After
    /// a panic in unison, all threads have the same report.
    pub fn record_fault(&self) -> Flow<()> {
        self.in_first_to_fail(|| self.reports.record_fault())
    }

    /// Runs `report` in the thread whose panic made the team leave.
    pub fn in_first_to_fail(&self, report: impl FnOnce() -> Flow<()>) -> Flow<()> {
        let own = self.failed_at.get();
        let least = |a: Scalars<'a>, b: Scalars<'a>| Ok(vec![a[0].min(b[0])]);
        let lowest = self.total(vec![own], &least)?[0];
        self.code.when(own.equals(lowest), report)
    }
}
