//! Loops written after the vector compiler was tuned, to show how it does on code that it never saw.

mod bilinear_zoom;
mod bouncing_balls;
mod colour_map;
mod common_divisor;
mod grey_scale;
mod inside_polygon;
mod inverse_distance;
mod newton_basins;
mod random_walk;
mod recurrent_cell;
mod shortest_paths;
mod sphere_tracing;
mod wave_step;

use crate::group::{Group, loops};

pub const GROUP: Group = Group {
    name: "held_out",
    title: "Plain loops written after tuning",
    loops: loops![
        bilinear_zoom,
        bouncing_balls,
        colour_map,
        common_divisor,
        grey_scale,
        inside_polygon,
        inverse_distance,
        newton_basins,
        random_walk,
        recurrent_cell,
        shortest_paths,
        sphere_tracing,
        wave_step
    ],
};
