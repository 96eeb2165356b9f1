//! Streams and events. Work runs when it is waited for, and no sooner.

use super::context::Context;
use super::memory::TypedAddress;
use super::{Code, Handle, Out, Outcome, reject, require};
use crate::machine::{self, FaultKind, Grid};
use omp_stand_in::{Mark, Timeline};

pub enum Work {
    Copy { to: TypedAddress, from: TypedAddress, len: usize },
    Fill { to: TypedAddress, byte: u8, len: usize },
    Launch { function: Handle, grid: Grid, parameters: Vec<u8> },
    LoseDevice,
}

impl Context {
    pub fn stream(&mut self, stream: Handle) -> &mut Timeline<Work> {
        self.streams.get_mut(&stream).unwrap_or_else(|| reject("the stream doesn't exist"))
    }

    fn event(&mut self, event: Handle) -> &mut Option<(Handle, Mark)> {
        self.events.get_mut(&event).unwrap_or_else(|| reject("the event doesn't exist"))
    }

    /// A stream that has been destroyed has done all its work.
    fn run_until(&mut self, stream: Handle, mark: Mark) -> Outcome {
        while let Some(work) = self.streams.get_mut(&stream).and_then(|s| s.take_before(mark)) {
            self.run(work).inspect_err(|&code| self.lost = Some(code))?;
        }
        Ok(())
    }

    fn run_all(&mut self, stream: Handle) -> Outcome {
        let end = self.stream(stream).end();
        self.run_until(stream, end)
    }

    fn run(&self, work: Work) -> Outcome {
        match work {
            Work::Copy { to, from, len } => self.copy(to, from, len),
            Work::Fill { to, byte, len } => self.fill(to, byte, len),
            Work::Launch { function, grid, parameters } => {
                machine::run(self.function(function), grid, parameters, &self.memory).map_err(
                    |fault| {
                        eprintln!("stand-in driver: fault in {}", fault.what);
                        match fault.kind {
                            FaultKind::IllegalAddress => Code::IllegalAddress,
                            FaultKind::MisalignedAddress => Code::MisalignedAddress,
                            FaultKind::Divergence => Code::LaunchFailed,
                        }
                    },
                )?;
            }
            Work::LoseDevice => return Err(Code::LaunchFailed),
        }
        Ok(())
    }
}

export! {
    fn cuStreamCreate(driver, stream: Out<Handle>, flags: u32) needs Context {
        require(flags < 2, "the flags are unknown");
        let handle = driver.new_handle();
        driver.current().streams.insert(handle, Timeline::new());
        stream.set(handle)
    }

    fn cuStreamSynchronize(driver, stream: Handle) needs Context {
        driver.current().run_all(stream)
    }

    fn cuStreamDestroy_v2(driver, stream: Handle) needs Context {
        let context = driver.current();
        let outcome = context.run_all(stream);
        context.streams.remove(&stream);
        outcome
    }

    fn cuEventCreate(driver, event: Out<Handle>, flags: u32) needs Context {
        require(flags < 4, "the flags are unknown");
        let handle = driver.new_handle();
        driver.current().events.insert(handle, None);
        event.set(handle)
    }

    fn cuEventRecord(driver, event: Handle, stream: Handle) needs Context {
        let context = driver.current();
        *context.event(event) = Some((stream, context.stream(stream).end()));
        Ok(())
    }

    fn cuEventSynchronize(driver, event: Handle) needs Context {
        let context = driver.current();
        context.event(event).map_or(Ok(()), |(stream, mark)| context.run_until(stream, mark))
    }

    fn cuEventDestroy_v2(driver, event: Handle) needs Context {
        require(driver.current().events.remove(&event).is_some(), "the event doesn't exist");
        Ok(())
    }
}
