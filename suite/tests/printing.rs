//! What the suite's printing cases print.

#![cfg(target_os = "linux")]

use omp_test_tools as tools;
use std::process::Command;

#[test]
fn a_device_prints_what_the_serial_loop_would() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_omp-suite"));
    command.arg("language::printing").env("OMP_DEFAULT_DEVICE", "cuda");
    let output = tools::cuda_stand_in(&mut command).output().unwrap();
    let printed = tools::printed(&output);
    assert!(output.status.success(), "{printed}");
    let lines: Vec<_> = printed.lines().filter_map(|line| line.strip_prefix("> ")).collect();
    let ordered = ["   0: 0.5 None", " 900: -1.2 Some(123)", "1800: 3.0 None"];
    assert_eq!(lines, [ordered, ["before -2", "before -1", "before 0"]].concat());
}
