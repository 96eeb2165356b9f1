//! A 5 x 5 filter that repeats the image's edge.

use crate::prelude::*;

#[contenders]
mod plain {
    #[target]
    pub fn run(out: &mut [f32], image: &[f32], weights: &[f32], width: usize, height: usize) {
        #[rayon(rows(out, width).for_each(|(y, mut out)| BODY))]
        #[parallel_for(collapse(2))]
        for y in 0..height {
            for x in 0..width {
                let mut sum = 0.0;
                for dy in 0..5 {
                    for dx in 0..5 {
                        let row = (y + dy).saturating_sub(2).min(height - 1);
                        let column = (x + dx).saturating_sub(2).min(width - 1);
                        sum += weights[dy * 5 + dx] * image[row * width + column];
                    }
                }
                out[y * width + x] = sum;
            }
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (width, height) = bench.size((5120, 2880), (640, 480), (75, 21));
    let image = &random(width * height, 1, fastrand::Rng::f32);
    let weights = &random(25, 2, fastrand::Rng::f32);
    let inputs = plain::Inputs { image, weights, width, height };
    bench.exactly(&format!("{width} x {height}"), Shape::rows(height, width), &inputs)
}
