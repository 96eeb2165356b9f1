//! Which assumptions a launch lets its kernel be compiled under.

use crate::launch::plan::Plan;
use crate::launch::{Launch, ShapeClauses, Site};
use omp_backend::DeviceInfo;
use omp_lower::{GridSize, MAX_THREADS, Variant};
use omp_plan::Checks;

/// The variant for a launch on `device`, or with `None` on a device without limits. It assumes
/// small arrays, which the caller corrects if they are not.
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

/// The variant of a launch whose counts and arrays are not huge. `has_room` says whether the
/// device's grid can give each iteration its own thread or team.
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
