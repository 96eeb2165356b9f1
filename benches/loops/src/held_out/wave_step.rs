//! A step of the wave equation in `f64`, on a grid whose edges reflect.

use crate::prelude::*;

#[contenders]
mod plain {

    #[target]
    pub fn run(next: &mut [f64], now: &[f64], before: &[f64], width: usize, height: usize) {
        #[rayon(rows(next, width).for_each(|(y, mut next)| BODY))]
        #[parallel_for(collapse(2))]
        for y in 0..height {
            for x in 0..width {
                let at = |x: usize, y: usize| now[y * width + x];
                let across = at(x.saturating_sub(1), y) + at((x + 1).min(width - 1), y);
                let along = at(x, y.saturating_sub(1)) + at(x, (y + 1).min(height - 1));
                let laplacian = across + along - 4.0 * at(x, y);
                next[y * width + x] = 2.0 * at(x, y) - before[y * width + x] + 0.25 * laplacian;
            }
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (width, height) = bench.size((5000, 4000), (700, 500), (75, 21));
    let field = |seed| random(width * height, seed, fastrand::Rng::f64);
    let inputs = plain::Inputs { now: &field(1), before: &field(2), width, height };
    bench.exactly(&format!("{width} x {height}"), Shape::rows(height, width), &inputs)
}
