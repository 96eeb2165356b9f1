//! The clauses that say how a loop is divided among teams and threads.

use crate::settings::Settings;
use omp_host::Distribution;
use std::fmt::Display;

/// The values of `num_teams`, `thread_limit`, `num_threads` and `schedule`. Numbers are at least 1.
#[derive(Clone, Copy, Default)]
pub struct ShapeClauses {
    pub num_teams: Option<usize>,
    pub thread_limit: Option<usize>,
    pub num_threads: Option<usize>,
    pub schedule: Option<ScheduleKind>,
}

/// The `schedule` clause, with its chunk size.
#[derive(Clone, Copy)]
pub enum ScheduleKind {
    Static(Option<usize>),
    Dynamic(Option<usize>),
    Guided(Option<usize>),
    Runtime,
}

impl ShapeClauses {
    /// Fills in missing clauses from `OMP_NUM_TEAMS` and `OMP_TEAMS_THREAD_LIMIT`.
    #[inline]
    pub(super) fn or_settings(self, settings: &Settings) -> Self {
        let num_teams = self.num_teams.or(settings.num_teams);
        Self { num_teams, thread_limit: self.thread_limit.or(settings.thread_limit), ..self }
    }

    #[inline]
    pub(super) fn host_threads(&self, settings: &Settings) -> usize {
        let threads = self.num_threads.unwrap_or(settings.num_threads.get());
        threads.min(self.thread_limit.or(settings.thread_limit).unwrap_or(usize::MAX))
    }

    #[inline]
    pub(super) fn distribution(&self, settings: &Settings) -> Option<Distribution> {
        Some(match self.schedule? {
            ScheduleKind::Static(chunk) => Distribution::Static(chunk.map(|chunk| chunk as u64)),
            ScheduleKind::Dynamic(chunk) => Distribution::Dynamic(chunk.unwrap_or(1) as u64),
            ScheduleKind::Guided(chunk) => Distribution::Guided(chunk.unwrap_or(1) as u64),
            ScheduleKind::Runtime => settings.schedule?,
        })
    }
}

/// The value of a clause that counts something, given in any integer type.
#[inline]
#[track_caller]
pub fn positive<T: TryInto<usize> + Display + Copy>(clause: &str, value: T) -> Option<usize> {
    let count = value.try_into().ok().filter(|&count| count > 0);
    assert!(count.is_some(), "omp: `{clause}` is given {value}, but needs at least 1");
    count
}
