//! `OMP_CHECK` has nothing to say of the suite's correct programs.

#![cfg(target_os = "linux")]

use omp_test_tools as tools;
use std::process::Command;

/// The other parts of the suite test what mapping mistakes do.
const CORRECT: [&str; 5] = ["clauses::", "constructs::", "declared::", "language::", "loops::"];

#[test]
fn correct_programs_get_no_report() {
    let mut suite = Command::new(env!("CARGO_BIN_EXE_omp-suite"));
    tools::no_drivers(tools::forget_settings(&mut suite)).env("OMP_CHECK", "1");
    let printed = tools::printed(&suite.arg("run").args(CORRECT).output().unwrap());
    assert!(!printed.contains("omp: check:") && !printed.contains("can't be checked"), "{printed}");
    // A few cases need what only a kernel has, such as several teams.
    let summary = printed.lines().find_map(|line| line.strip_prefix("host (checking device): "));
    let passed = summary.and_then(|summary| summary.split(' ').next()?.parse::<u32>().ok());
    assert!(passed > Some(200), "{printed}");
}
