//! Loops written after the vector compiler was tuned, to show how it does on code that it never saw.

mod biot_savart;
mod black_scholes;
mod covariance;
mod gray_scott;
mod kepler;
mod murmur_hash;
mod piecewise_linear;
mod sobel;

use crate::group::{Group, loops};

pub const GROUP: Group = Group {
    name: "held_out",
    title: "Plain loops written after tuning",
    loops: loops![
        biot_savart,
        black_scholes,
        covariance,
        gray_scott,
        kepler,
        murmur_hash,
        piecewise_linear,
        sobel
    ],
};
