//! Whether each point lies in a polygon, by counting the edges that a ray from it crosses.

use crate::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Corner {
    x: f32,
    y: f32,
}

#[contenders]
mod plain {
    #[declare_target]
    fn contains(polygon: &[Corner], point: Corner) -> bool {
        let (mut is_inside, mut previous) = (false, polygon[polygon.len() - 1]);
        for &corner in polygon {
            if (corner.y > point.y) != (previous.y > point.y) {
                let share = (point.y - corner.y) / (previous.y - corner.y);
                if point.x < corner.x + share * (previous.x - corner.x) {
                    is_inside = !is_inside;
                }
            }
            previous = corner;
        }
        is_inside
    }

    #[target]
    pub fn run(are_inside: &mut [u8], points: &[Corner], polygon: &[Corner]) {
        #[rayon(elements(are_inside).for_each(|(i, mut are_inside)| BODY))]
        #[parallel_for]
        for i in 0..points.len() {
            are_inside[i] = contains(polygon, points[i]) as u8;
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (n, corners) = bench.size((8_000_000, 40), (100_000, 40), (1001, 7));
    let scattered =
        |count, seed| random(count, seed, |random| Corner { x: random.f32(), y: random.f32() });
    let inputs = plain::Inputs { points: &scattered(n, 1), polygon: &scattered(corners, 2) };
    bench.exactly(&format!("{n} in {corners}"), Shape::flat(n), &inputs)
}
