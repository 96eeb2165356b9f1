//! An image of floats, enlarged by interpolating between the four nearest pixels.

use crate::prelude::*;

#[contenders]
mod plain {

    #[target]
    pub fn run(large: &mut [f32], small: &[f32], side: usize, width: usize, height: usize) {
        #[rayon(rows(large, width).for_each(|(y, mut large)| BODY))]
        #[parallel_for(collapse(2))]
        for y in 0..height {
            for x in 0..width {
                let u = x as f32 * side as f32 / width as f32;
                let v = y as f32 * side as f32 / height as f32;
                let (left, top) = (u as usize, v as usize);
                let (right, bottom) = ((left + 1).min(side - 1), (top + 1).min(side - 1));
                let (across, down) = (u - left as f32, v - top as f32);
                let upper =
                    small[top * side + left] * (1.0 - across) + small[top * side + right] * across;
                let lower = small[bottom * side + left] * (1.0 - across)
                    + small[bottom * side + right] * across;
                large[y * width + x] = upper * (1.0 - down) + lower * down;
            }
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (side, width, height) = bench.size((2000, 8000, 6000), (300, 1000, 700), (9, 75, 21));
    let inputs =
        plain::Inputs { small: &random(side * side, 1, fastrand::Rng::f32), side, width, height };
    bench.exactly(&format!("{width} x {height}"), Shape::rows(height, width), &inputs)
}
