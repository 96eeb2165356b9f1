//! A transpose, tile by tile.

use super::{Input, Kernel, Size, random};
use omp::prelude::*;
use omp_loops_macros::also_unmarked;
use rayon::prelude::*;

/// It divides every size.
const TILE: usize = 16;

pub struct Transpose {
    n: usize,
    matrix: Vec<f32>,
}

// SAFETY: the C function reads and writes `n²` elements.
unsafe impl Kernel for Transpose {
    type Output = f32;
    const SIZES: &[Size] = &[(32, "32²"), (256, "256²"), (6000, "6000²")];

    fn name() -> String {
        "transpose".into()
    }

    fn new(n: usize) -> Self {
        Self { n, matrix: random(n * n, 1, fastrand::Rng::f32) }
    }

    fn outputs(&self) -> usize {
        self.n * self.n
    }

    fn inputs(&self) -> Vec<&dyn Input> {
        vec![&self.matrix]
    }

    #[also_unmarked]
    #[target]
    fn ours(&self, out: &mut [f32]) {
        let (n, a) = (self.n, &self.matrix);
        #[teams_distribute(collapse(2))]
        for by in 0..n / TILE {
            for bx in 0..n / TILE {
                let mut tile = [[0.0; TILE]; TILE];
                #[parallel_for(collapse(2))]
                for y in 0..TILE {
                    for x in 0..TILE {
                        tile[y][x] = a[(bx * TILE + y) * n + by * TILE + x];
                    }
                }
                #[parallel_for(collapse(2))]
                for y in 0..TILE {
                    for x in 0..TILE {
                        out[(by * TILE + y) * n + bx * TILE + x] = tile[x][y];
                    }
                }
            }
        }
    }

    fn serial(&self, out: &mut [f32]) {
        out.chunks_mut(TILE * self.n).enumerate().for_each(|(by, out)| self.band(by, out));
    }

    fn rayon(&self, out: &mut [f32]) {
        let bands = out.par_chunks_mut(TILE * self.n).enumerate().with_min_len(4);
        bands.for_each(|(by, out)| self.band(by, out));
    }
}

impl Transpose {
    fn band(&self, by: usize, out: &mut [f32]) {
        let n = self.n;
        for bx in 0..n / TILE {
            let mut tile = [[0.0; TILE]; TILE];
            for (y, row) in tile.iter_mut().enumerate() {
                row.copy_from_slice(&self.matrix[(bx * TILE + y) * n + by * TILE..][..TILE]);
            }
            for y in 0..TILE {
                let row = &mut out[y * n + bx * TILE..][..TILE];
                row.iter_mut().zip(&tile).for_each(|(out, row)| *out = row[y]);
            }
        }
    }
}
