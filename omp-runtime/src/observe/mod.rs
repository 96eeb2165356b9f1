//! `OMP_INFO` and `OMP_PROFILE`: one stream of events, which a log, a table and a timeline read.
//!
//! Each way into the runtime says what [`Cause`] it works for, and the layers below only say what
//! happened. While nothing is observed, either costs one branch.

mod event;
mod log;
mod profile;
mod repeats;
mod timeline;

pub(crate) use event::{Array, Cause, Direction, Kind, Place};

use crate::device::{Device, OpenDevice};
use crate::error::Result;
use crate::settings::{Profiling, Settings};
use crate::warning;
use event::{Event, Span};
use omp_backend::Mutex;
use profile::Profile;
use std::cell::Cell;
use std::sync::OnceLock;
use std::time::Instant;
use timeline::Timeline;

/// Unset unless `OMP_INFO`, `OMP_PROFILE` or `OMP_CHECK` is on.
static OBSERVER: OnceLock<Observer> = OnceLock::new();

thread_local! {
    static CAUSE: Cell<Cause> = const { Cell::new(Cause::UNKNOWN) };
}

struct Observer {
    logs: bool,
    checks: bool,
    recorder: Option<Mutex<Recorder>>,
}

enum Recorder {
    Table(Profile),
    Timeline(Timeline),
}

/// Begins to observe the process, if the settings ask for it.
pub(crate) fn begin(settings: &Settings) -> Result<()> {
    let recorder = match &settings.profile {
        Profiling::Off if !settings.info && !settings.check => return Ok(()),
        Profiling::Off => None,
        Profiling::Table => Some(Recorder::Table(Profile::default())),
        Profiling::Timeline(path) => Some(Recorder::Timeline(Timeline::create(path)?)),
    };
    if recorder.is_some() {
        crate::exit::summarize_at_exit();
    }
    let recorder = recorder.map(Mutex::new);
    OBSERVER.get_or_init(|| Observer { logs: settings.info, checks: settings.check, recorder });
    Ok(())
}

/// Prints the table, or ends the timeline.
pub(crate) fn summarize() {
    let Some(recorder) = OBSERVER.get().and_then(|it| it.recorder.as_ref()) else { return };
    let summary = match &mut *recorder.lock() {
        Recorder::Table(profile) => profile.to_string(),
        Recorder::Timeline(timeline) => timeline.finish(),
    };
    warning::print(&summary);
}

#[inline]
pub(crate) fn is_on() -> bool {
    OBSERVER.get().is_some()
}

/// Whether `OMP_CHECK` is on.
#[inline]
pub(crate) fn checks() -> bool {
    OBSERVER.get().is_some_and(|observer| observer.checks)
}

/// What this thread is working for.
#[inline]
pub(crate) fn cause() -> Cause {
    if is_on() { CAUSE.get() } else { Cause::UNKNOWN }
}

#[inline]
pub(crate) fn emit(device: Device, kind: impl FnOnce() -> Kind) {
    if let Some(observer) = OBSERVER.get() {
        observer.take(&Event { cause: CAUSE.get(), device, kind: kind() });
    }
}

impl Observer {
    #[cold]
    fn take(&self, event: &Event) {
        if self.logs {
            log::write(event);
        }
        match self.recorder.as_ref().map(Mutex::lock).as_deref_mut() {
            Some(Recorder::Table(profile)) => profile.add(event),
            Some(Recorder::Timeline(timeline)) => timeline.add(event),
            None => {}
        }
    }
}

/// Puts this thread's events down to a cause, until it is dropped.
pub(crate) struct Scope(Option<Cause>);

impl Scope {
    #[inline]
    pub(crate) fn new(cause: Cause) -> Self {
        Self(is_on().then(|| CAUSE.replace(cause)))
    }

    /// For the user's call of a function.
    #[inline]
    #[track_caller]
    pub(crate) fn of_call(function: &'static str) -> Self {
        Self::new(Cause::call(function))
    }
}

impl Drop for Scope {
    #[inline]
    fn drop(&mut self) {
        if let Some(outer) = self.0 {
            CAUSE.set(outer);
        }
    }
}

/// Runs only under `OMP_PROFILE`.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    #[inline]
    pub(crate) fn start() -> Self {
        Self(OBSERVER.get().filter(|observer| observer.recorder.is_some()).map(|_| Instant::now()))
    }

    /// Waits for a device under `OMP_PROFILE`, so that its work is timed where it is asked for.
    #[inline]
    pub(crate) fn include(self, open: &OpenDevice) -> Result<()> {
        Ok(self.0.map_or(Ok(()), |_| open.queue().wait())?)
    }

    pub(crate) fn read(self) -> Option<Span> {
        self.0.map(|start| Span { start, length: start.elapsed() })
    }
}
