//! Libraries that are missing, stubs or broken.

use crate::*;
use omp_backend::Error;
use omp_test_tools::{built_library, no_drivers, require_ok, search_first};
use std::fs;
use std::path::Path;

/// A machine whose only ROCm is what a test puts in it.
struct Machine {
    root: tempfile::TempDir,
}

impl Machine {
    /// A ROCm in its usual place would be reported as broken, and not as missing.
    fn new() -> Option<Self> {
        let clear = if Path::new("/opt/rocm").exists() { Err("it exists") } else { Ok(()) };
        require_ok("a machine without /opt/rocm", clear)?;
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("lib")).unwrap();
        Some(Self { root })
    }

    fn install(&self, name: &str, library: &Path) {
        fs::copy(library, self.root.path().join("lib").join(name)).unwrap();
    }

    /// The test again, with the machine's libraries in `LD_LIBRARY_PATH` and no programs.
    fn child(&self) -> Command {
        let (mut child, root) = (rerun(""), self.root.path());
        search_first(no_drivers(&mut child), &root.join("lib")).env("PATH", root);
        child
    }
}

/// A library with none of ROCm's functions.
fn another_library() -> std::path::PathBuf {
    built_library("omp_cuda_stand_in")
}

fn print_devices() {
    match Hip.adapters() {
        Ok(adapters) => println!("found {}", adapters[0].info().name),
        Err(Error::Unavailable(message)) => println!("{message}"),
        Err(error) => panic!("{error:?} is not Unavailable"),
    }
}

#[test]
fn a_bad_runtime_is_explained_or_passed_over() {
    if in_child().is_some() {
        return print_devices();
    }
    let Some(machine) = Machine::new() else { return };
    assert_prints(&mut machine.child(), &["libamdhip64 is not installed", "ROCM_PATH"]);

    machine.install("libamdhip64.so.6", &another_library());
    assert_prints(&mut machine.child(), &["can't be used", "undefined symbol: hipInit"]);

    machine
        .install("libamdhip64.so.7", Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")));
    assert_prints(&mut machine.child(), &["can't be used", "so.7: invalid ELF header"]);

    machine.install("libamdhip64.so.5", &built_library("omp_hip_stand_in"));
    machine.install("libamd_comgr.so.2", &built_library("omp_hip_stand_in"));
    assert_prints(&mut machine.child(), &["found HIP stand-in"]);

    let mut child = machine.child();
    child.env_remove("LD_LIBRARY_PATH");
    assert_prints(&mut child, &["libamdhip64 is not installed"]);
    assert_prints(child.env("ROCM_PATH", machine.root.path()), &["found HIP stand-in"]);
}

#[test]
fn the_chosen_installation_comes_before_a_newer_one() {
    if let Some(chosen) = in_child() {
        Hip.adapters().unwrap();
        let loaded = fs::read_to_string("/proc/self/maps").unwrap();
        let mut rocm = loaded.lines().filter(|line| line.contains("/libamd")).peekable();
        return assert!(
            rocm.peek().is_some() && rocm.all(|line| line.contains(&chosen)),
            "{loaded}"
        );
    }
    let (Some(usual), Some(chosen)) = (Machine::new(), Machine::new()) else { return };
    for (machine, runtime) in [(&usual, "libamdhip64.so.7"), (&chosen, "libamdhip64.so.6")] {
        machine.install(runtime, &built_library("omp_hip_stand_in"));
        machine.install("libamd_comgr.so.2", &built_library("omp_hip_stand_in"));
    }
    let root = chosen.root.path().to_str().unwrap();
    let mut child = rerun(root);
    search_first(no_drivers(&mut child), &usual.root.path().join("lib"));
    passes(child.env("ROCM_PATH", root));
}

#[test]
fn a_device_needs_comgr_or_clang() {
    if in_child().is_some() {
        return print_devices();
    }
    let Some(machine) = Machine::new() else { return };
    machine.install("libamdhip64.so.6", &built_library("omp_hip_stand_in"));
    let neither = ["for gfx90a", "libamd_comgr is not installed; clang is not installed"];
    assert_prints(&mut machine.child(), &neither);

    machine.install("libamd_comgr.so.2", &another_library());
    std::os::unix::fs::symlink("/bin/false", machine.root.path().join("clang")).unwrap();
    let both_broken = ["undefined symbol: amd_comgr_get_version", "clang failed (no code object"];
    assert_prints(&mut machine.child(), &both_broken);

    let Some(_) = require_ok("clang", omp_hip_stand_in::host_compiler()) else { return };
    let path = std::env::var_os("PATH").unwrap();
    assert_prints(machine.child().env("PATH", path), &["found HIP stand-in"]);
}
