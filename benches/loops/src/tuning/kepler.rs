//! Each asteroid's distance from the sun, by Newton's method on Kepler's equation, in `f64`.

use crate::prelude::*;
use std::f64::consts::{PI, TAU};

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Orbit {
    semi_major_axis: f64,
    eccentricity: f64,
    mean_anomaly: f64,
}

#[contenders(fast_math)]
mod plain {
    #[declare_target]
    fn eccentric_anomaly(mean_anomaly: f64, eccentricity: f64) -> f64 {
        // On a long ellipse, a start at the mean anomaly may not converge.
        let mut anomaly = if eccentricity < 0.8 { mean_anomaly } else { PI };
        loop {
            let error = anomaly - eccentricity * anomaly.sin() - mean_anomaly;
            if error.abs() < 1e-12 {
                return anomaly;
            }
            anomaly -= error / (1.0 - eccentricity * anomaly.cos());
        }
    }

    #[target]
    pub fn run(distances: &mut [f64], orbits: &[Orbit]) {
        #[rayon(elements(distances).for_each(|(i, mut distances)| BODY))]
        #[parallel_for]
        for i in 0..orbits.len() {
            let orbit = &orbits[i];
            let anomaly = eccentric_anomaly(orbit.mean_anomaly, orbit.eccentricity);
            distances[i] = orbit.semi_major_axis * (1.0 - orbit.eccentricity * anomaly.cos());
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let n = bench.size(5_000_000, 25_000, 301);
    let orbits = &random(n, 1, |random| Orbit {
        semi_major_axis: 1.0 + 4.0 * random.f64(),
        eccentricity: 0.95 * random.f64(),
        mean_anomaly: TAU * random.f64(),
    });
    // Another sine may end the iteration a step sooner or later.
    bench.within(1e-10, &n.to_string(), Shape::flat(n), &plain::Inputs { orbits })
}
