//! The events that the log, the profile and the timeline consume.

use crate::data::{ArrayName, HostExtent};
use crate::device::Device;
use crate::launch::Site;
use std::fmt;
use std::panic::Location;
use std::time::{Duration, Instant};

pub(crate) struct Event {
    pub(super) cause: Trigger,
    pub(super) device: Device,
    pub(super) kind: EventKind,
}

/// What happened. `references` is the entry's reference count after the event, or zero on the host,
/// which keeps no counts.
pub(crate) enum EventKind {
    Mapped {
        array: ObservedArray,
        references: usize,
    },
    Unmapped {
        array: ObservedArray,
        references: usize,
    },
    /// A loop uses an array that is present.
    Found {
        array: ObservedArray,
        references: usize,
    },
    Copied {
        array: ObservedArray,
        direction: Direction,
        time: Option<TimeSpan>,
    },
    Compiled {
        /// Whether all the loop's kernels came from images embedded in the executable.
        is_embedded: bool,
        time: Option<TimeSpan>,
    },
    /// The executable has embedded images, but none serves a loop.
    PassedOverImages {
        reason: String,
    },
    Launching {
        iterations: u64,
    },
    Ran {
        iterations: u64,
        time: Option<TimeSpan>,
    },
    /// How the host runs a loop has been decided, or has changed.
    HostCode {
        text: String,
    },
    FellBack {
        reason: String,
    },
}

/// The part of an array that an event is about.
#[derive(Clone, Copy)]
pub(crate) struct ObservedArray {
    pub(super) name: ArrayName,
    pub(super) address: usize,
    pub(super) bytes: usize,
}

impl ObservedArray {
    pub(crate) fn new(name: ArrayName, addresses: &std::ops::Range<usize>) -> Self {
        Self { name, address: addresses.start, bytes: addresses.len() }
    }

    pub(crate) fn whole(name: ArrayName, extent: HostExtent) -> Self {
        Self::new(name, &extent.addresses())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    ToDevice,
    ToHost,
}

impl fmt::Display for Direction {
    /// As seen from the host.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::ToDevice { "to" } else { "from" })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TimeSpan {
    pub(super) start: Instant,
    pub(super) length: Duration,
}

/// A line of the user's program.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SourceLine {
    file: &'static str,
    line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// The construct in the user's program that an event is attributed to.
#[derive(Clone, Copy)]
pub(crate) struct Trigger {
    pub(crate) place: SourceLine,
    pub(super) construct: Construct,
}

#[derive(Clone, Copy)]
pub(super) enum Construct {
    /// A marked loop in the named function.
    Loop(&'static str),
    /// A data region, or the `map` clauses of a loop, which have the loop's source line.
    Region,
    /// A call of the named function of the library.
    Call(&'static str),
}

impl Trigger {
    pub(super) const UNKNOWN: Self =
        Self { place: SourceLine { file: "", line: 0 }, construct: Construct::Region };

    pub(crate) fn of_loop(site: &Site) -> Self {
        let place = SourceLine { file: site.file, line: site.line };
        Self { place, construct: Construct::Loop(site.function) }
    }

    #[inline]
    pub(crate) fn region(at: &'static Location<'static>) -> Self {
        Self {
            place: SourceLine { file: at.file(), line: at.line() },
            construct: Construct::Region,
        }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn call(function: &'static str) -> Self {
        Self { construct: Construct::Call(function), ..Self::region(Location::caller()) }
    }
}

impl fmt::Display for Construct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Loop(function) => write!(f, "loop in {function}"),
            Self::Region => f.write_str("data region"),
            Self::Call(function) => f.write_str(function),
        }
    }
}
