//! How many teams a launch has, and how many threads are in each.

use crate::error::{Error, Result};
use crate::launch::Launch;
use omp_backend::DeviceInfo;
use omp_backend::thresholds::{Crossing, Threshold};
use omp_lower::{Lowered, MAX_ITERATIONS, Workspace};

/// Enough teams to keep a compute unit busy, and few enough for the host to combine their results.
const FEW_TEAMS_PER_UNIT: u32 = 8;
/// A launch's workspaces take at most this many bytes, and at most `1 / WORKSPACE_FRACTION` of the
/// device's memory, unless one thread or one team's locals need more.
const MAX_WORKSPACE: Threshold = Threshold { real: 256 << 20, lowered: 4 << 10 };
const WORKSPACE_FRACTION: u64 = 8;
/// How many times as much they may take if none has to be cleared or combined.
const GROWTH: u64 = 8;

fn workspace_budget(lowered: &Lowered, info: &DeviceInfo) -> u64 {
    let may_grow = lowered.workspaces().into_iter().all(Workspace::is_free_to_grow);
    let most = MAX_WORKSPACE.get() * if may_grow { GROWTH } else { 1 };
    most.min(info.memory / WORKSPACE_FRACTION).min(info.max_allocation)
}

pub fn bytes_per_team(workspaces: impl Iterator<Item = Workspace>, lengths: &[usize]) -> u64 {
    workspaces.fold(0, |sum, it| sum.saturating_add(it.bytes_per_team(lengths) as u64))
}

/// A reduced thread limit, if one team's per-thread copies of arrays exceed the workspace budget.
pub(super) fn fewer_threads(
    threads: u32,
    lowered: &Lowered,
    lengths: &[usize],
    info: &DeviceInfo,
) -> Option<u32> {
    let copies = lowered.workspaces().into_iter().filter(|it| it.is_per_thread());
    let (bytes, budget) = (bytes_per_team(copies, lengths), workspace_budget(lowered, info));
    (bytes > budget && threads > 1)
        .then(|| 1 << (u64::from(threads) * budget / bytes).max(1).ilog2())
}

/// The number of teams to launch. The kernels stride or split by it, so any number covers the loop.
pub(super) fn count(
    launch: &Launch<'_>,
    lowered: &Lowered,
    lengths: &[usize],
    info: &DeviceInfo,
) -> Result<u32> {
    if launch.iterations() > MAX_ITERATIONS {
        return Err(Error::TooManyIterations(MAX_ITERATIONS));
    }
    if lowered.is_in_order() {
        return Ok(1);
    }
    let one_each = launch.iterations().div_ceil(lowered.iterations_per_team.into());
    let mut teams = one_each;
    if lowered.prefers_few_teams {
        let real = (info.compute_units.max(1) * FEW_TEAMS_PER_UNIT).into();
        teams = teams.min(Threshold { real, lowered: 3 }.get());
    }
    let budget = info.capabilities.loop_budget;
    if let Some(budget) = budget {
        // The device stops a thread after `budget` loop trips. A kernel that detects this has inner
        // loops, which need the whole budget, so each thread gets one iteration.
        let trips = if lowered.may_be_cut { 1 } else { u64::from(budget / 4) };
        teams = teams.max(one_each.div_ceil(trips));
    }
    let bytes = bytes_per_team(lowered.workspaces().into_iter(), lengths);
    let room = workspace_budget(lowered, info).checked_div(bytes).unwrap_or(u64::MAX).max(1);
    let wanted = launch.shape.num_teams.map_or(teams, |given| given as u64);
    let teams = wanted.min(room).min(info.max_teams.into());
    Crossing::FewTeams.note(launch.shape.num_teams.is_none() && teams < one_each);
    match budget {
        Some(budget) if one_each.div_ceil(teams) > u64::from(budget / 2) => {
            Err(Error::LoopBudget(budget))
        }
        _ => Ok(teams as u32),
    }
}
