//! A Julia set: how many steps each pixel takes to escape.

use crate::prelude::*;

#[contenders]
mod plain {
    #[target]
    pub fn run(counts: &mut [u32], width: usize, height: usize, limit: u32) {
        #[rayon(elements(counts).for_each(|(i, mut counts)| BODY))]
        #[parallel_for]
        for i in 0..width * height {
            let mut x = (i % width) as f32 / width as f32 * 3.0 - 1.5;
            let mut y = (i / width) as f32 / height as f32 * 2.0 - 1.0;
            let mut count = 0;
            while count < limit && x * x + y * y <= 4.0 {
                (x, y) = (x * x - y * y - 0.8, 2.0 * x * y + 0.156);
                count += 1;
            }
            counts[i] = count;
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (width, height) = bench.size((4000, 2500), (320, 200), (37, 11));
    let inputs = plain::Inputs { width, height, limit: 200 };
    bench.exactly(&format!("{width} x {height}"), Shape::rows(height, width), &inputs)
}
