//! A `loom` model of the team. The modules below are the library's own files, and only the
//! primitives in `sync` and the `clock` are others.

#![expect(dead_code, reason = "the model uses a part of each of those files")]

#[path = "../../src/default_device.rs"]
mod default_device;
#[path = "../../src/distribution.rs"]
mod distribution;
#[path = "../../src/history.rs"]
mod history;
#[path = "../../src/job.rs"]
mod job;
#[path = "../../src/mailbox.rs"]
mod mailbox;
#[path = "../../src/membership.rs"]
mod membership;
#[path = "../../src/schedule.rs"]
mod schedule;
#[path = "../../src/share.rs"]
mod share;
#[path = "../../src/team.rs"]
mod team;

mod clock;
mod launches;
mod sync;

/// It only rounds the shares of loops that are far longer than these.
mod reducer {
    pub const LANES: usize = 64;
}

use distribution::Distribution;
use history::History;
