//! Running a grid on one host thread.
//!
//! A team's last thread runs first, and each wave runs as far ahead as it can, so that a missing
//! barrier shows.

use super::machine::{Machine, Stop};
use crate::pose::POSE;
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};
use std::sync::Mutex;

/// More than a GPU gives a thread for its private arrays.
const STACK_BYTES: usize = 512 << 10;

type Thread = Coroutine<u32, Stop, (), DefaultStack>;

pub struct Grid<'a> {
    pub machine: &'a Machine<'a>,
    pub teams: u32,
    pub threads: u32,
}

impl Grid<'_> {
    /// For a kernel whose threads never wait for each other.
    pub fn run_apart(&self, start_team: impl Fn(u32), run_thread: impl Fn()) {
        for team in 0..self.teams {
            start_team(team);
            for thread in (0..self.threads).rev() {
                self.machine.thread.set(thread);
                run_thread();
            }
        }
    }

    /// Gives each thread number a coroutine, which serves all teams.
    pub fn run_together(&self, start_team: impl Fn(u32), run_thread: &impl Fn()) {
        // Mapping stacks would take longer than most launches.
        static SPARE: Mutex<Vec<DefaultStack>> = Mutex::new(Vec::new());
        let mut spare = SPARE.lock().expect("a panic in a C function ends the process");
        let new_thread = |_| {
            let stack = spare.pop().map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
            let body = |yielder: &_, _| {
                (0..self.teams).for_each(|_| self.machine.run_stoppable(yielder, run_thread));
            };
            // SAFETY: the coroutine runs to its end below, while all that it borrows is alive.
            unsafe { Thread::with_stack_unchecked(stack.expect("there is room for a stack"), body) }
        };
        let mut threads: Vec<_> = (0..self.threads).map(new_thread).collect();
        for team in 0..self.teams {
            start_team(team);
            while self.run_team(&mut threads) != Stop::End {}
        }
        spare.extend(threads.into_iter().map(|mut thread| {
            thread.resume(0);
            thread.into_stack()
        }));
    }

    /// Runs all waves to their next barrier, or to the end.
    fn run_team(&self, threads: &mut [Thread]) -> Stop {
        let size = POSE.wave_size();
        let waves = threads.chunks_mut(size).enumerate().rev();
        self.agreed(waves.map(|(wave, lanes)| self.run_wave(wave * size, lanes)))
    }

    fn run_wave(&self, first: usize, lanes: &mut [Thread]) -> Stop {
        let (mut operands, mut replies) = ([(0, 0); 64], [0; 64]);
        loop {
            let stop = self.agreed(lanes.iter_mut().enumerate().rev().map(|(lane, thread)| {
                self.machine.thread.set((first + lane) as u32);
                let CoroutineResult::Yield(stop) = thread.resume(replies[lane]) else {
                    unreachable!("a thread stops at the end of each team");
                };
                operands[lane] = self.machine.permute_operands.get();
                stop
            }));
            let Stop::Permute { .. } = stop else { return stop };
            let operands = &operands[..lanes.len()];
            for (reply, &(address, _)) in replies.iter_mut().zip(operands) {
                // Each lane names its source by a byte address.
                match operands.get(address as usize / 4) {
                    Some(&(_, value)) if address % 4 == 0 => *reply = value,
                    _ => self.machine.fault(format_args!("no lane has the address {address}")),
                }
            }
        }
    }

    /// The place at which all have stopped.
    fn agreed(&self, stops: impl Iterator<Item = Stop>) -> Stop {
        let same = |others, own| {
            if own != others {
                self.machine.fault(format_args!("it is at {own:?}, but others are at {others:?}"));
            }
            own
        };
        stops.reduce(same).expect("a team has threads")
    }
}
