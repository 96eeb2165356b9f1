//! Libraries that are missing, stubs or broken.

use crate::*;
use omp_backend::Error;
use omp_stand_in::in_child;
use std::fs;
use std::path::{Path, PathBuf};

/// With this as `LD_AUDIT`, the loader finds no ROCm library outside the folder `VISIBLE`.
const HIDER: &str = r#"
    #include <stdint.h>
    #include <string.h>
    unsigned la_version(unsigned version) { return version; }
    char *la_objsearch(char *path, uintptr_t *cookie, unsigned flags) {
        return strstr(path, "/libamd") && !strstr(path, VISIBLE) ? 0 : path;
    }
"#;

/// A machine whose only ROCm is what a test puts in it.
struct Machine {
    root: tempfile::TempDir,
    hider: PathBuf,
}

impl Machine {
    fn new() -> Option<Self> {
        let (clang, root) = (require("clang", host_compiler())?, tempfile::tempdir().unwrap());
        fs::create_dir(root.path().join("lib")).unwrap();
        let (source, hider) = (root.path().join("hider.c"), root.path().join("hider.so"));
        fs::write(&source, HIDER).unwrap();
        let mut command = Command::new(clang);
        command.arg(format!("-DVISIBLE={:?}", root.path())).args(["-shared", "-fPIC", "-o"]);
        assert!(command.args([&hider, &source]).status().unwrap().success());
        Some(Self { root, hider })
    }

    fn install(&self, name: &str, library: &Path) {
        fs::copy(library, self.root.path().join("lib").join(name)).unwrap();
    }

    /// The test again, with the machine's libraries in `LD_LIBRARY_PATH` and no programs.
    fn child(&self) -> Command {
        let mut child = DriverFolder::new(&self.hider, &[]).command("", "");
        child.env("LD_AUDIT", &self.hider).env("LD_LIBRARY_PATH", self.root.path().join("lib"));
        child.env("PATH", self.root.path()).env_remove("ROCM_PATH").env_remove("HIP_PATH");
        child
    }
}

fn print_devices() {
    match Hip.adapters() {
        Ok(adapters) => println!("found {}", adapters[0].info().name),
        Err(Error::Unavailable(message)) => println!("{message}"),
        Err(error) => panic!("{error:?} is not Unavailable"),
    }
}

/// A ROCm in its usual place is found by its full path, and can't be hidden.
fn bare_machine() -> Option<Machine> {
    let usual = Path::new("/opt/rocm");
    let hidden = if usual.exists() { Err("it exists") } else { Ok(()) };
    require("a machine without /opt/rocm", hidden).and_then(|()| Machine::new())
}

#[test]
fn a_bad_runtime_is_explained_or_passed_over() {
    if in_child().is_some() {
        return print_devices();
    }
    let Some(machine) = bare_machine() else { return };
    assert_prints(&mut machine.child(), &["libamdhip64 is not installed", "ROCM_PATH"]);

    machine.install("libamdhip64.so.6", &machine.hider);
    assert_prints(&mut machine.child(), &["can't be used", "undefined symbol: hipInit"]);

    machine.install("libamdhip64.so.7", &machine.root.path().join("hider.c"));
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
fn a_device_needs_comgr_or_clang() {
    if in_child().is_some() {
        return print_devices();
    }
    let Some(machine) = bare_machine() else { return };
    machine.install("libamdhip64.so.6", &built_library("omp_hip_stand_in"));
    let neither = ["for gfx90a", "libamd_comgr is not installed; clang is not installed"];
    assert_prints(&mut machine.child(), &neither);

    machine.install("libamd_comgr.so.2", &machine.hider);
    std::os::unix::fs::symlink("/bin/false", machine.root.path().join("clang")).unwrap();
    let both_broken = ["undefined symbol: amd_comgr_get_version", "clang failed (no code object"];
    assert_prints(&mut machine.child(), &both_broken);

    let path = std::env::var_os("PATH").unwrap();
    assert_prints(machine.child().env("PATH", path), &["found HIP stand-in"]);
}
