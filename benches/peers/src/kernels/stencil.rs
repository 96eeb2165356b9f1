//! A five-point stencil over a grid with a border.

use super::{Input, Kernel, Size, random};
use omp::prelude::*;
use omp_loops_macros::also_unmarked;
use rayon::prelude::*;

pub struct Stencil {
    n: usize,
    grid: Vec<f32>,
}

// SAFETY: the C function reads `(n + 2)²` elements and writes `n²`.
unsafe impl Kernel for Stencil {
    type Output = f32;
    const SIZES: &[Size] = &[(32, "32²"), (256, "256²"), (6000, "6000²")];

    fn name() -> String {
        "stencil".into()
    }

    fn new(n: usize) -> Self {
        Self { n, grid: random((n + 2) * (n + 2), 1, fastrand::Rng::f32) }
    }

    fn outputs(&self) -> usize {
        self.n * self.n
    }

    fn inputs(&self) -> Vec<&dyn Input> {
        vec![&self.grid]
    }

    #[also_unmarked]
    #[target]
    fn ours(&self, out: &mut [f32]) {
        let (n, w, u) = (self.n, self.n + 2, &self.grid);
        #[parallel_for(collapse(2))]
        for y in 0..n {
            for x in 0..n {
                let at = (y + 1) * w + x + 1;
                out[y * n + x] = 0.25 * (u[at - w] + u[at - 1] + u[at + 1] + u[at + w]);
            }
        }
    }

    fn serial(&self, out: &mut [f32]) {
        out.chunks_mut(self.n).enumerate().for_each(|(y, out)| self.row(y, out));
    }

    fn rayon(&self, out: &mut [f32]) {
        let rows = out.par_chunks_mut(self.n).enumerate().with_min_len(64);
        rows.for_each(|(y, out)| self.row(y, out));
    }
}

impl Stencil {
    fn row(&self, y: usize, out: &mut [f32]) {
        let (n, w) = (out.len(), self.n + 2);
        let at = (y + 1) * w + 1;
        let from = |start: usize| &self.grid[start..][..n];
        let (up, left, right, down) = (from(at - w), from(at - 1), from(at + 1), from(at + w));
        for x in 0..n {
            out[x] = 0.25 * (up[x] + left[x] + right[x] + down[x]);
        }
    }
}
