//! `OMP_PROFILE=file.json`: events in Chrome's trace format, which Perfetto opens.
//!
//! They are written as they come, so a long run takes no memory. Each thread has a track.

use super::event::{Event, EventKind, ObservedArray, TimeSpan};
use crate::error::{Error, Result};
use nanoserde::SerJson;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

thread_local! {
    /// The thread's track number, or zero until its first event.
    static TRACK: Cell<u64> = const { Cell::new(0) };
}

pub(super) struct TimelineFile {
    path: PathBuf,
    /// `None` once the timeline is finished, or a write has failed.
    file: Option<BufWriter<File>>,
    failure: Option<io::Error>,
    start: Instant,
    records: u64,
    tracks: u64,
}

/// One event, with the field names of Chrome's trace format. Times are in microseconds.
#[derive(SerJson)]
struct TraceEvent {
    name: String,
    cat: String,
    ph: String,
    ts: f64,
    dur: Option<f64>,
    pid: u32,
    tid: u64,
    args: TraceArgs,
}

#[derive(Default, SerJson)]
struct TraceArgs {
    source: String,
    device: String,
    bytes: Option<usize>,
    references: Option<usize>,
    iterations: Option<u64>,
    reason: Option<String>,
}

impl TimelineFile {
    pub(super) fn create(path: &Path) -> Result<Self> {
        let begin = |mut file: File| file.write_all(b"{\"traceEvents\":[").map(|()| file);
        let file = File::create(path).and_then(begin).map_err(|error| Error::BadSetting {
            variable: "OMP_PROFILE",
            value: path.display().to_string(),
            cause: format!("the file can't be written: {error}"),
        })?;
        let (path, file) = (path.to_owned(), Some(BufWriter::new(file)));
        Ok(Self { path, file, failure: None, start: Instant::now(), records: 0, tracks: 0 })
    }

    pub(super) fn add(&mut self, event: &Event) {
        let Some((category, name, time, details)) = describe(event) else { return };
        if TRACK.get() == 0 {
            self.tracks += 1;
            TRACK.set(self.tracks);
        }
        let micros = |duration: Duration| duration.as_nanos() as f64 / 1e3;
        let (source, device) = (event.cause.place.to_string(), event.device.to_string());
        let record = TraceEvent {
            name,
            cat: category.into(),
            ph: if time.is_some() { "X" } else { "i" }.into(),
            ts: micros(time.map_or_else(Instant::now, |time| time.start) - self.start),
            dur: time.map(|time| micros(time.length)),
            pid: std::process::id(),
            tid: TRACK.get(),
            args: TraceArgs { source, device, ..details },
        };
        let separator = if self.records > 0 { "," } else { "" };
        self.records += 1;
        self.write(|file| write!(file, "{separator}\n{}", record.serialize_json()));
    }

    /// Closes the file, and returns the line that reports success or failure.
    pub(super) fn finish(&mut self) -> String {
        self.write(|file| file.write_all(b"\n]}\n").and_then(|()| file.flush()));
        self.file = None;
        let (path, records) = (self.path.display(), self.records);
        match &self.failure {
            None => format!("omp: profile: wrote {records} events to {path}\n"),
            Some(error) => format!("omp: warning: OMP_PROFILE: {path} is incomplete: {error}\n"),
        }
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Some(Err(error)) = self.file.as_mut().map(write) {
            (self.file, self.failure) = (None, Some(error));
        }
    }
}

/// An event's category, name, duration (`None` for an instant) and arguments, if it is traced.
fn describe(event: &Event) -> Option<(&'static str, String, Option<TimeSpan>, TraceArgs)> {
    let (construct, none) = (event.cause.construct, TraceArgs::default);
    let counted = |verb, array: &ObservedArray, references| {
        let details =
            TraceArgs { bytes: Some(array.bytes), references: Some(references), ..none() };
        (verb, format!("{verb} {}", array.name), None, details)
    };
    Some(match &event.kind {
        EventKind::Mapped { array, references } => counted("map", array, *references),
        EventKind::Unmapped { array, references } => counted("unmap", array, *references),
        EventKind::Copied { array, direction, time } => {
            let name = format!("copy {} {direction} the device", array.name);
            ("copy", name, *time, TraceArgs { bytes: Some(array.bytes), ..none() })
        }
        EventKind::Compiled { time, .. } => {
            ("compile", format!("compile the {construct}"), *time, none())
        }
        EventKind::Ran { iterations, time } => {
            let details = TraceArgs { iterations: Some(*iterations), ..none() };
            ("loop", construct.to_string(), *time, details)
        }
        EventKind::FellBack { reason } => {
            let details = TraceArgs { reason: Some(reason.clone()), ..none() };
            ("fallback", "fall back to the host".into(), None, details)
        }
        EventKind::Found { .. }
        | EventKind::Launching { .. }
        | EventKind::HostCode { .. }
        | EventKind::PassedOverImages { .. } => {
            return None;
        }
    })
}
