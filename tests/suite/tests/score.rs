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
    assert!(table[0].starts_with("| Version | Passed | Distinct cases | Failed |"), "{printed}");
    assert_eq!(table[6], "| All | 158 | 121 | 0 | 190 | 28 | 376 |", "{printed}");
    let guide = include_str!("../../../docs/openmp.md");
    assert!(guide.contains(&table.join("\n")), "{printed}");
    assert!(guide.contains("**158 of the 376 rows pass, through 121 distinct cases.**"));
}
