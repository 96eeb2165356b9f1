//! `omp-suite bench`: times loops on the default device, and checks their results.

mod vectors;

use crate::case::catch;
use omp::Device;
use std::time::{Duration, Instant};

/// Each prints its rows with [`measure`], and panics at a wrong result.
const ALL: &[(&str, fn())] = &[
    ("empty_launch", vectors::empty_launch),
    ("vec_mult", vectors::vec_mult),
    ("veccopy", vectors::veccopy),
    ("dot", vectors::dot),
];

/// How long a row is repeated for.
const BUDGET: Duration = Duration::from_millis(200);
/// Shorter runs are timed several at once, so that the clock's own cost doesn't show.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(100);

/// Whether there was a benchmark, and all gave the right results.
pub fn run(parts: &[&str]) -> bool {
    let device = omp::default_device();
    let build = if cfg!(debug_assertions) { ", in a build that is not optimized" } else { "" };
    println!("Median times on {device}{build}");
    let passes = |&(name, benchmark): &(&str, fn())| {
        catch(benchmark).inspect_err(|why| println!("FAILED {name}: {why}")).is_ok()
    };
    let passed: Vec<_> =
        ALL.iter().filter(|(name, _)| crate::is_chosen(name, parts)).map(passes).collect();
    !passed.is_empty() && !passed.contains(&false)
}

/// Prints the median time of `work`, which reads and writes `bytes` of arrays.
fn measure(label: &str, bytes: usize, mut work: impl FnMut()) {
    let on_host = Device::host().stats().launches;
    let mut time = |runs: u32| {
        let start = Instant::now();
        (0..runs).for_each(|_| work());
        start.elapsed()
    };
    // The first run compiles the kernel.
    time(1);
    let runs = (SHORTEST_SAMPLE.as_nanos() / time(1).as_nanos().max(1)) as u32 + 1;
    let (mut samples, start) = (Vec::new(), Instant::now());
    while samples.len() < 3 || start.elapsed() < BUDGET {
        samples.push(time(runs).as_secs_f64() / f64::from(runs));
    }
    let stayed = omp::default_device().is_host() || Device::host().stats().launches == on_host;
    assert!(stayed, "{label} fell back to the host");

    samples.sort_by(f64::total_cmp);
    let seconds = samples[samples.len() / 2];
    let speed = (bytes > 0).then(|| format!("{:9.1} GB/s", bytes as f64 / seconds / 1e9));
    println!("{label:40}{:12.2} µs{}", seconds * 1e6, speed.unwrap_or_default());
}
