//! Which assumptions a launch lets its kernel be compiled under.

use crate::launch::plan::Plan;
use crate::launch::{Launch, ShapeClauses, Site};
use omp_backend::DeviceInfo;
use omp_lower::{GridSize, MAX_THREADS, Variant};
use omp_plan::{Axis, Checks, IntType};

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
        small_axes: launch.numbers.axes.iter().zip(launch.axis_types).all(is_small),
        ..usual_variant(launch.site, launch.shape, plan.checks, launch.iterations() <= room)
    }
}

/// Whether all values of an axis fit the 32-bit type of its signedness.
fn is_small((axis, ty): (&Axis, &IntType)) -> bool {
    let least = if ty.signed { i32::MIN.into() } else { 0 };
    let last = axis.start + i128::from(axis.count.saturating_sub(1)) * axis.step;
    [axis.start, last].iter().all(|value| (least..least + (1 << 32)).contains(value))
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
        small_axes: true,
        small_arrays: true,
        grid_size,
        thread_limit: thread_limit.map_or(MAX_THREADS, |it| it.min(MAX_THREADS as usize) as u32),
    }
}
