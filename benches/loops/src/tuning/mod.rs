//! The loops that the vector compiler is tuned on.

mod binary_search;
mod blend;
mod blur;
mod collatz;
mod crc32;
mod dense_layer;
mod docking;
mod escape_time;
mod fir_filter;
mod haversine;
mod lennard_jones;
mod life;
mod log_likelihood;
mod matrix_product;
mod monte_carlo;
mod nearest_centre;
mod ray_tracer;

use crate::group::{Group, loops};

pub const GROUP: Group = Group {
    name: "tuning",
    title: "Plain loops used in tuning",
    loops: loops![
        binary_search,
        blend,
        blur,
        collatz,
        crc32,
        dense_layer,
        docking,
        escape_time,
        fir_filter,
        haversine,
        lennard_jones,
        life,
        log_likelihood,
        matrix_product,
        monte_carlo,
        nearest_centre,
        ray_tracer,
    ],
};
