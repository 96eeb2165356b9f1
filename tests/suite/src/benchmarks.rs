//! `omp-suite bench`: the benchmark's device rows, on the default device.

use crate::case::catch;
use omp_benchmark::device::{self, Sizes};
use omp_benchmark::{Effort, Selection};
use std::time::Duration;

/// Short enough for all rows on a few devices within the report's time.
const BRIEF: Effort = Effort { row: Duration::from_millis(200), ..Effort::FULL };

/// Whether there was a row, and all gave the right results.
pub fn run(parts: &[&str]) -> bool {
    let depth = if cfg!(debug_assertions) {
        println!("This build is not optimized, so it runs only the small sizes, once.");
        (Sizes::Least, Effort::CHECK)
    } else {
        (Sizes::All, BRIEF)
    };
    println!("Median times in microseconds, and the hand-written kernel's time over ours");
    let selection = Selection(parts.iter().map(ToString::to_string).collect());
    let run = || device::run(omp::default_device(), &selection, depth, |row| println!("{row}"));
    match catch(run) {
        Ok(Ok(report)) => {
            println!("{} rows on {}", report.rows.len(), report.title);
            return !report.rows.is_empty();
        }
        Ok(Err(why)) => println!("FAILED: {why}"),
        Err(why) => println!("FAILED: {why}"),
    }
    false
}
