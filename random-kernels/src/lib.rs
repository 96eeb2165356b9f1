//! Compares random kernels with their serial loops. `README.md` says how to run them.

#![forbid(unsafe_code)]

mod inputs;
mod outcome;
mod row;

use fastrand::Rng;
use omp::Device;
use outcome::Arguments;
pub use row::*;
use std::array;

/// How many values of the captured variables each kernel gets.
const ROUNDS: usize = 3;
/// How many rows each round starts with.
const ROWS: usize = 40;

/// A generated function: `rows`, `out`, `table` and `fixed`.
pub type Function = fn(&[Row], &mut [Row], &[Row], &mut Row);

/// A generated kernel.
pub struct Kernel {
    /// What it and its inputs are made from.
    pub seed: u64,
    /// The file that has its source.
    pub path: &'static str,
    /// With its directives.
    pub marked: Function,
    /// Without them.
    pub serial: Function,
}

/// What has been compared.
#[derive(Debug, Default)]
pub struct Tally {
    /// The kernels that agreed with their serial loops.
    pub passed: usize,
    /// Those of them that gave results for some rows.
    pub with_results: usize,
    /// Those of them that panicked for some.
    pub with_panics: usize,
    /// The kernels that did not agree.
    pub failed: usize,
}

/// Runs the kernels on `device`, and prints each difference with the kernel's source.
pub fn check_all(kernels: &[Kernel], device: Device) -> Tally {
    let mut tally = Tally::default();
    for kernel in kernels {
        // If a driver crashes, this tells on what.
        eprint!("{} ", kernel.seed);
        if let Err(difference) = kernel.check(device, &mut tally) {
            let source = std::fs::read_to_string(kernel.path).unwrap_or_default();
            println!("\nFAILED seed {} on {}: {difference}", kernel.seed, device.backend());
            source.lines().zip(1..).for_each(|(line, number)| println!("{number:3} {line}"));
            tally.failed += 1;
        }
    }
    tally
}

impl Kernel {
    /// A panic hides the results, so the rows that don't panic are run on their own.
    fn check(&self, device: Device, tally: &mut Tally) -> Result<(), String> {
        let mut rng = Rng::with_seed(self.seed);
        let (mut has_results, mut lines) = (false, Vec::new());
        for _ in 0..ROUNDS {
            let (table, fixed) = (array::from_fn(|_| inputs::row(&mut rng)), inputs::row(&mut rng));
            let with = |iterations| Arguments { iterations, table, fixed };
            let all: Vec<_> =
                (0..ROWS).map(|_| (inputs::row(&mut rng), inputs::row(&mut rng))).collect();
            let (mut sound, mut faulty) = (Vec::new(), Vec::new());
            for &iteration in &all {
                match with(vec![iteration]).pass_to(self.serial) {
                    Ok(_) => sound.push(iteration),
                    Err(panics) if lines.contains(&panics[0].line) => {}
                    Err(panics) => {
                        lines.push(panics[0].line);
                        faulty.push(iteration);
                    }
                }
            }
            for iteration in faulty {
                self.compare(device, &with(vec![iteration]))?;
            }
            if sound.len() < ROWS {
                self.compare(device, &with(all))?;
            }
            if !sound.is_empty() {
                self.compare(device, &with(sound))?;
                has_results = true;
            }
        }
        tally.passed += 1;
        tally.with_results += usize::from(has_results);
        tally.with_panics += usize::from(!lines.is_empty());
        Ok(())
    }

    fn compare(&self, device: Device, arguments: &Arguments) -> Result<(), String> {
        let launches = device.stats().launches;
        let marked = device.install(|| arguments.pass_to(self.marked));
        arguments.compare(&marked, &arguments.pass_to(self.serial))?;
        let ran = device.stats().launches == launches + 1;
        ran.then_some(()).ok_or_else(|| "it did not run on the device".into())
    }
}
