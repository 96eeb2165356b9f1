//! The assignment step of k-means, on slices of structs.

use crate::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Point {
    x: f32,
    y: f32,
    z: f32,
}

#[contenders]
mod plain {
    #[declare_target]
    fn squared_distance(a: &Point, b: &Point) -> f32 {
        let (dx, dy, dz) = (a.x - b.x, a.y - b.y, a.z - b.z);
        dx * dx + dy * dy + dz * dz
    }

    #[target]
    pub fn run(labels: &mut [u32], points: &[Point], centres: &[Point]) {
        #[rayon(labels.par_iter_mut().zip(points).for_each(|(label, point)| BODY))]
        #[parallel_for]
        for (label, point) in labels.iter_mut().zip(points) {
            let (mut nearest, mut least) = (0, f32::INFINITY);
            for (k, centre) in centres.iter().enumerate() {
                let distance = squared_distance(point, centre);
                if distance < least {
                    (nearest, least) = (k, distance);
                }
            }
            *label = nearest as u32;
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (n, centres) = bench.size((10_000_000, 32), (200_000, 32), (701, 13));
    let points = |len, seed| {
        random(len, seed, |random| Point { x: random.f32(), y: random.f32(), z: random.f32() })
    };
    let inputs = plain::Inputs { points: &points(n, 1), centres: &points(centres, 2) };
    bench.exactly(&format!("{n}, {centres} centres"), Shape::flat(n), &inputs)
}
