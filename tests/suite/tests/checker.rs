//! The suite's correct programs pass under `OMP_CHECK`, and get no report.

#![cfg(target_os = "linux")]

use omp_test_tools as tools;
use std::fs;
use std::process::Command;

/// The folders of the suite whose programs map their data correctly. Others test mistakes too.
const CORRECT: [&str; 5] = ["clauses", "constructs", "declared", "language", "loops"];
/// More such modules, from one of the other folders.
const ALSO_CORRECT: [&str; 2] = ["faithful::host_loops::", "faithful::present_loops::"];

const WAITS: &str =
    "it expects a `nowait` loop to panic later, but the checker waits for each loop";
const ONE_TEAM: &str = "it expects several teams, but the checking device runs a loop as one";
const NO_FALLBACK: &str = "it expects a fallback, but the checking device can run any loop";

/// The cases that can't pass on the checking device, in the suite's order, and why.
const CANNOT_PASS: [(&str, &str); 6] = [
    ("constructs::nowait::a_fault_surfaces_once_at_the_next_wait", WAITS),
    ("constructs::shapes::a_team_is_one_thread_until_an_inner_loop", ONE_TEAM),
    ("constructs::shapes::the_queries_stay_within_the_limits", ONE_TEAM),
    ("declared::arrays::a_fallback_to_the_host_sees_and_updates_present_arrays", NO_FALLBACK),
    ("declared::names::a_local_function_shadows_a_glob_import", NO_FALLBACK),
    ("declared::traits::an_unmarked_impl_is_never_run_as_the_provided_method", NO_FALLBACK),
];

/// A filter for each module in `folder`. The suite matches any part of a name, so `loops::` alone
/// would also choose `validation::loops`.
fn modules_of(folder: &str) -> impl Iterator<Item = String> {
    let files = fs::read_dir(format!("{}/src/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    files.map(move |file| {
        format!("{folder}::{}::", file.unwrap().path().file_stem().unwrap().display())
    })
}

#[test]
fn correct_programs_pass_and_get_no_report() {
    let mut suite = Command::new(env!("CARGO_BIN_EXE_omp-suite"));
    tools::no_drivers(tools::forget_settings(&mut suite)).env("OMP_CHECK", "1");
    suite.arg("run").args(CORRECT.into_iter().flat_map(modules_of)).args(ALSO_CORRECT);
    let output = suite.env("OMP_NUM_THREADS", "3").output().unwrap();
    let printed = tools::printed(&output);
    assert!(!printed.contains("omp: check:") && !printed.contains("can't be checked"), "{printed}");

    let failures =
        printed.lines().filter_map(|line| line.strip_prefix("FAILED ")?.split_once(": "));
    let failed: Vec<_> = failures.map(|(case, _)| case).collect();
    assert_eq!(failed, CANNOT_PASS.map(|(case, _)| case), "only {CANNOT_PASS:#?}:\n{printed}");
    // The suite exits with 1 when cases have failed. Any other status means that it crashed.
    assert_eq!(output.status.code(), Some(1), "{printed}");

    let summary = printed.lines().find_map(|line| line.strip_prefix("host (checking device): "));
    let (passed, rest) = summary.and_then(|it| it.split_once(" passed, ")).expect(&printed);
    assert_eq!(rest, format!("{} failed", CANNOT_PASS.len()));
    assert!(
        passed.parse::<u32>().unwrap() > 200 && !printed.contains("NOT SUPPORTED"),
        "{printed}"
    );
}
