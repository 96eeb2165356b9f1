//! Streams and events. Work runs in the call that waits for it.

use super::memory::Span;
use super::*;
use std::ffi::c_uint;

pub enum Work {
    Copy { to: Span, from: Span },
    Fill { to: Span, byte: u8 },
    Launch { module: Handle, teams: u32, words: Vec<u64> },
    LoseDevice,
}

impl State {
    pub(super) fn submit(&mut self, stream: Handle, work: Work) -> Outcome {
        live(&mut self.streams, stream, "stream").push(work);
        Ok(())
    }

    pub(super) fn finish_all(&mut self) -> Outcome {
        let streams: Vec<_> = self.streams.keys().copied().collect();
        streams.into_iter().try_for_each(|stream| self.finish(stream))
    }

    fn finish(&mut self, stream: Handle) -> Outcome {
        let end = live(&mut self.streams, stream, "stream").end();
        self.run_until(stream, end)
    }

    /// A stream that has been destroyed has no work left.
    fn run_until(&mut self, stream: Handle, mark: Mark) -> Outcome {
        while let Some(work) = self.streams.get_mut(&stream).and_then(|s| s.take_before(mark)) {
            match work {
                // SAFETY: both spans are live, and were found not to overlap.
                Work::Copy { to, from } => unsafe {
                    self.resolve(to).copy_from_nonoverlapping(self.resolve(from), to.len);
                },
                // SAFETY: the span is live.
                Work::Fill { to, byte } => unsafe { self.resolve(to).write_bytes(byte, to.len) },
                Work::Launch { module, teams, words } => {
                    live(&mut self.modules, module, "module").run(teams, &words, &self.device);
                }
                Work::LoseDevice => {
                    self.is_lost = true;
                    return Err(LAUNCH_FAILURE);
                }
            }
        }
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamCreateWithFlags(stream: &mut Handle, flags: c_uint) -> Status {
    enter_on_device("hipStreamCreateWithFlags", |state| {
        if flags > 1 {
            return Err(INVALID_VALUE);
        }
        *stream = state.new_handle();
        state.streams.insert(*stream, Timeline::new());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamSynchronize(stream: Handle) -> Status {
    enter("hipStreamSynchronize", |state| state.finish(stream))
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamDestroy(stream: Handle) -> Status {
    enter("hipStreamDestroy", |state| {
        state.finish(stream)?;
        state.streams.remove(&stream);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventCreateWithFlags(event: &mut Handle, flags: c_uint) -> Status {
    enter_on_device("hipEventCreateWithFlags", |state| {
        if flags > 3 {
            return Err(INVALID_VALUE);
        }
        *event = state.new_handle();
        state.events.insert(*event, None);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventRecord(event: Handle, stream: Handle) -> Status {
    enter("hipEventRecord", |state| {
        let end = live(&mut state.streams, stream, "stream").end();
        *live(&mut state.events, event, "event") = Some((stream, end));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventSynchronize(event: Handle) -> Status {
    enter("hipEventSynchronize", |state| {
        let recorded = *live(&mut state.events, event, "event");
        recorded.map_or(Ok(()), |(stream, mark)| state.run_until(stream, mark))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventDestroy(event: Handle) -> Status {
    enter("hipEventDestroy", |state| {
        live(&mut state.events, event, "event");
        state.events.remove(&event);
        Ok(())
    })
}
