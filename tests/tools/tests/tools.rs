//! Each check can fail.

#![cfg(target_os = "linux")]

use omp_test_tools::*;
use std::process::Command;
use std::{fs, panic};

#[test]
fn a_missing_tool_is_a_skip_that_shows_or_under_ci_a_failure() {
    if in_child().is_some() {
        return assert_eq!(require("no-such-tool"), None);
    }
    assert_mentions(passes(rerun("").env_remove("CI")), &["skipped: this test needs no-such-tool"]);
    assert_mentions(fails(rerun("").env("CI", "true")), &["must have no-such-tool"]);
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
