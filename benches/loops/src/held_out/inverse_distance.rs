//! Scattered measurements, interpolated onto probes with weights of one over the squared distance.

use crate::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Sample {
    x: f64,
    y: f64,
    value: f64,
}

#[contenders]
mod plain {

    #[target]
    pub fn run(estimates: &mut [f64], probes: &[Sample], samples: &[Sample]) {
        #[rayon(elements(estimates).for_each(|(i, mut estimates)| BODY))]
        #[parallel_for]
        for i in 0..probes.len() {
            let (mut weighted, mut weights) = (0.0, 0.0);
            for sample in samples {
                let (dx, dy) = (probes[i].x - sample.x, probes[i].y - sample.y);
                let weight = 1.0 / (dx * dx + dy * dy + 1e-9);
                weighted += weight * sample.value;
                weights += weight;
            }
            estimates[i] = weighted / weights;
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (n, known) = bench.size((400_000, 1000), (6000, 400), (301, 23));
    let points = |count, seed| {
        random(count, seed, |random| Sample {
            x: random.f64(),
            y: random.f64(),
            value: random.f64(),
        })
    };
    let inputs = plain::Inputs { probes: &points(n, 1), samples: &points(known, 2) };
    bench.exactly(&format!("{n} from {known}"), Shape::flat(n), &inputs)
}
