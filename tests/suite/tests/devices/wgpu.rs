//! The suite on wgpu: as the adapter is, and masked as lesser ones.

use super::{common, suite, tools, translate};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::process::Command;
use tempfile::TempDir;

const F64: &str = "uses `f64`";
const ATOMICS: &str = "needs 64-bit atomics";

/// What a warning says of a loop that falls back.
const FALLS_BACK: &str = "can't run on";
/// What a case fails with if its answers were right, but a loop ran on the host.
const FELL_BACK: &str = "a loop fell back to the host";

/// A run of the suite.
struct Run {
    /// Both streams, in the order in which they were written.
    printed: String,
    kept: TempDir,
}

impl Run {
    fn new(command: &mut Command) -> Option<Self> {
        tools::require_device("wgpu", omp::devices())?;
        let kept = tempfile::tempdir().unwrap();
        let path = kept.path().join("printed");
        let log = File::create(&path).unwrap();
        command.arg("--verbose").env("OMP_KEEP", kept.path());
        command.stdout(log.try_clone().unwrap()).stderr(log).status().unwrap();
        let printed = fs::read_to_string(path).unwrap();
        let last = printed.lines().last().unwrap_or_default();
        assert!(last.starts_with("wgpu") && last.ends_with(" failed"), "{printed}");
        Some(Self { printed, kept })
    }

    /// How many cases ran on the device, and how many gave right answers by falling back.
    ///
    /// # Panics
    /// If a case did neither, unless it is about device pointers, which wgpu lacks.
    fn judge(&self) -> [usize; 2] {
        let mut counts = [0; 2];
        for case in self.printed.split("running ").skip(1) {
            match case.lines().find(|line| line.starts_with("FAILED ")) {
                None if case.contains("NOT SUPPORTED") => {
                    assert!(case.starts_with("validation::pointers::"), "{case}");
                }
                None => counts[0] += 1,
                Some(line) if line.ends_with(FELL_BACK) => counts[1] += 1,
                Some(_) => panic!("{case}"),
            }
        }
        println!("{} cases ran on the device, and {} fell back", counts[0], counts[1]);
        counts
    }

    /// How many of `causes` the warnings with `subject` give. They must give no other.
    fn count_causes(&self, subject: &str, causes: &[&str]) -> usize {
        let mut counts = BTreeMap::new();
        for warning in self.printed.lines().filter(|line| line.contains(subject)) {
            if !common::is_meant_to_be_refused(warning) {
                let cause = causes.iter().find(|cause| warning.contains(**cause));
                *counts.entry(cause.unwrap_or_else(|| panic!("{warning}"))).or_insert(0) += 1;
            }
        }
        println!("{subject}: {counts:?}");
        counts.len()
    }

    fn kernels(&self, arch: &str) -> Vec<String> {
        let kernels = translate::kept(self.kept.path(), arch);
        assert!(kernels.len() > 30);
        kernels
    }
}

#[test]
fn it_passes_and_what_metal_and_dx12_can_express_is_translated() {
    let Some(run) = Run::new(suite("wgpu").env("OMP_OFFLOAD_ARCH", "wgsl-metal")) else { return };
    let [on_device, fell_back] = run.judge();
    assert!(on_device > 300 && fell_back == 0);

    assert_eq!(run.count_causes("has no wgsl-metal code", &[F64, ATOMICS]), 2);
    let for_metal = run.kernels("wgsl-metal");
    for_metal.iter().for_each(|kernel| translate::to_msl(kernel));

    // DX12 can have all that this device has, but for `f64`.
    let (doubles, for_dx12): (Vec<_>, Vec<_>) =
        run.kernels("wgsl").into_iter().partition(|kernel| kernel.contains("enable wgpu_f64;"));
    for_dx12.iter().for_each(|kernel| translate::to_hlsl(kernel, true));
    let [msl, hlsl, doubles] = [for_metal, for_dx12, doubles].map(|kernels| kernels.len());
    println!("{msl} kernels became MSL, and {hlsl} HLSL, which leaves {doubles} with `f64`");
    assert!(msl > 250 && hlsl > 250);
}

/// Runs a share of the suite under `mask`, which takes `f64` and most 64-bit atomics.
fn masked(mask: &str, share: &str) -> Option<Run> {
    let run = Run::new(suite("wgpu").arg(share).env("OMP_WGPU_MASK", mask))?;
    let [on_device, fell_back] = run.judge();
    assert!(fell_back > 0 && on_device > 2 * fell_back);
    assert!(run.count_causes(FALLS_BACK, &[F64, ATOMICS]) > 0);
    Some(run)
}

#[test]
fn under_the_rules_of_metal_each_case_passes_or_falls_back() {
    masked("metal", "--share=1/4");
}

#[test]
fn without_64_bits_each_case_passes_or_falls_back() {
    let Some(run) = masked("i64,threads=256,team-memory=16384", "--share=2/4") else { return };
    run.kernels("wgsl").iter().for_each(|kernel| translate::to_hlsl(kernel, false));
}

#[test]
fn loops_with_many_or_large_arrays_fall_back() {
    let mut command = suite("wgpu");
    command.args(["loops::iterators", "loops::reductions::every_operator_on_i32"]);
    let Some(run) = Run::new(command.env("OMP_WGPU_MASK", "buffers=3,binding=512")) else { return };
    assert!(run.judge()[1] > 1);
    assert_eq!(run.count_causes(FALLS_BACK, &["arrays and tables", "in one allocation"]), 2);
}
