//! Compares the vector compiler's code with the IR's interpreter, on random kernels.
//!
//! `OMP_FUZZ_SEEDS=1000..5000` chooses other seeds. With a range of one seed, a kernel that fails is
//! shrunk, and printed with its launches and its vector code.
#![cfg(unix)]

mod compare;
mod crash;
mod generate;
mod guarded;
mod large;
mod launch;
mod oracle;
mod regressions;
mod shrink;

use compare::{Expected, Outcome};
use fastrand::Rng;
use generate::Case;
use guarded::Side;
use launch::Trial;
use omp_ir::{Buffer, Kernel};
use omp_vector::{Assumptions, InstructionSet, Program, Request};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

const USUAL_SEEDS: Range<u64> = 0..150;
const LAUNCHES: usize = 3;

/// How often each of the compiler's methods was seen.
type Reached = BTreeMap<String, usize>;

/// The widest that the CPU has, and AVX2, which all such CPUs have too.
fn instruction_sets() -> BTreeSet<InstructionSet> {
    omp_host::instruction_set().into_iter().flat_map(|it| [InstructionSet::Avx2, it]).collect()
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("OMP_FUZZ_SEEDS") else { return USUAL_SEEDS };
    let ends = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    ends.expect("OMP_FUZZ_SEEDS should be a range, such as 1000..5000")
}

fn note(reached: &mut Reached, program: &Program, outcome: &Outcome) {
    let listing = program.listing.as_deref().unwrap_or_default();
    let mut seen = vec![format!("group of {}", program.group)];
    seen.extend(program.remarks.iter().map(|remark| format!("{:?}", remark.cost)));
    seen.extend(LISTED.into_iter().filter(|it| listing.contains(it)).map(String::from));
    seen.push(match outcome {
        Outcome::Done => "Done".into(),
        Outcome::Replay(_) => "Replay".into(),
        Outcome::Fault(..) => "Fault".into(),
    });
    seen.into_iter().for_each(|it| *reached.entry(it).or_default() += 1);
}

/// Runs a few launches of one kernel, with assumptions that are widened as the runtime does it.
fn fuzz(case: &Case, kernel: &Kernel, seed: u64, is_verbose: bool, reached: &mut Reached) {
    let rng = &mut Rng::with_seed(!seed);
    if is_verbose {
        eprintln!("{kernel}");
    }
    let mut assumptions = (rng.u8(..5) == 0).then(|| Assumptions::none(kernel));
    let mut programs = Vec::new();
    for _ in 0..LAUNCHES {
        let expected = Expected::new(kernel, Trial::new(rng, case), rng.bool());
        let Trial { arguments, teams, .. } = &expected.launch;
        let assumptions = assumptions.insert(match &assumptions {
            Some(old) if old.admit(arguments, teams.end) => old.clone(),
            Some(old) if rng.bool() => {
                programs.clear();
                old.widened(arguments, teams.end)
            }
            _ => {
                programs.clear();
                Assumptions::around(kernel, arguments, teams.end)
            }
        });
        assert!(assumptions.admit(arguments, teams.end));
        if is_verbose {
            eprintln!("teams {teams:?} with {arguments:?}, under {assumptions:?}");
        }
        if programs.is_empty() {
            programs.extend(instruction_sets().into_iter().map(|instructions| {
                let (faults, unshared) = (Some(Buffer::new(0)), &case.unshared[..]);
                let request = Request {
                    kernel,
                    assumptions,
                    faults,
                    unshared,
                    // Exact loads suit any buffer, so some launches take them.
                    has_gaps: teams.end.is_multiple_of(4),
                    instructions,
                    wants_listing: true,
                };
                omp_vector::compile(&request).unwrap()
            }));
        }
        // The calls are cut alike whichever instruction sets the CPU has.
        let cuts = rng.fork();
        for program in &programs {
            if is_verbose {
                eprintln!("{}", program.listing.as_deref().unwrap_or_default());
            }
            let cuts = &mut cuts.clone();
            for side in [Side::End, Side::Start, Side::End] {
                note(reached, program, &expected.check(program, side, cuts));
            }
        }
    }
}

/// Runs the least kernel that fails too, with all output.
fn explain(case: &Case, seed: u64) {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let kernel = shrink::shrink(case.kernel.clone(), |kernel| {
        let run = catch_unwind(|| fuzz(case, kernel, seed, false, &mut Reached::new()));
        run.is_err_and(|panic| {
            !panic.downcast_ref().is_some_and(|it: &String| it.starts_with(oracle::UNDEFINED))
        })
    });
    std::panic::set_hook(hook);
    fuzz(case, &kernel, seed, true, &mut Reached::new());
}

#[test]
fn random_kernels_do_what_the_interpreter_does() {
    if instruction_sets().is_empty() {
        return println!("skipped: this CPU has no instructions that the vector compiler writes");
    }
    let (seeds, mut reached) = (seeds(), Reached::new());
    let fails = |&seed: &u64| {
        let _blame = crash::Blame::new(seed);
        let case = generate::case(&mut Rng::with_seed(seed));
        let run = AssertUnwindSafe(|| fuzz(&case, &case.kernel, seed, false, &mut reached));
        let has_failed =
            catch_unwind(run).inspect_err(|_| eprintln!("seed {seed} failed")).is_err();
        if has_failed && seeds.end - seeds.start == 1 {
            explain(&case, seed);
        }
        has_failed
    };
    let failures: Vec<_> = seeds.clone().filter(fails).collect();
    println!("seeds {seeds:?} reached {reached:?}");
    assert!(failures.is_empty(), "these seeds failed: {failures:?}");
    if seeds == USUAL_SEEDS {
        let missed =
            Vec::from_iter(WANTED.iter().chain(&LISTED).filter(|&&it| !reached.contains_key(it)));
        assert!(missed.is_empty(), "no kernel reached {missed:?}");
    }
}

/// What the usual seeds must reach. A group of 1 has its lanes in an inner loop, and one of 132 is a
/// tile of four rows.
const WANTED: [&str; 11] = [
    "Done",
    "Replay",
    "Fault",
    "Gather",
    "Scatter",
    "Atomic",
    "Update",
    "Division",
    "group of 1",
    "group of 32",
    "group of 132",
];
/// The same, for what shows in a listing.
const LISTED: [&str; 8] = [
    "= rows ",
    " as listed ",
    " scattered if ",
    " every -",
    " every 3",
    "prefixsum",
    "mulhalves",
    "mulhighu",
];
