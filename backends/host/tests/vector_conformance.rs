//! The back ends' conformance cases, through the vector compiler.

use omp_conformance::{Case, cases};
use omp_host::Executable;
use omp_ir::Capabilities;
use omp_vector::{Assumptions, Ending, InstructionSet, Request};

fn check(case: &Case, instructions: InstructionSet, is_specialized: bool) -> Result<(), String> {
    case.check_in_place(|teams, buffers, arguments| {
        let kernel = &case.kernel;
        let assumptions = &match is_specialized {
            true => Assumptions::around(kernel, arguments, teams),
            false => Assumptions::none(kernel),
        };
        let request = Request {
            kernel,
            assumptions,
            faults: None,
            unshared: &[],
            instructions,
            has_gaps: false,
            wants_listing: false,
        };
        let executable = Executable::new(&omp_vector::compile(&request).unwrap()).unwrap();
        let prepare =
            |frame: &mut [u64]| executable.frame.prepare(frame, buffers, arguments, teams);
        // Two calls, so that one starts at a team other than 0.
        for part in [0..teams / 3, teams / 3..teams].into_iter().filter(|part| !part.is_empty()) {
            // SAFETY: the CPU has the instructions, the assumptions admit this launch, and the
            // interpreter has found it defined over memory of the same sizes.
            unsafe { executable.call(part, prepare, |ending| assert_eq!(ending, Ending::Done)) };
        }
    })
}

/// With teams of one thread, the lanes are teams. Otherwise they are a team's threads.
fn passes_with_teams_of(max_team_size: u32) {
    for instructions in InstructionSet::ALL {
        if Some(instructions) <= omp_host::instruction_set() {
            passes_with(instructions, max_team_size);
        } else {
            println!("skipped: this CPU lacks {instructions}");
        }
    }
}

fn passes_with(instructions: InstructionSet, max_team_size: u32) {
    let cases = cases(&Capabilities { max_team_size, ..instructions.capabilities() });
    let failures = cases.iter().enumerate().filter_map(|(number, case)| {
        let failure = check(case, instructions, number % 2 == 0).err()?;
        Some(format!("{} with {instructions}: {failure}", case.kernel.name))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    println!("{} cases passed with {instructions}", cases.len());
}

#[test]
fn teams_share_a_vector() {
    passes_with_teams_of(1);
}

#[test]
fn the_threads_of_a_team_share_a_vector() {
    [4, 32].into_iter().for_each(passes_with_teams_of);
}
