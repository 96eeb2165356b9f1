//! The strength of the edge at each pixel of a grey image of bytes. The border is black.

use crate::prelude::*;

#[contenders]
mod plain {
    #[target]
    pub fn run(edges: &mut [u8], image: &[u8], width: usize, height: usize) {
        #[rayon(rows(edges, width).for_each(|(y, mut edges)| BODY))]
        #[parallel_for(collapse(2))]
        for y in 0..height {
            for x in 0..width {
                if x == 0 || y == 0 || x == width - 1 || y == height - 1 {
                    edges[y * width + x] = 0;
                    continue;
                }
                let at = |x: usize, y: usize| i32::from(image[y * width + x]);
                let left = at(x - 1, y - 1) + 2 * at(x - 1, y) + at(x - 1, y + 1);
                let right = at(x + 1, y - 1) + 2 * at(x + 1, y) + at(x + 1, y + 1);
                let top = at(x - 1, y - 1) + 2 * at(x, y - 1) + at(x + 1, y - 1);
                let bottom = at(x - 1, y + 1) + 2 * at(x, y + 1) + at(x + 1, y + 1);
                let square = (right - left).pow(2) + (bottom - top).pow(2);
                edges[y * width + x] = (square as f32).sqrt().min(255.0) as u8;
            }
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (width, height) = bench.size((9600, 5400), (1920, 1080), (131, 21));
    // With the full range of noise, most results would be 255.
    let image = &random(width * height, 1, |random| random.u8(64..192));
    let inputs = plain::Inputs { image, width, height };
    bench.exactly(&format!("{width} x {height}"), Shape::rows(height, width), &inputs)
}
