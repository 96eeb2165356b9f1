//! Every device row gives the right results, ours and the hand-written alike. No time is asserted.

#![cfg(target_os = "linux")]

use omp_benchmark::device::{self, Sizes};
use omp_benchmark::{Effort, OURS, Selection};
use omp_test_tools as tools;
use std::process::Command;

/// Two groups or more, so that they must cooperate.
const LARGER: [&str; 4] = ["dot f64, 64 Ki", "scan, 64 Ki", "histogram, 256 Ki", "upload, 1 MiB"];

fn check(peer: &str) {
    let larger = Selection(LARGER.map(String::from).into());
    for (selection, sizes, count) in
        [(Selection::default(), Sizes::Least, 20), (larger, Sizes::All, 4)]
    {
        let report = device::run(omp::default_device(), &selection, (sizes, Effort::CHECK), |_| ());
        let report = report.unwrap();
        assert_eq!(report.rows.len(), count);
        for row in &report.rows {
            assert!(row.seconds_of(OURS).and(row.seconds_of(peer)).is_some(), "{}", report.title);
            assert_eq!(row.is_transfer, ["upload", "download"].contains(&&*row.kernel));
        }
    }
}

#[test]
fn the_shaders_agree_with_our_loops() {
    if tools::in_child().is_some() {
        return check("GLSL");
    }
    let found = tools::require_device("vulkan", omp::devices());
    if found.and(tools::require("glslangValidator")).is_some() {
        let mut command = tools::rerun("");
        tools::passes(tools::vulkan_validation(&mut command).env("OMP_DEFAULT_DEVICE", "vulkan"));
    }
}

#[test]
fn the_cuda_kernels_agree_with_our_loops() {
    if tools::in_child().is_some() {
        return check("CUDA");
    }
    if tools::require("clang-22").is_some() {
        tools::passes(
            tools::cuda_stand_in(&mut tools::rerun("")).env("OMP_DEFAULT_DEVICE", "cuda"),
        );
    }
}

#[test]
fn asking_for_device_rows_without_a_device_says_so() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_omp-benchmark"));
    let printed = tools::fails(tools::no_drivers(command.arg("--device")));
    assert!(printed.contains("there is no device") && !printed.contains("title"), "{printed}");
}
