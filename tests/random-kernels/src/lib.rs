//! Compares random kernels with their serial loops. `README.md` says how to run them.

#![forbid(unsafe_code)]

mod containers;
mod host_only;
mod inputs;
mod operators;
mod outcome;
mod row;
mod subscripts;

pub use containers::*;
use fastrand::Rng;
pub use host_only::*;
use omp::Device;
use omp_backend::thresholds::{self, Crossing};
pub use operators::*;
use outcome::{Arguments, Outcome, Panic};
pub use row::*;
use std::array;
use subscripts::Trial;
pub use subscripts::{Check, Pattern, Sizes, Subscripted, Traced, start_iteration};

/// How many values of the captured variables each kernel gets.
const ROUNDS: usize = 3;
/// How many rows each round starts with.
const ROWS: usize = 40;
/// How many rows one more run has: enough for several teams of the usual size, and for a batch.
const MANY_ROWS: usize = 1100;

/// A generated function: `rows`, `out`, `table` and `fixed`.
pub type Function = fn(&[Row], &mut [Row], &[Row], &mut Row) -> String;

/// A generated kernel.
pub struct Kernel {
    /// What it and its inputs are made from.
    pub seed: u64,
    /// The file that has its source.
    pub path: &'static str,
    /// Whether it is for a device, and not only for host threads.
    pub offloads: bool,
    /// Its functions.
    pub code: Code,
}

/// The two sorts of kernel.
#[derive(Clone, Copy)]
pub enum Code {
    /// Each iteration computes a row.
    Rows(Pair<Function>),
    /// Iterations write cells at computed subscripts, which conflict for some inputs.
    Subscripts(Pair<Subscripted>, Check),
}

/// Two builds of one source.
#[derive(Clone, Copy)]
pub struct Pair<F> {
    /// With its directives.
    pub marked: F,
    /// Without them.
    pub serial: F,
}

/// What has been compared.
#[derive(Debug, Default)]
pub struct Tally {
    /// The kernels that ran as the host's vector code.
    pub vectorized: usize,
    /// The kernels that agreed with their serial loops.
    pub passed: usize,
    /// Those of them that gave results for some rows.
    pub with_results: usize,
    /// Those of them that panicked for some.
    pub with_panics: usize,
    /// Those of them that are kernels of subscripts. The next four count their runs.
    pub subscripted: usize,
    /// The runs that gave the serial loop's answer, and had no conflict.
    pub without_conflicts: usize,
    /// The runs with a conflict that the launch had to find.
    pub races: usize,
    /// The runs that a device refused although their twisted pattern had no conflict.
    pub unproven: usize,
    /// The runs that panicked for a conflict, and named a real one.
    pub conflicts_named: usize,
    /// The kernels that did not agree.
    pub failed: usize,
    /// The host's runs in which a total overflowed, and a later panic was reported in its place.
    pub later_panics: usize,
    /// The runs of many rows that were refused because the driver limits a thread's loops.
    pub too_long: usize,
    /// How often each of the lowered thresholds was crossed, if it was.
    pub crossed: Vec<(Crossing, u64)>,
}

/// Runs the kernels on `device` with all thresholds lowered, and prints each difference with the
/// kernel's source.
pub fn check_all(kernels: &[Kernel], device: Device) -> Tally {
    thresholds::lower();
    let mut tally = Tally::default();
    for kernel in kernels.iter().filter(|kernel| kernel.offloads || device.is_host()) {
        // If a driver crashes, this tells on what.
        eprint!("{} ", kernel.seed);
        let vector_launches = device.stats().vector_launches;
        let outcome = match kernel.code {
            Code::Rows(functions) => kernel.check(functions, device, &mut tally),
            Code::Subscripts(functions, check) => {
                let trial = Trial { functions, check, device, tally: &mut tally };
                trial.run(kernel.seed).inspect(|()| tally.subscripted += 1)
            }
        };
        tally.passed += usize::from(outcome.is_ok());
        tally.vectorized += usize::from(device.stats().vector_launches > vector_launches);
        if let Err(difference) = outcome {
            let source = kernel.source();
            println!("\nFAILED seed {} on {}: {difference}", kernel.seed, device.backend());
            source.lines().zip(1..).for_each(|(line, number)| println!("{number:3} {line}"));
            tally.failed += 1;
        }
    }
    Tally { crossed: thresholds::crossings(), ..tally }
}

fn is_too_long(outcome: &Outcome) -> bool {
    let says_so = |panic: &Panic| panic.message.contains("its driver ends a thread's loops");
    outcome.as_ref().is_err_and(|panics| panics.iter().any(says_so))
}

impl Kernel {
    /// A panic hides the results, so the rows that don't panic are run on their own.
    fn check(
        &self,
        functions: Pair<Function>,
        device: Device,
        tally: &mut Tally,
    ) -> Result<(), String> {
        let mut rng = Rng::with_seed(self.seed);
        let (mut has_results, mut lines) = (false, Vec::new());
        for _ in 0..ROUNDS {
            let (table, fixed) = (array::from_fn(|_| inputs::row(&mut rng)), inputs::row(&mut rng));
            let with = |iterations| Arguments { iterations, table, fixed };
            let all: Vec<_> =
                (0..ROWS).map(|_| (inputs::row(&mut rng), inputs::row(&mut rng))).collect();
            let (mut sound, mut faulty) = (Vec::new(), Vec::new());
            for &iteration in &all {
                match with(vec![iteration]).pass_to(functions.serial) {
                    Ok(_) => sound.push(iteration),
                    Err(panics) if lines.contains(&panics[0].line) => {}
                    Err(panics) => {
                        lines.push(panics[0].line);
                        faulty.push(iteration);
                    }
                }
            }
            for iteration in faulty {
                self.compare(functions, device, &with(vec![iteration]), tally)?;
            }
            if sound.len() < ROWS {
                self.compare(functions, device, &with(all), tally)?;
            }
            if !sound.is_empty() {
                let many = sound.iter().copied().cycle().take(MANY_ROWS);
                let many = (!has_results).then(|| many.collect());
                [sound]
                    .into_iter()
                    .chain(many)
                    .try_for_each(|rows| self.compare(functions, device, &with(rows), tally))?;
                has_results = true;
            }
        }

        tally.with_results += usize::from(has_results);
        tally.with_panics += usize::from(!lines.is_empty());
        Ok(())
    }

    fn compare(
        &self,
        functions: Pair<Function>,
        device: Device,
        arguments: &Arguments,
        tally: &mut Tally,
    ) -> Result<(), String> {
        let launches = device.stats().launches;
        let marked = device.install(|| arguments.pass_to(functions.marked));
        let serial = arguments.pass_to(functions.serial);
        match arguments.compare(&marked, &serial) {
            Ok(()) => {}
            Err(_) if device.is_host() && marked.is_err() && self.is_total_overflow(&serial) => {
                tally.later_panics += 1;
            }
            Err(_) if arguments.iterations.len() == MANY_ROWS && is_too_long(&marked) => {
                tally.too_long += 1;
                return Ok(());
            }
            Err(how) => return Err(format!("of {} rows, {how}", arguments.iterations.len())),
        }
        let ran = device.stats().launches > launches;
        ran.then_some(()).ok_or_else(|| "it did not run on the device".into())
    }

    /// Whether it is a panic on the line of an effect's update, for an overflow.
    fn is_total_overflow(&self, outcome: &Outcome) -> bool {
        let Err(panics) = outcome else { return false };
        let line = panics[0].line.filter(|_| panics[0].message.ends_with("with overflow"));
        let source = self.source();
        let text = line.and_then(|line| source.lines().nth(line as usize - 1));
        // All of a function that a macro writes is on the line of its call.
        let has_total = ["reduction(+:", "reduction(*:"].iter().any(|it| source.contains(it));
        has_total && text.is_some_and(|it| it.trim().starts_with("e_") || it.starts_with("define!"))
    }

    fn source(&self) -> String {
        std::fs::read_to_string(self.path).unwrap_or_default()
    }
}
