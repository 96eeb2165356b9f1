//! The Mandelbrot set, whose rows differ much in cost.

use super::{Input, Kernel, Size};
use omp::prelude::*;
use omp_loops_macros::also_unmarked;
use rayon::prelude::*;

const MOST_STEPS: u32 = 64;

pub struct Mandelbrot {
    n: usize,
    step: f32,
}

// SAFETY: the C function writes `n²` elements.
unsafe impl Kernel for Mandelbrot {
    type Output = u32;
    const SIZES: &[Size] = &[(16, "16²"), (256, "256²"), (3200, "3200²")];

    fn name() -> String {
        "Mandelbrot".into()
    }

    fn new(n: usize) -> Self {
        Self { n, step: 3.0 / n as f32 }
    }

    fn outputs(&self) -> usize {
        self.n * self.n
    }

    fn inputs(&self) -> Vec<&dyn Input> {
        Vec::new()
    }

    #[also_unmarked]
    #[target]
    fn ours(&self, out: &mut [u32]) {
        let (n, step) = (self.n, self.step);
        #[parallel_for(collapse(2))]
        for row in 0..n {
            for column in 0..n {
                out[row * n + column] = escape_time(row, column, step);
            }
        }
    }

    fn serial(&self, out: &mut [u32]) {
        out.chunks_mut(self.n).enumerate().for_each(|(row, out)| self.row(row, out));
    }

    fn rayon(&self, out: &mut [u32]) {
        out.par_chunks_mut(self.n).enumerate().for_each(|(row, out)| self.row(row, out));
    }
}

impl Mandelbrot {
    fn row(&self, row: usize, out: &mut [u32]) {
        for (column, out) in out.iter_mut().enumerate() {
            *out = escape_time(row, column, self.step);
        }
    }
}

#[declare_target]
#[inline]
fn escape_time(row: usize, column: usize, step: f32) -> u32 {
    let (cx, cy) = (column as f32 * step - 2.0, row as f32 * step - 1.5);
    let (mut x, mut y, mut count) = (0.0f32, 0.0f32, 0);
    while count < MOST_STEPS && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
        count += 1;
    }
    count
}
