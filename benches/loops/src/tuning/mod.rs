//! The loops that the vector compiler is tuned on.

mod binary_search;
mod biot_savart;
mod black_scholes;
mod blend;
mod blur;
mod collatz;
mod covariance;
mod crc32;
mod dense_layer;
mod docking;
mod escape_time;
mod fir_filter;
mod gray_scott;
mod haversine;
mod kepler;
mod lennard_jones;
mod life;
mod log_likelihood;
mod matrix_product;
mod monte_carlo;
mod murmur_hash;
mod nearest_centre;
mod piecewise_linear;
mod ray_tracer;
mod sobel;

use crate::group::{Group, loops};

pub const GROUP: Group = Group {
    name: "tuning",
    title: "Plain loops used in tuning",
    loops: loops![
        binary_search,
        biot_savart,
        black_scholes,
        blend,
        blur,
        collatz,
        covariance,
        crc32,
        dense_layer,
        docking,
        escape_time,
        fir_filter,
        gray_scott,
        haversine,
        kepler,
        lennard_jones,
        life,
        log_likelihood,
        matrix_product,
        monte_carlo,
        murmur_hash,
        nearest_centre,
        piecewise_linear,
        ray_tracer,
        sobel
    ],
};
