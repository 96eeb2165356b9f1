//! `omp-suite score`: how the table's rows fare on each device.

use super::table::{self, Row, Status};
use omp::Device;
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Outcome {
    /// With the module and the name of the case, which other rows may share.
    Passed(&'static str, &'static str),
    Failed,
    NotSupported,
    NoMeaning,
}

/// Whether every test passed on every device.
pub fn print() -> bool {
    let rows = table::rows().inspect_err(|why| println!("FAILED table.tsv: {why}"));
    let Ok(rows) = rows else { return false };
    println!("Our own tests of the behaviours that the OpenMP Validation & Verification suite");
    println!("checks. This is not a pass rate on that suite, which is in C, C++ and Fortran.");
    println!("A row stands for one of its tests. Rows that check the same behaviour share a case.");
    let mut passed = true;
    for &device in omp::devices().iter().chain([&Device::host()]) {
        println!("\n{device}");
        let outcomes = outcomes(&rows, device);
        println!(
            "| Version | Passed | Distinct cases | Failed | Not supported | No meaning | Rows |"
        );
        println!("|---|---|---|---|---|---|---|");
        outcomes.chunk_by(|a, b| a.0 == b.0).for_each(|same| print_line(same[0].0, same));
        print_line("All", &outcomes);
        passed &= outcomes.iter().all(|&(_, outcome)| outcome != Outcome::Failed);
    }
    passed
}

/// Each row's version and outcome. A case that rows share runs once.
fn outcomes(rows: &[Row], device: Device) -> Vec<(&'static str, Outcome)> {
    let mut known = HashMap::new();
    let mut outcome = |status| match status {
        Status::Tested(case) if !case.is_supported(device) => Outcome::NotSupported,
        Status::Tested(case) => *known.entry(case.to_string()).or_insert_with(|| {
            let result = case.check(device).inspect_err(|why| println!("FAILED {case}: {why}"));
            result.map_or(Outcome::Failed, |()| Outcome::Passed(case.module, case.name))
        }),
        Status::NotSupported => Outcome::NotSupported,
        Status::NoMeaning => Outcome::NoMeaning,
    };
    rows.iter().map(|row| (row.version, outcome(row.status))).collect()
}

fn print_line(title: &str, outcomes: &[(&str, Outcome)]) {
    let all = || outcomes.iter().map(|&(_, outcome)| outcome);
    let passed = || all().filter(|outcome| matches!(outcome, Outcome::Passed(..)));
    let (passed, cases) = (passed().count(), passed().collect::<HashSet<_>>().len());
    let [failed, unsupported, no_meaning] =
        [Outcome::Failed, Outcome::NotSupported, Outcome::NoMeaning]
            .map(|wanted| all().filter(|&outcome| outcome == wanted).count());
    let rows = outcomes.len();
    println!("| {title} | {passed} | {cases} | {failed} | {unsupported} | {no_meaning} | {rows} |");
}
