//! Runs the benchmark, and writes its tables and charts.

use omp_benchmark::device::{self, Sizes};
use omp_benchmark::{Effort, Error, Selection, host};
use std::path::PathBuf;
use std::process::ExitCode;

const USAGE: &str = "usage: omp-benchmark [--out FOLDER] [--host | --device | --one-thread] [WORD]...
Runs the rows whose title contains one of the words, or all. The folder is target/benchmark unless given.
With --one-thread, each loop runs on one host thread against its own text without directives.
The device is the default one, or else the first that there is.";

#[derive(PartialEq)]
enum Part {
    Host,
    Device,
    OneThread,
}

fn main() -> ExitCode {
    run().map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<(), Error> {
    let (folder, only, selection) = arguments().ok_or(Error::Usage(USAGE.into()))?;
    let mut reports = Vec::new();
    if only == Some(Part::OneThread) {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var("OMP_NUM_THREADS", "1") };
        reports.push(("one_thread", host::run_against_unmarked(&selection)?));
    }
    if matches!(only, None | Some(Part::Host)) {
        reports.push(("host", host::run(&selection)?));
    }
    if matches!(only, None | Some(Part::Device)) {
        let mut devices = [omp::default_device()].into_iter().chain(omp::devices().iter().copied());
        if let Some(device) = devices.find(|device| !device.is_host()) {
            let (depth, show) = ((Sizes::All, Effort::FULL), |row: &_| eprintln!("{row}"));
            reports.push(("device", device::run(device, &selection, depth, show)?));
        } else if only == Some(Part::Device) {
            return Err(Error::NoDevice);
        } else {
            eprintln!("There is no device, so there are no device rows.");
        }
    }
    if reports.iter().all(|(_, report)| report.rows.is_empty()) {
        return Err(Error::Usage(format!("no row's title contains any of {:?}", selection.0)));
    }
    for (name, report) in reports.iter().filter(|(_, report)| !report.rows.is_empty()) {
        println!("{report}");
        report.write(&folder, name)?;
    }
    Ok(())
}

fn arguments() -> Option<(PathBuf, Option<Part>, Selection)> {
    let (mut folder, mut only, mut words) = (PathBuf::from("target/benchmark"), None, Vec::new());
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.to_str()? {
            "--out" => folder = arguments.next()?.into(),
            "--host" => only = Some(Part::Host),
            "--device" => only = Some(Part::Device),
            "--one-thread" => only = Some(Part::OneThread),
            option if option.starts_with('-') => return None,
            word => words.push(word.to_owned()),
        }
    }
    Some((folder, only, Selection(words)))
}
