//! Describes a loop's instance for `cargo omp report`, from its lowered kernels.

use super::parts::{is_slice, parts, spell};
use super::record::{Recorded, ThreadLimit};
use crate::error::Result;
use crate::launch::ShapeClauses;
use crate::launch::host::preview_vector_code;
use crate::launch::kernel::usual_variant;
use omp_backend::embedded;
use omp_front::{Callee, Describe, Description, Fact};
use omp_inspect::{Check, Instance, Kernel, Part};
use omp_ir::Capabilities;
use omp_lower::{ArrayUse, Checks, GridSize, Lowered, Variant};
use omp_plan::Step;
use std::collections::HashSet;
use std::ptr::fn_addr_eq;

impl Recorded {
    /// The variant of an ordinary launch. `has_room` says whether the device's grid holds all its
    /// teams.
    pub(super) fn variant(&self, checks: Checks, has_room: bool) -> Variant {
        let constants = self.constants;
        let thread_limit = match constants.thread_limit {
            ThreadLimit::Absent => None,
            ThreadLimit::Constant(limit) => Some(limit),
            ThreadLimit::Open => Some(usize::MAX),
        };
        let num_teams = constants.chooses_teams.then_some(1);
        let shape = ShapeClauses { num_teams, thread_limit, ..ShapeClauses::default() };
        usual_variant(constants.site, shape, checks, has_room)
    }

    /// The types of all the captures' parts and of the accumulators.
    pub(super) fn types(&self) -> Vec<String> {
        let parts = self.parts().into_iter().map(|part| part.ty);
        parts.chain(self.instance.accumulator_types().map(|ty| spell(&ty))).collect()
    }

    /// The types and the kernels' digests. Two instances may differ only in a constant, which only
    /// the digests show.
    pub(super) fn code(&self) -> (Vec<String>, Option<Vec<String>>) {
        let lowered = self.preview(self.variant(Checks::None, true)).ok();
        let digests =
            |it: Lowered| it.stages.iter().map(|it| embedded::digest(&it.kernel)).collect();
        (self.types(), lowered.map(digests))
    }

    pub(super) fn describe(&self) -> Instance {
        let (mut parts, kernel) = (self.parts(), self.kernel());
        for (number, part) in parts.iter_mut().filter(|part| part.is_array).enumerate() {
            (part.is_used, part.is_written) = match &kernel {
                Ok((_, lowered)) => {
                    let it = lowered.array_use(number);
                    (it != ArrayUse::Unused, it == ArrayUse::Written)
                }
                Err(_) => (true, self.constants.site.captures[part.capture].written),
            };
        }
        Instance {
            source: self.constants.source.into(),
            parts,
            accumulators: self.instance.accumulator_types().map(|ty| spell(&ty)).collect(),
            host: preview_vector_code(&self.instance, self.checks()),
            refusal: kernel.as_ref().err().map(ToString::to_string),
            kernel: kernel.ok().map(|(kernel, _)| kernel),
            images: Vec::new(),
            omissions: Vec::new(),
        }
    }

    fn parts(&self) -> Vec<Part> {
        let captures = self.constants.site.captures.iter().zip(&self.instance.captures).enumerate();
        captures.flat_map(|(number, (capture, ty))| parts(number, capture.name, &ty())).collect()
    }

    /// Lowers the instance without allocating a kernel's name.
    fn preview(&self, variant: Variant) -> Result<Lowered> {
        self.instance.lower_as("kernel", Capabilities::FULL, variant)
    }

    fn kernel(&self) -> Result<(Kernel, Lowered)> {
        let (is_planned, variant) = (self.has_all_lengths(), self.variant(self.checks(), true));
        let lowered = self.preview(variant)?;
        let looping = self.preview(Variant { grid_size: GridSize::Chosen, ..variant })?;

        let functions = functions(self.instance.descriptions());
        let check = |check: omp_lower::RemainingCheck| {
            let function = functions.iter().find(|it| fn_addr_eq(it.raise, check.raise));
            let file = function.map_or(self.constants.site.file, |function| function.file);
            Check { file: file.into(), line: check.line, message: check.text.into() }
        };
        let mut checks: Vec<_> = looping.remaining_checks().into_iter().map(check).collect();
        checks.sort();
        checks.dedup();

        let kernels = || lowered.stages.iter().map(|stage| &stage.kernel);
        let kernel = Kernel {
            stages: lowered.stages.len(),
            team_size: variant.thread_limit,
            has_open_limit: self.constants.thread_limit == ThreadLimit::Open,
            iterations_per_team: lowered.iterations_per_team,
            has_few_teams: lowered.prefers_few_teams,
            team_memory: kernels().map(omp_ir::Kernel::team_bytes).max().unwrap_or(0),
            is_planned,
            checks,
        };
        Ok((kernel, lowered))
    }

    /// The bounds checks that an ordinary launch keeps.
    fn checks(&self) -> Checks {
        if self.has_all_lengths() { Checks::None } else { Checks::All }
    }

    /// Whether a launch knows the length of each array that has a planned subscript.
    fn has_all_lengths(&self) -> bool {
        let site = self.constants.site;
        let is_planned = |array| {
            let mut accesses = site.table.accesses.iter();
            accesses.any(|access| {
                usize::from(access.array) == array
                    && access.path.first().is_some_and(|&step| step != Step::Unknown)
            })
        };
        site.captures.iter().zip(&self.instance.captures).all(|(capture, ty)| {
            capture.written || !capture.array.is_some_and(is_planned) || is_slice(&ty())
        })
    }
}

/// The functions in `pending`, and all that they call.
fn functions(mut pending: Vec<Describe>) -> Vec<Description> {
    let (mut seen, mut all) = (HashSet::new(), Vec::new());
    while let Some(describe) = pending.pop() {
        if seen.insert(describe as usize) {
            let description = describe();
            pending.extend(description.facts.iter().filter_map(|fact| match fact {
                Fact::Callee(Callee::Declared(callee)) => Some(*callee),
                _ => None,
            }));
            all.push(description);
        }
    }
    all
}
