//! The device suite: `omp-suite [PART OF A NAME]..` runs the matching cases on the default device.

#![forbid(unsafe_code)]

mod case;
mod clauses;
mod data;
mod declared;
mod language;
mod loops;

use case::Case;
use std::process::ExitCode;

fn main() -> ExitCode {
    let filters: Vec<_> = std::env::args().skip(1).collect();
    let is_chosen = |case: &&Case| {
        filters.is_empty() || filters.iter().any(|part| case.to_string().contains(part))
    };
    let (device, cases): (_, Vec<_>) =
        (omp::default_device(), Case::all().into_iter().filter(is_chosen).collect());
    let fails = |case: &&&Case| {
        case.check(device).inspect_err(|why| println!("FAILED {case}: {why}")).is_err()
    };
    let failed = cases.iter().filter(fails).count();
    println!("{device}: {} passed, {failed} failed", cases.len() - failed);
    if failed == 0 && !cases.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
