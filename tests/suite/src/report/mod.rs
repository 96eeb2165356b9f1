//! The report on a machine's devices. Only child processes load drivers, since one may crash or hang.

mod child;

use crate::run::RUNNING;
use child::Failure;
use std::env::{self, consts};
use std::process::Command;
use std::time::{Duration, Instant};

const TIME_LIMIT: Duration = Duration::from_secs(285);
const LISTING_LIMIT: Duration = Duration::from_secs(15);
/// How many times as long as the benchmarks the cases may take.
const CASES_WEIGHT: u32 = 4;

const REAL: &str = "real device: ";
const SOFTWARE: &str = "software device: ";

/// `omp-suite devices`.
pub fn list_devices() {
    for &device in omp::devices() {
        println!("{}{device}", if device.is_software() { SOFTWARE } else { REAL });
    }
}

/// Whether all went well.
pub fn print() -> bool {
    let start = Instant::now();
    println!("omp-suite {} on {} {}", env!("CARGO_PKG_VERSION"), consts::OS, consts::ARCH);
    let (mut listed, mut failures) = (Vec::new(), Vec::new());
    let listing = child::watch(&mut suite_on("", &["devices"]), LISTING_LIMIT, |line| {
        println!("  {line}");
        listed.push(line);
    });
    failures.extend(listing.err().map(|why| format!("the search for devices {why}")));

    let of_kind =
        |kind| listed.iter().filter_map(|line| line.strip_prefix(kind)).collect::<Vec<_>>();
    let mut devices = of_kind(REAL);
    if devices.is_empty() {
        println!("There is no real GPU, so only software devices and the host are tested.");
        println!("To see why one is missing, run: OMP_TARGET_OFFLOAD=mandatory omp-suite run");
        devices = of_kind(SOFTWARE);
        devices.push("host");
    }

    let cases =
        devices.iter().map(|device| ("cases", &["run", "--verbose"][..], device, CASES_WEIGHT));
    let benchmarks = devices.iter().map(|device| ("benchmarks", &["bench"][..], device, 1));
    let jobs: Vec<_> = cases.chain(benchmarks).collect();
    for (done, &(title, arguments, device, weight)) in jobs.iter().enumerate() {
        let weight_left: u32 = jobs[done..].iter().map(|job| job.3).sum();
        let limit = TIME_LIMIT.saturating_sub(start.elapsed()) * weight / weight_left;
        println!("\nThe {title} on {device}");
        let outcome = relay(&mut suite_on(device, arguments), limit);
        failures.extend(outcome.err().map(|why| format!("the {title} on {device} {why}")));
    }

    println!("\nAfter {} s:", start.elapsed().as_secs());
    failures.iter().for_each(|failure| println!("  FAILED: {failure}"));
    if failures.is_empty() {
        println!("  All passed on {}.", devices.join(", "));
    }
    failures.is_empty()
}

/// This program, on a device as it displays.
fn suite_on(device: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(env::current_exe().expect("the program has a path"));
    command.args(arguments).env("OMP_DEFAULT_DEVICE", device.split(' ').next().unwrap_or(device));
    command.env_remove("OMP_TARGET_OFFLOAD").env("OMP_CACHE", "off");
    command
}

/// Prints what a child prints. If it stops in the middle of a case, the error names that.
fn relay(command: &mut Command, limit: Duration) -> Result<(), String> {
    let mut current = None;
    let outcome = child::watch(command, limit, |line| match line.strip_prefix(RUNNING) {
        Some(case) => current = Some(case.to_owned()),
        None => println!("  {line}"),
    });
    outcome.map_err(|why| match (&why, current) {
        (Failure::Crashed(_) | Failure::Late(_), Some(case)) => format!("{why} in {case}"),
        _ => why.to_string(),
    })
}
