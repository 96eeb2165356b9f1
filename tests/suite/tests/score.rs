//! The table of validation tests, their cases and the porting guide agree.

#![cfg(target_os = "linux")]

use omp_test_tools as tools;
use std::process::Command;

#[test]
fn the_guide_has_the_score_that_is_printed() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_omp-suite"));
    let output = tools::no_drivers(command.arg("score")).output().unwrap();
    let printed = tools::printed(&output);
    assert!(output.status.success(), "{printed}");
    let table: Vec<_> = printed.lines().filter(|line| line.starts_with('|')).collect();
    assert!(table[2].ends_with("| 148 |") && table[6].ends_with("| 376 |"), "{printed}");
    assert!(include_str!("../../../docs/openmp.md").contains(&table.join("\n")), "{printed}");
}
