//! How many of Newton's steps take each point of the plane to a cube root of one.

use crate::prelude::*;

#[contenders]
mod plain {
    #[declare_target]
    fn steps_to_root(mut re: f32, mut im: f32) -> u32 {
        for step in 0..50 {
            let (re2, im2) = (re * re - im * im, 2.0 * re * im);
            let (error_re, error_im) = (re2 * re - im2 * im - 1.0, re2 * im + im2 * re);
            if error_re * error_re + error_im * error_im < 1e-8 {
                return step;
            }
            let scale = 1.0 / (3.0 * (re2 * re2 + im2 * im2));
            re -= (error_re * re2 + error_im * im2) * scale;
            im -= (error_im * re2 - error_re * im2) * scale;
        }
        50
    }

    #[target]
    pub fn run(steps: &mut [u32], width: usize, height: usize) {
        #[rayon(rows(steps, width).for_each(|(y, mut steps)| BODY))]
        #[parallel_for(collapse(2))]
        for y in 0..height {
            for x in 0..width {
                let re = (x as f32 + 0.25) / width as f32 * 4.0 - 2.0;
                let im = (y as f32 + 0.25) / height as f32 * 4.0 - 2.0;
                steps[y * width + x] = steps_to_root(re, im);
            }
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (width, height) = bench.size((4000, 4000), (600, 500), (75, 21));
    bench.exactly(
        &format!("{width} x {height}"),
        Shape::rows(height, width),
        &plain::Inputs { width, height },
    )
}
