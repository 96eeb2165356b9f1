//! The device suite and the benchmarks, as one program that needs no cargo.

#![deny(unsafe_code)]

mod benchmarks;
mod case;
mod clauses;
mod constructs;
mod data;
mod declared;
mod faithful;
mod language;
mod loops;
mod programs;
mod regressions;
mod report;
mod run;
mod validation;

use std::process::ExitCode;

const USAGE: &str = "\
omp-suite                  Tests and times every real device, within five minutes.
omp-suite [run] [PART]..   Runs the cases with a PART in their names on the default device.
    --verbose              Names each case before it runs.
    --share=K/N            Runs only the Kth of every N cases.
omp-suite bench [PART]..   Runs the benchmarks with a PART in their names on the default device.
omp-suite score            Scores our tests of the OpenMP validation suite's behaviours on each device.
omp-suite devices          Lists the offload devices.

OMP_DEFAULT_DEVICE chooses the default device, as in OMP_DEFAULT_DEVICE=cuda:1.";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let passed = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => Some(report::print()),
        ["--help" | "-h"] => {
            println!("{USAGE}");
            Some(true)
        }
        ["devices"] => {
            report::list_devices();
            Some(true)
        }
        ["score"] => Some(validation::score::print()),
        ["bench", ref parts @ ..] => Some(benchmarks::run(parts)),
        ["run", ref options @ ..] | ref options => {
            run::Options::parse(options).map(|options| options.run())
        }
    };
    match passed {
        Some(true) => ExitCode::SUCCESS,
        Some(false) => ExitCode::FAILURE,
        None => {
            eprintln!("{USAGE}");
            ExitCode::from(2)
        }
    }
}
