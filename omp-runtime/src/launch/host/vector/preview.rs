//! What `cargo omp report` says of a loop's vector code, without a launch.

use super::Obstacle;
use super::cache::{self, LaneKernel};
use crate::launch::kernel::LoopInstance;
use omp_plan::Checks;
use omp_vector::{Assumptions, InstructionSet, Program};

/// The value that stands for each of a launch's numbers.
const TYPICAL: u64 = 1000;
/// The report is the same on every machine.
const INSTRUCTIONS: InstructionSet = InstructionSet::Avx2;

/// How the host runs a long launch of the loop, and then each thing that slows it.
pub fn preview(instance: &LoopInstance, checks: Checks) -> Vec<String> {
    match compile(instance, checks) {
        Ok(program) => {
            let summary = format!("vector code; with AVX2, for {}", program.describe_group());
            [summary].into_iter().chain(program.remarks.iter().map(ToString::to_string)).collect()
        }
        Err(obstacle) => vec![format!("the code that rustc compiles: {obstacle}")],
    }
}

fn compile(instance: &LoopInstance, checks: Checks) -> Result<Program, Obstacle> {
    let kernel = LaneKernel::new(instance, cache::variant(checks, TYPICAL), INSTRUCTIONS)?;
    let stage = kernel.stage();
    let mut arguments = stage.typical_arguments(TYPICAL);
    stage
        .call_arguments()
        .into_iter()
        .flatten()
        .for_each(|it| arguments[it] = Assumptions::UNKNOWN);
    kernel.compile(
        &Assumptions::around(&stage.kernel, &arguments, TYPICAL as u32),
        false,
        INSTRUCTIONS,
        false,
    )
}
