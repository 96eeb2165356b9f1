//! The depth of each pixel of a scene, found by marching along its ray by the distance to the scene.

use crate::prelude::*;

#[contenders]
mod plain {
    /// A floor, and a ring that stands on it.
    #[declare_target]
    fn scene_distance(x: f32, y: f32, z: f32) -> f32 {
        let around = (x * x + y * y).sqrt() - 0.8;
        let ring = (around * around + z * z).sqrt() - 0.25;
        ring.min(y + 1.05)
    }

    #[target]
    pub fn run(depths: &mut [f32], width: usize, height: usize) {
        #[rayon(rows(depths, width).for_each(|(y, mut depths)| BODY))]
        #[parallel_for(collapse(2))]
        for y in 0..height {
            for x in 0..width {
                let (u, v) = (x as f32 / width as f32 - 0.5, 0.5 - y as f32 / height as f32);
                let length = (u * u + v * v + 1.0).sqrt();
                let (dx, dy, dz) = (u / length, v / length, 1.0 / length);
                let mut depth = 0.0;
                for _ in 0..64 {
                    let distance = scene_distance(dx * depth, dy * depth, dz * depth - 3.0);
                    if distance < 0.001 || depth > 20.0 {
                        break;
                    }
                    depth += distance;
                }
                depths[y * width + x] = depth;
            }
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (width, height) = bench.size((3200, 2400), (400, 300), (75, 21));
    bench.exactly(
        &format!("{width} x {height}"),
        Shape::rows(height, width),
        &plain::Inputs { width, height },
    )
}
