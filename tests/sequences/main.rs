//! Random sequences of regions, host statements, `Mapped` and `Resident` uses and loops on several
//! devices, against the serial program.
//!
//! A seed picks among building blocks that are compiled once. `SEQUENCES=0..20000` chooses the seeds.

#![cfg(target_os = "linux")]

mod blocks;
mod loops;
mod owners;
mod script;

use omp::Device;
use omp_backend::thresholds::{self, Crossing};
use omp_test_tools as tools;
use std::ops::Range;
use std::panic;

const USUAL_SEEDS: &str = "0..300";

fn seeds_to_run() -> String {
    std::env::var("SEQUENCES").unwrap_or_else(|_| USUAL_SEEDS.into())
}

fn parse(seeds: &str) -> Range<u64> {
    let ends =
        seeds.split_once("..").and_then(|(low, high)| low.parse().ok().zip(high.parse().ok()));
    let (low, high) = ends.expect("SEQUENCES is a range, such as 0..1000");
    low..high
}

fn compare(seeds: Range<u64>, devices: &[Device]) {
    for seed in seeds.clone() {
        let script = script::generate(seed, devices);
        let marked = panic::catch_unwind(|| owners::run_marked(&script));
        assert_eq!(marked.ok(), Some(owners::run_serial(&script)), "seed {seed}: {script:?}");
    }
    for device in devices {
        println!("{device}: {:?} in {} sequences", device.stats(), seeds.clone().count());
    }
}

#[test]
fn on_several_devices() {
    if let Some(seeds) = tools::in_child() {
        let devices = [omp::devices(), &[Device::host()]].concat();
        thresholds::lower();
        compare(parse(&seeds), &devices);
        assert!(thresholds::crossings().iter().any(|&(it, _)| it == Crossing::ReadAhead));
        return assert!(devices.len() > 2 && devices.iter().all(|it| it.stats().launches > 0));
    }
    let mut child = tools::rerun(&seeds_to_run());
    let Some(child) = tools::hip_stand_in(tools::forget_settings(&mut child)) else { return };
    println!("{}", tools::passes(tools::mandatory(tools::cuda_stand_in(child))));
}

#[test]
fn under_the_checker() {
    if let Some(seeds) = tools::in_child() {
        return compare(parse(&seeds), &[omp::default_device(), Device::host()]);
    }
    let printed = tools::passes(tools::without_drivers(&seeds_to_run()).env("OMP_CHECK", "1"));
    assert!(printed.contains("checking device") && !printed.contains("stale"), "{printed}");
}
