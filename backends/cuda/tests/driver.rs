//! The machine's own driver, and libraries that only have a driver's name.

#![cfg(target_os = "linux")]

use omp_backend::{Backend, Error};
use omp_cuda::Cuda;
use omp_test_tools::{announce_skip, assert_mentions, in_child, passes, rerun, search_first};
use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn each_gpu_conforms_or_the_lack_of_one_is_explained() {
    match Cuda.adapters() {
        Ok(adapters) => {
            assert!(!adapters.is_empty(), "having no GPU must be an error that says why");
            adapters.iter().for_each(|adapter| omp_conformance::check(&**adapter));
        }
        Err(Error::Unavailable(why)) => {
            announce_skip("an NVIDIA GPU", &why);
            assert!(why.contains("driver") || why.contains("GPU"), "{why}");
        }
        Err(error) => panic!("{error}"),
    }
}

/// With the library that `write` makes as the driver, there are no devices, for all of `reasons`.
fn assert_unavailable(reasons: &[&str], write: impl FnOnce(&Path)) {
    if in_child().is_some() {
        for _ in 0..2 {
            let Err(Error::Unavailable(why)) = Cuda.adapters() else { panic!("it was used") };
            assert_mentions(why, reasons);
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("libcuda.so.1");
    write(&library);
    std::os::unix::fs::symlink(library, folder.path().join("libcuda.so")).unwrap();
    passes(search_first(&mut rerun(""), folder.path()));
}

/// Builds a library whose only function is a `cuDriverGetVersion` with this body.
fn build(library: &Path, body: &str) {
    let source = library.with_file_name("driver.rs");
    let function = "#[no_mangle] pub extern \"C\" fn cuDriverGetVersion(_version: &mut i32) -> i32";
    fs::write(&source, format!("{function} {{ {body} }}")).unwrap();
    let mut rustc = Command::new("rustc");
    assert!(
        rustc
            .args(["--crate-type=cdylib", "-o"])
            .args([library, &source])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn a_file_that_is_no_library() {
    let reasons = ["can't be loaded", "libcuda.so.1: ", "repair the driver"];
    assert_unavailable(&reasons, |library| fs::write(library, "not a library").unwrap());
}

#[test]
fn a_stub() {
    assert_unavailable(&["code 34", "`stubs` folder"], |library| build(library, "34"));
}

#[test]
fn a_stub_with_a_code_that_cuda_lacks() {
    assert_unavailable(&["`stubs` folder"], |library| build(library, "-1"));
}

#[test]
fn a_driver_that_is_too_old() {
    let reasons = ["CUDA 10.2", "CUDA 11.0", "update the driver"];
    assert_unavailable(&reasons, |library| build(library, "*_version = 10_020; 0"));
}

#[test]
fn a_driver_that_lacks_functions() {
    let reasons = ["no function cuInit", "reinstall"];
    assert_unavailable(&reasons, |library| build(library, "*_version = 12_080; 0"));
}
