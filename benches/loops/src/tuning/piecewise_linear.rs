//! Each reading of a sensor, looked up in a short calibration curve that is level beyond its ends.

use crate::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Knot {
    x: f32,
    y: f32,
}

#[contenders]
mod plain {
    #[declare_target]
    fn interpolate(curve: &[Knot], x: f32) -> f32 {
        match curve.iter().position(|knot| x < knot.x) {
            Some(0) => curve[0].y,
            Some(above) => {
                let (low, high) = (curve[above - 1], curve[above]);
                low.y + (x - low.x) / (high.x - low.x) * (high.y - low.y)
            }
            None => curve[curve.len() - 1].y,
        }
    }

    #[target]
    pub fn run(values: &mut [f32], readings: &[f32], curve: &[Knot]) {
        #[rayon(elements(values).for_each(|(i, mut values)| BODY))]
        #[parallel_for]
        for i in 0..readings.len() {
            values[i] = interpolate(curve, readings[i]);
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (n, knots) = bench.size((20_000_000, 24), (400_000, 24), (1001, 9));
    let mut curve = random(knots, 1, |random| Knot { x: random.f32(), y: random.f32() });
    curve.sort_by(|a, b| a.x.total_cmp(&b.x));
    let inputs = plain::Inputs { readings: &random(n, 2, fastrand::Rng::f32), curve: &curve };
    bench.exactly(&format!("{n} in {knots}"), Shape::flat(n), &inputs)
}
