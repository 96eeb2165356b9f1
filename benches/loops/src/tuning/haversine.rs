//! The length of each trip along a great circle, in `f64`.

use crate::prelude::*;

/// In degrees.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct LatLong {
    latitude: f64,
    longitude: f64,
}

const EARTH_RADIUS: f64 = 6371.0;

#[contenders(fast_math)]
mod plain {
    #[declare_target]
    fn half_versine(degrees: f64) -> f64 {
        (degrees.to_radians() / 2.0).sin().powi(2)
    }

    #[declare_target]
    fn distance(from: LatLong, to: LatLong) -> f64 {
        let cosines = from.latitude.to_radians().cos() * to.latitude.to_radians().cos();
        let h = half_versine(to.latitude - from.latitude)
            + cosines * half_versine(to.longitude - from.longitude);
        2.0 * EARTH_RADIUS * h.sqrt().asin()
    }

    #[target]
    pub fn run(lengths: &mut [f64], from: &[LatLong], to: &[LatLong]) {
        #[rayon(elements(lengths).for_each(|(i, mut lengths)| BODY))]
        #[parallel_for]
        for i in 0..lengths.len() {
            lengths[i] = distance(from[i], to[i]);
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let n = bench.size(7_000_000, 60_000, 301);
    let places = |seed| {
        random(n, seed, |random| LatLong {
            latitude: 140.0 * random.f64() - 70.0,
            longitude: 360.0 * random.f64() - 180.0,
        })
    };
    let inputs = plain::Inputs { from: &places(1), to: &places(2) };
    bench.within(1e-12, &n.to_string(), Shape::flat(n), &inputs)
}
