//! Every kernel of the suite, built for real chips and checked by the vendors' tools.

#![cfg(target_os = "linux")]

mod common;

use omp_test_tools as tools;
use std::path::Path;
use std::process::Command;
use std::{fs, thread};

const NVIDIA: [&str; 4] = ["sm_60", "sm_75", "sm_90", "sm_120"];
const AMD: [&str; 9] = [
    "gfx700",
    "gfx701",
    "gfx900",
    "gfx906",
    "gfx90a",
    "gfx942:xnack+",
    "gfx1011",
    "gfx1100",
    "gfx1201",
];

/// How many kernels one run of `ptxas` takes.
const BATCH: usize = 64;

#[test]
fn every_kernel_is_built_for_a_third_of_the_chips() {
    build_in_shares(3);
}

#[test]
#[ignore = "slow"]
fn slow_every_kernel_is_built_for_every_chip() {
    build_in_shares(1);
}

/// Builds each share of the suite for every `step`th chip, starting from another one each time.
fn build_in_shares(step: usize) {
    let has_clang = tools::require("clang-22").and(tools::require("ld.lld-22")).is_some();
    let shares = thread::available_parallelism().map_or(1, |cores| cores.get().min(16)) * step;
    let check = |share: usize| {
        let some_of = |all: &[&'static str]| -> Vec<_> {
            all.iter().copied().skip(share % step).step_by(step).collect()
        };
        let (nvidia, amd) = (some_of(&NVIDIA), some_of(if has_clang { &AMD } else { &[] }));
        let (folder, chips) = (tempfile::tempdir().unwrap(), [&nvidia[..], &amd].concat());
        let kernels = keep(folder.path(), &format!("--share={share}/{shares}"), &chips);
        check_spirv(folder.path(), &kernels);
        amd.iter().for_each(|arch| check_code_objects(folder.path(), &kernels, arch));
        for arch in nvidia {
            kernels.chunks(BATCH).try_for_each(|batch| check_ptx(folder.path(), batch, arch));
        }
        kernels.len()
    };
    let checked: usize = thread::scope(|scope| {
        let threads: Vec<_> = (1..=shares).map(|share| scope.spawn(move || check(share))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    println!("{checked} kernels");
    assert!(checked > 100);
}

/// Runs a share of the suite on the host, and gives the names of the kernels that it launched.
fn keep(folder: &Path, share: &str, chips: &[&str]) -> Vec<String> {
    let mut suite = Command::new(env!("CARGO_BIN_EXE_omp-suite"));
    suite.args(["run", share]).env("OMP_DEFAULT_DEVICE", "host").env("OMP_KEEP", folder);
    suite.env("OMP_OFFLOAD_ARCH", [chips, &["spirv"]].concat().join(","));
    let output = suite.output().unwrap();
    let printed = tools::printed(&output);
    assert!(output.status.success(), "{printed}");
    for warning in printed.lines().filter(|line| line.contains("OMP_KEEP has no")) {
        assert!(common::is_meant_to_be_refused(warning), "{warning}");
    }

    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name());
    let kernels = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".ir")?.to_owned()));
    let mut kernels: Vec<_> = kernels.filter(|name| !name.contains('.')).collect();
    kernels.sort();
    assert!(kernels.iter().all(|name| name.starts_with("__omp_offloading_omp_suite")));
    kernels
}

fn check_spirv(folder: &Path, kernels: &[String]) -> Option<()> {
    kernels.iter().try_for_each(|kernel| {
        let path = folder.join(format!("{kernel}.spirv.spv"));
        assert_eq!(tools::exported_symbols(&path), [&**kernel]);
        tools::validate_spirv(&path)
    })
}

fn check_code_objects(folder: &Path, kernels: &[String], arch: &str) {
    for kernel in kernels {
        let path = folder.join(format!("{kernel}.{arch}.co"));
        assert_eq!(tools::exported_symbols(&path), [&**kernel]);
        let (bytes, target) = (fs::read(&path).unwrap(), format!("amdgcn-amd-amdhsa--{arch}"));
        assert!(String::from_utf8_lossy(&bytes).contains(&target), "{kernel} is not for {arch}");
    }
}

/// Assembles the kernels as one module, since `ptxas` is slow to start.
fn check_ptx(folder: &Path, kernels: &[String], arch: &str) -> Option<()> {
    let (mut module, mut shared_header) = (String::new(), None);
    for kernel in kernels {
        let text = fs::read_to_string(folder.join(format!("{kernel}.{arch}.ptx"))).unwrap();
        let (header, code) = text.split_once("\n\n").expect("a blank line ends the header");
        assert_eq!(shared_header.get_or_insert_with(|| header.to_owned()), header);
        module += code;
    }
    let path = folder.join("batch.ptx");
    fs::write(&path, [shared_header?, module].join("\n")).unwrap();
    let mut symbols = tools::assemble_ptx(&path, arch)?.symbols;
    symbols.sort();
    assert_eq!(symbols, kernels);
    Some(())
}
