//! Runs a launch through compiled code, and compares what it does with the interpreter.

use crate::guarded::{Guarded, Side};
use crate::launch::Trial;
use crate::oracle::{self, Trace};
use fastrand::Rng;
use omp_host::Executable;
use omp_ir::Kernel;
use omp_vector::{Ending, Program};

/// How a launch ended, like [`Ending`].
#[derive(Debug, PartialEq)]
pub enum Outcome {
    Done,
    Replay(u32),
    Fault(u32, Vec<u64>),
}

/// A launch that the interpreter has run.
pub struct Expected<'a> {
    kernel: &'a Kernel,
    pub launch: Trial,
    /// The run up to and including the lowest team that faults.
    trace: Trace,
}

impl<'a> Expected<'a> {
    /// Cuts each buffer after the last byte that the launch touches. With `avoids_faults`, it keeps
    /// only the longest run of teams that have none.
    pub fn new(kernel: &'a Kernel, mut launch: Trial, avoids_faults: bool) -> Self {
        let run = |launch: &Trial, end| {
            oracle::run(kernel, launch.teams.start..end, &launch.arguments, &launch.buffers)
        };
        let mut trace = run(&launch, launch.teams.end);
        let starts = [launch.teams.start].into_iter().chain(trace.faults.iter().map(|it| it + 1));
        let gaps = starts.zip(trace.faults.iter().chain([&launch.teams.end]));
        let longest = gaps.map(|(start, &end)| start..end).max_by_key(|it| it.len()).unwrap();
        if longest != launch.teams && !longest.is_empty() {
            launch.teams.start = longest.start;
            launch.teams.end = if avoids_faults { longest.end } else { launch.teams.end };
            trace = run(&launch, launch.teams.end);
        }
        for buffers in [&mut launch.buffers, &mut trace.buffers] {
            buffers.iter_mut().zip(&trace.extents).skip(1).for_each(|(it, &end)| it.truncate(end));
        }
        if let Some(&lowest) = trace.faults.first() {
            trace = run(&launch, lowest + 1);
        }
        Self { kernel, launch, trace }
    }

    /// Runs `program`, whose assumptions must admit the launch, in calls of random lengths.
    pub fn check(&self, program: &Program, side: Side, rng: &mut Rng) -> Outcome {
        let (outcome, buffers) = self.run(program, side, rng);
        match (&outcome, self.trace.faults.first()) {
            (Outcome::Done, None) => {
                let whole = self.trace.buffers.iter().map(|it| 0..it.len()).enumerate().skip(1);
                self.compare(&buffers, whole);
            }
            (Outcome::Fault(team, report), Some(lowest)) => {
                assert_eq!((team, report), (lowest, &self.trace.report()));
            }
            (&Outcome::Replay(team), Some(&lowest)) => {
                let row = program.row_argument.map_or(1, |it| self.launch.arguments[it] as u32);
                let group = team..team + program.group * row;
                assert!(
                    group.contains(&lowest),
                    "team {lowest} faults, and {group:?} are replayed"
                );
                let rest =
                    oracle::run(self.kernel, team..lowest + 1, &self.launch.arguments, &buffers);
                assert_eq!((&rest.faults, rest.report()), (&vec![lowest], self.trace.report()));
                self.compare(&rest.buffers, self.trace.stores.iter().cloned());
            }
            (_, lowest) => panic!("it ended with {outcome:?}, and the lowest fault is {lowest:?}"),
        }
        outcome
    }

    fn run(&self, program: &Program, side: Side, rng: &mut Rng) -> (Outcome, Vec<Vec<u8>>) {
        let Trial { arguments, teams, buffers } = &self.launch;
        let executable = Executable::new(program).unwrap();
        let mut memory: Vec<_> = buffers.iter().map(|it| Guarded::new(it, side)).collect();
        let addresses: Vec<_> = memory.iter_mut().map(Guarded::address).collect();
        let prepare = |frame: &mut [u64]| {
            // No call may count on what an earlier one has left.
            frame[..executable.frame.words()].fill(0x7b7b_7b7b_7b7b_7b7b);
            executable.frame.prepare(frame, &addresses, arguments, teams.end);
        };
        let finish = |ending: Ending<'_>| match ending {
            Ending::Done => Outcome::Done,
            Ending::Replay(team) => Outcome::Replay(team),
            Ending::Fault(team, report) => Outcome::Fault(team, report.to_vec()),
        };
        let (mut start, mut outcome) = (teams.start, Outcome::Done);
        while start < teams.end && outcome == Outcome::Done {
            let length = [rng.u32(1..10), rng.u32(10..80), rng.u32(80..400)][rng.usize(..3)];
            let end = teams.end.min(start + length);
            // SAFETY: the CPU has the instructions, the assumptions admit this launch, and the
            // interpreter has found it defined over memory of the same sizes.
            outcome = unsafe { executable.call(start..end, prepare, finish) };
            start = end;
        }
        (outcome, memory.iter().map(Guarded::contents).collect())
    }

    fn compare(
        &self,
        buffers: &[Vec<u8>],
        places: impl Iterator<Item = (usize, std::ops::Range<usize>)>,
    ) {
        for (buffer, mut bytes) in places {
            let (found, expected) = (&buffers[buffer], &self.trace.buffers[buffer]);
            if found[bytes.clone()] != expected[bytes.clone()] {
                let at = bytes.find(|&it| found[it] != expected[it]).unwrap();
                panic!("byte {at} of b{buffer} is {:#x}, and not {:#x}", found[at], expected[at]);
            }
        }
    }
}
