//! Each check can fail.

#![cfg(target_os = "linux")]

use omp_test_tools::*;
use std::process::Command;
use std::{fs, panic};

/// What the calling test prints when the harness captures its output, as `cargo test` does.
fn printed_with_capture(ci: &str) -> String {
    let model = rerun("child");
    let mut child = with_environment_of(&model, model.get_program());
    child.args(model.get_args().filter(|&argument| argument != "--nocapture"));
    let output = child.env("CI", ci).env_remove("RUST_TEST_NOCAPTURE").output().unwrap();
    assert!(output.status.success(), "{}", printed(&output));
    printed(&output)
}

#[test]
fn a_missing_tool_is_a_skip_that_shows_or_under_ci_a_failure() {
    if in_child().is_some() {
        return assert_eq!(require("no-such-tool"), None);
    }
    assert_mentions(printed_with_capture(""), &["skipped: a_missing_tool", "needs no-such-tool"]);
    assert_mentions(fails(rerun("").env("CI", "true")), &["must have no-such-tool"]);
}

#[test]
fn a_missing_gpu_is_a_skip_that_shows_even_from_a_child_and_under_ci() {
    match in_child().as_deref() {
        None => assert_mentions(printed_with_capture("true"), &["skipped: ", "needs a GPU: none"]),
        Some("child") => _ = passes(&mut rerun("grandchild")),
        Some(_) => announce_skip("a GPU", "none"),
    }
}

#[test]
fn a_device_is_found_by_its_back_end() {
    let devices = ["cuda:0 (vulkan)", "vulkan:0 (first)", "vulkan:1 (second)"];
    assert_eq!(require_device("vulkan", &devices), Some("vulkan:0 (first)"));
}

#[test]
fn a_child_that_runs_no_test_does_not_pass() {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "no_such_test"]);
    assert!(panic::catch_unwind(panic::AssertUnwindSafe(|| passes(&mut child))).is_err());
}

#[test]
fn no_driver_is_found_but_a_stand_in() {
    if let Some(expected) = in_child() {
        let drivers = ["libcuda.so.1", "libvulkan.so.1", "libamdhip64.so.5", "libamd_comgr.so.2"];
        // SAFETY: a driver's initializers may run in any process.
        let loads = |name: &&str| unsafe { libloading::Library::new(*name) }.is_ok();
        return assert_eq!(drivers.into_iter().filter(loads).collect::<String>(), expected);
    }
    passes(no_drivers(&mut rerun("")));
    passes(cuda_stand_in(no_drivers(&mut rerun("libcuda.so.1"))));
}

#[test]
fn the_checkers_refuse_a_broken_image() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path();
    fs::write(path, ".version 6.0\n.target sm_50\n.entry broken() { frobnicate; }\n").unwrap();
    assert!(panic::catch_unwind(|| exported_symbols(path)).is_err());
    if require("ptxas").is_some() {
        assert!(panic::catch_unwind(|| assemble_ptx(path, "sm_75")).is_err());
    }
    if require("spirv-val").is_some() {
        assert!(panic::catch_unwind(|| validate_spirv(path)).is_err());
    }
}
