//! A `loom` model of the team. The modules below are the library's own files, with `sync` and
//! `clock` replaced.

#![expect(dead_code, reason = "the model uses a part of each of those files")]

#[path = "../../src/threads/default_device.rs"]
mod default_device;
#[path = "../../src/threads/distribution.rs"]
mod distribution;
#[path = "../../src/threads/history.rs"]
mod history;
#[path = "../../src/threads/job.rs"]
mod job;
#[path = "../../src/threads/mailbox.rs"]
mod mailbox;
#[path = "../../src/threads/membership.rs"]
mod membership;
#[path = "../../src/threads/schedule.rs"]
mod schedule;
#[path = "../../src/threads/share.rs"]
mod share;
#[path = "../../src/threads/team.rs"]
mod team;

mod clock;
mod launches;
mod sync;

/// Stands in for the library's module. `LANES` only affects loops far longer than these.
mod lanes {
    pub const LANES: usize = 64;
}

use distribution::Distribution;
use history::History;
