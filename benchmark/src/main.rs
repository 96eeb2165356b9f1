//! Runs the benchmark, and writes its tables and charts.

use omp_benchmark::{Error, Selection, host};
use std::path::PathBuf;
use std::process::ExitCode;

const USAGE: &str = "usage: omp-benchmark [--out FOLDER] [WORD]...
Runs the rows whose title contains one of the words, or all. The folder is target/benchmark unless given.";

fn main() -> ExitCode {
    run().map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<(), Error> {
    let (folder, selection) = arguments().ok_or(Error::Usage(USAGE.into()))?;
    let reports = [("host", host::run(&selection)?)];
    if reports.iter().all(|(_, report)| report.rows.is_empty()) {
        return Err(Error::Usage(format!("no row's title contains any of {:?}", selection.0)));
    }
    for (name, report) in reports.iter().filter(|(_, report)| !report.rows.is_empty()) {
        println!("{report}");
        report.write(&folder, name)?;
    }
    Ok(())
}

fn arguments() -> Option<(PathBuf, Selection)> {
    let (mut folder, mut words) = (PathBuf::from("target/benchmark"), Vec::new());
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.to_str()? {
            "--out" => folder = arguments.next()?.into(),
            option if option.starts_with('-') => return None,
            word => words.push(word.to_owned()),
        }
    }
    Some((folder, Selection(words)))
}
