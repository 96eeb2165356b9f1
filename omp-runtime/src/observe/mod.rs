//! `OMP_INFO` and `OMP_PROFILE`: one stream of events, which a log, a table and a timeline read.
//!
//! Each entry point of the runtime sets the thread's [`Trigger`], so the layers below need only emit
//! what happened. While nothing is observed, setting a cause or emitting an event costs one branch.

mod event;
mod log;
mod profile;
mod repeats;
mod timeline;

pub(crate) use event::{Direction, EventKind, ObservedArray, SourceLine, Trigger};

use crate::device::{Device, OpenDevice};
use crate::error::Result;
use crate::settings::{Profiling, Settings};
use crate::warning;
use event::{Event, TimeSpan};
use omp_backend::Mutex;
use profile::Profile;
use std::cell::Cell;
use std::sync::OnceLock;
use std::time::Instant;
use timeline::TimelineFile;

/// Unset unless `OMP_INFO`, `OMP_PROFILE` or `OMP_CHECK` is on.
static OBSERVER: OnceLock<Observer> = OnceLock::new();

thread_local! {
    static CAUSE: Cell<Trigger> = const { Cell::new(Trigger::UNKNOWN) };
}

struct Observer {
    logs: bool,
    checks: bool,
    profiler: Option<Mutex<Profiler>>,
}

enum Profiler {
    Table(Profile),
    Timeline(TimelineFile),
}

/// Begins to observe the process, if the settings ask for it.
pub(crate) fn begin(settings: &Settings) -> Result<()> {
    let profiler = match &settings.profile {
        Profiling::Off if !settings.info && !settings.check => return Ok(()),
        Profiling::Off => None,
        Profiling::Table => Some(Profiler::Table(Profile::default())),
        Profiling::Timeline(path) => Some(Profiler::Timeline(TimelineFile::create(path)?)),
    };
    if profiler.is_some() {
        crate::exit::summarize_at_exit();
    }
    let profiler = profiler.map(Mutex::new);
    OBSERVER.get_or_init(|| Observer { logs: settings.info, checks: settings.check, profiler });
    Ok(())
}

/// Prints the table, or ends the timeline.
pub(crate) fn summarize() {
    let Some(profiler) = OBSERVER.get().and_then(|it| it.profiler.as_ref()) else { return };
    let summary = match &mut *profiler.lock() {
        Profiler::Table(profile) => profile.to_string(),
        Profiler::Timeline(timeline) => timeline.finish(),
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

/// The construct in the user's program that this thread is executing.
#[inline]
pub(crate) fn cause() -> Trigger {
    if is_on() { CAUSE.get() } else { Trigger::UNKNOWN }
}

#[inline]
pub(crate) fn emit(device: Device, kind: impl FnOnce() -> EventKind) {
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
        match self.profiler.as_ref().map(Mutex::lock).as_deref_mut() {
            Some(Profiler::Table(profile)) => profile.add(event),
            Some(Profiler::Timeline(timeline)) => timeline.add(event),
            None => {}
        }
    }
}

/// A guard that attributes this thread's events to a cause.
pub(crate) struct Scope(Option<Trigger>);

impl Scope {
    #[inline]
    pub(crate) fn new(cause: Trigger) -> Self {
        Self(is_on().then(|| CAUSE.replace(cause)))
    }

    /// Attributes events to the user's call of `function`.
    #[inline]
    #[track_caller]
    pub(crate) fn of_call(function: &'static str) -> Self {
        Self::new(Trigger::call(function))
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

/// Times an operation under `OMP_PROFILE`, and otherwise does nothing.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    #[inline]
    pub(crate) fn start() -> Self {
        Self(OBSERVER.get().filter(|observer| observer.profiler.is_some()).map(|_| Instant::now()))
    }

    /// Under `OMP_PROFILE`, waits for the device, so that queued work is charged to the operation
    /// that started it.
    #[inline]
    pub(crate) fn include(self, open: &OpenDevice) -> Result<()> {
        Ok(self.0.map_or(Ok(()), |_| open.queue().wait())?)
    }

    pub(crate) fn read(self) -> Option<TimeSpan> {
        self.0.map(|start| TimeSpan { start, length: start.elapsed() })
    }
}
