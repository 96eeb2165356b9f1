//! The first step of a launch: asks `omp-plan` about races, bounds and footprints.

mod by_lowering;
mod race;

pub(super) use by_lowering::RaceCache;
use omp_lower::Runner;
pub(super) use race::InnerLoopSite;

use super::kernel::LoopInstance;
use super::{CaptureSite, Launch};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::view::{CaptureUse, Offloadable};
use omp_plan::{Checks, Lattice, Step, Verdict};

/// What the access table and a launch's numbers prove.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// The bounds checks that remain.
    pub(super) checks: Checks,
    /// What may run the iterations in any order. Where the closure may, a kernel may too.
    pub(super) runner: Option<Runner>,
}

impl Launch<'_> {
    /// Plans the launch, and fills in the clauses that the settings have defaults for. A race is an
    /// error if the loop may not fall back to running serially. Under `#[target]`, `kernel` is what
    /// can judge the accesses that the table can't.
    #[inline]
    pub(super) fn plan(
        &mut self,
        kernel: Option<(&LoopInstance, &mut [Offloadable<'_>])>,
    ) -> Result<(&'static Runtime, Plan)> {
        let (runtime, table) = (Runtime::get()?, &self.site.table);
        self.shape = self.shape.or_settings(&runtime.settings);
        let Verdict { conflict, checks } =
            self.site.memory.plan.verdict(table, &self.numbers, self.site.raced);
        let is_settled = conflict.is_none() && kernel.as_ref().is_none_or(|it| !it.0.holds_struct);
        let runner = match is_settled {
            true => Some(Runner::Closure),
            false => self.settle(runtime, conflict, kernel)?,
        };
        Ok((runtime, Plan { checks, runner }))
    }

    /// The name and the footprint of each capture.
    pub(super) fn capture_uses(&self) -> impl Iterator<Item = CaptureUse> {
        let Self { site, numbers, .. } = self;
        let footprints = site.memory.footprints.lock().footprints(&site.table, numbers);
        site.captures.iter().map(move |capture| {
            let array = capture.array.filter(|&array| !numbers.shapes[array].is_empty());
            (capture.name, array.map(|array| footprints[array].clone()))
        })
    }

    /// Where each iteration writes a capture, if its subscript goes up by one along the last axis.
    pub(super) fn output_lattice(&self, capture: &CaptureSite) -> Option<Lattice> {
        let (table, array) = (&self.site.table, capture.array.filter(|_| capture.written)?);
        let access = table.accesses.iter().find(|access| usize::from(access.array) == array)?;
        let [Step::Index(subscript)] = *access.path else { return None };
        let lattice = omp_plan::lattice(table, &self.numbers, subscript)?;
        (lattice.strides[table.axes - 1] == 1).then_some(lattice)
    }
}
