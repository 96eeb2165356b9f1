//! Which assumptions a launch lets its kernel be compiled under.

use crate::launch::plan::Plan;
use crate::launch::{Launch, ShapeClauses, Site};
use omp_backend::DeviceInfo;
use omp_lower::{GridSize, MAX_THREADS, Variant};
use omp_plan::Checks;

/// What a launch lets its kernel assume, on a device or on any large one, if its arrays are small.
pub fn variant(launch: &Launch<'_>, plan: Plan, device: Option<&DeviceInfo>) -> Variant {
    let room = device.map_or(u64::MAX, |device| {
        let threads = MAX_THREADS.min(1 << device.capabilities.max_team_size.ilog2());
        u64::from(device.max_teams) * if launch.site.teams { 1 } else { threads.into() }
    });
    let short =
        launch.iterations() < 1 << 31 && launch.shape.num_teams.is_none_or(|teams| teams < 1 << 20);
    Variant {
        short,
        ..usual_variant(launch.site, launch.shape, plan.checks, launch.iterations() <= room)
    }
}

/// The variant of a launch whose counts and arrays are not huge.
#[inline]
pub fn usual_variant(
    site: &Site,
    ShapeClauses { num_teams, thread_limit, .. }: ShapeClauses,
    checks: Checks,
    has_room: bool,
) -> Variant {
    let grid_size = match has_room {
        _ if num_teams.is_some() || (thread_limit.is_some() && !site.teams) => GridSize::Chosen,
        true => GridSize::Full,
        false => GridSize::Limited,
    };
    Variant {
        checks,
        short: true,
        small_arrays: true,
        grid_size,
        thread_limit: thread_limit.map_or(MAX_THREADS, |it| it.min(MAX_THREADS as usize) as u32),
    }
}
