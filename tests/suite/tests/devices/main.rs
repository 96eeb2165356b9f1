//! Runs the whole suite on each device.

#![cfg(target_os = "linux")]

#[cfg(feature = "wgpu")]
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "wgpu")]
mod translate;
#[cfg(feature = "wgpu")]
mod wgpu;

use omp_test_tools as tools;
use std::process::Command;

fn suite(device: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_omp-suite"));
    command.arg("run").env("OMP_DEFAULT_DEVICE", device);
    command
}

/// What the suite printed, once it has passed on a device of this back end.
fn passes_on(backend: &str, command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = tools::printed(&output);
    assert!(output.status.success() && !printed.contains("NOT SUPPORTED"), "{printed}");
    assert!(printed.lines().any(|line| line.starts_with(backend) && line.ends_with(" 0 failed")));
    printed
}

#[test]
fn the_host_passes_with_no_driver() {
    passes_on("host", tools::no_drivers(&mut suite("")));
}

#[test]
fn the_hosts_avx2_code_passes() {
    passes_as_vector_code("avx2,always");
}

#[test]
fn the_hosts_avx512_code_passes() {
    passes_as_vector_code("avx512,always");
}

fn passes_as_vector_code(setting: &str) {
    if let Some(command) = tools::vector_code(&mut suite("host"), setting) {
        let printed = passes_on("host", command);
        let count = printed.lines().find(|line| line.ends_with("launches ran as vector code"));
        let count: usize = count.and_then(|it| it.split(' ').next()?.parse().ok()).unwrap();
        assert!(count > 1000, "{printed}");
    }
}

#[test]
fn vulkan_passes_under_the_validation_layer() {
    if tools::require_device("vulkan", omp::devices()).is_some() {
        let (mut command, kept) = (suite("vulkan"), tempfile::tempdir().unwrap());
        tools::vulkan_validation(&mut command).env("OMP_KEEP", kept.path());
        tools::assert_no_validation_messages(&passes_on("vulkan", &mut command));

        let files = kept.path().read_dir().unwrap().map(|file| file.unwrap().path());
        let loaded: Vec<_> = files.filter(|path| path.extension().unwrap() == "spv").collect();
        assert!(loaded.len() > 100);
        loaded.iter().try_for_each(|module| tools::validate_spirv(module));
    }
}

#[test]
fn the_cuda_stand_in_passes() {
    passes_on("cuda", tools::cuda_stand_in(&mut suite("cuda")));
}

#[test]
fn the_hip_stand_in_passes() {
    if let Some(command) = tools::hip_stand_in(&mut suite("hip")) {
        passes_on("hip", command);
    }
}
