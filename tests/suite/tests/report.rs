//! The program with no arguments.

#![cfg(target_os = "linux")]

use omp_test_tools as tools;
use std::process::Command;

fn suite() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_omp-suite"));
    tools::no_drivers(&mut command);
    command
}

#[test]
fn with_no_gpu_it_says_so_and_tests_the_host() {
    let output = suite().output().unwrap();
    let parts = ["no real GPU", " 0 failed", "18 rows on host", "All passed on host."];
    tools::assert_mentions(tools::printed(&output), &parts);
    assert!(output.status.success());
}

#[test]
fn a_failing_gpu_fails_the_report() {
    let printed = tools::fails(tools::inject(tools::cuda_stand_in(&mut suite()), "out-of-memory"));
    let parts = ["real device: cuda:0", "FAILED: the cases on cuda:0", "FAILED: the benchmarks on"];
    tools::assert_mentions(&printed, &parts);
    assert!(!printed.contains("no real GPU"), "{printed}");
}

#[test]
fn a_mistyped_name_or_option_is_a_failure() {
    tools::assert_mentions(tools::fails(suite().arg("no_such_case")), &["0 passed"]);
    tools::assert_mentions(tools::fails(suite().arg("--share=0/2")), &["omp-suite bench"]);
}
