//! What the constructs print, and how they fare on devices that lack something.

#![cfg(target_os = "linux")]

use omp_test_tools as tools;
use std::process::Command;

fn suite(device: &str, cases: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_omp-suite"));
    command.arg("run").args(cases).env("OMP_DEFAULT_DEVICE", device);
    command
}

fn passes(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = tools::printed(&output);
    assert!(output.status.success(), "{printed}");
    printed
}

#[test]
fn a_device_without_subgroups_passes() {
    let mut command = suite("hip", &["constructs::combine", "constructs::scans", "team_faults"]);
    if let Some(command) = tools::hip_stand_in(command.env("OMP_STAND_IN_ARCH", "gfx701")) {
        passes(command);
    }
}

#[test]
fn a_device_without_atomic_addition_of_f64_passes() {
    let mut command = suite("cuda", &["constructs::atomics::on_f"]);
    passes(tools::cuda_stand_in(command.env("OMP_STAND_IN_SM", "52")));
}

#[test]
fn a_device_prints_what_the_serial_loop_would() {
    let printed = passes(tools::cuda_stand_in(&mut suite("cuda", &["language::printing"])));
    let lines: Vec<_> = printed.lines().filter_map(|line| line.strip_prefix("> ")).collect();
    let ordered = ["   0: 0.5 None", " 900: -1.2 Some(123)", "1800: 3.0 None"];
    assert_eq!(lines, [ordered, ["before -2", "before -1", "before 0"]].concat());
}

#[test]
fn teams_scans_and_nowait_loops_print_what_the_serial_program_would() {
    let printed = passes(tools::cuda_stand_in(&mut suite("cuda", &["constructs::printing"])));
    let lines: Vec<_> = printed.lines().filter_map(|line| line.strip_prefix(">> ")).collect();
    let inner = "inner 10, inner 260, inner 510";
    let rest = "contribution 1, contribution 2, nowait 0, nowait 1, total 3";
    assert_eq!(lines.join(", "), format!("team 0, {inner}, team 1, {inner}, {rest}"));
}

#[test]
fn a_device_warns_once_of_a_race_in_an_inner_loop() {
    let printed = passes(tools::cuda_stand_in(&mut suite("cuda", &["fails_its_race_check"])));
    assert_eq!(printed.matches("may have a race").count(), 1, "{printed}");
    tools::assert_mentions(printed, &["`chain[i + distance]`", "`chain[i]`"]);
}

#[test]
fn a_device_shares_the_inner_loops_that_it_can_tell_apart() {
    for filter in ["team_parallel", "tiles_that_are_swapped", "constructs::teams::a_"] {
        let printed = passes(tools::cuda_stand_in(&mut suite("cuda", &[filter])));
        assert!(!printed.contains("may have a race"), "{printed}");
    }
}
