//! A product of square matrices, with a tile of it in registers.

use super::{Input, Kernel, Size, random};
use omp::prelude::*;
use omp_loops_macros::also_unmarked;
use rayon::prelude::*;

/// A tile. Its sides divide every size.
const ROWS: usize = 4;
const COLUMNS: usize = 32;
/// The columns of a tile that fits in the 16 narrow registers of a plain build.
const NARROW: usize = 8;
/// The rows that rayon hands out at once.
const BAND: usize = 32;

pub struct Matmul {
    pub n: usize,
    pub a: Vec<f32>,
    pub b: Vec<f32>,
}

// SAFETY: the C function reads and writes `n²` elements of each matrix.
unsafe impl Kernel for Matmul {
    type Output = f32;
    const SIZES: &[Size] = &[(32, "32²"), (224, "224²"), (2016, "2016²")];

    fn name() -> String {
        "matrix multiply".into()
    }

    fn new(n: usize) -> Self {
        let [a, b] = [1, 2].map(|seed| random(n * n, seed, fastrand::Rng::f32));
        Self { n, a, b }
    }

    fn outputs(&self) -> usize {
        self.n * self.n
    }

    fn inputs(&self) -> Vec<&dyn Input> {
        vec![&self.a, &self.b]
    }

    #[also_unmarked]
    #[target]
    fn ours(&self, out: &mut [f32]) {
        let (n, a, b) = (self.n, &self.a, &self.b);
        #[parallel_for(collapse(2))]
        for bx in 0..n / COLUMNS {
            for by in 0..n / ROWS {
                let mut tile = [[0.0; COLUMNS]; ROWS];
                for k in 0..n {
                    let (at, mut row) = (k * n + bx * COLUMNS, [0.0; COLUMNS]);
                    row.copy_from_slice(&b[at..at + COLUMNS]);
                    for y in 0..ROWS {
                        let scale = a[(by * ROWS + y) * n + k];
                        for x in 0..COLUMNS {
                            tile[y][x] += scale * row[x];
                        }
                    }
                }
                for y in 0..ROWS {
                    let at = (by * ROWS + y) * n + bx * COLUMNS;
                    out[at..at + COLUMNS].copy_from_slice(&tile[y]);
                }
            }
        }
    }

    fn serial(&self, out: &mut [f32]) {
        self.band(0, out);
    }

    fn rayon(&self, out: &mut [f32]) {
        let bands = out.par_chunks_mut(BAND * self.n).enumerate();
        bands.for_each(|(band, out)| self.band(band * BAND, out));
    }
}

impl Matmul {
    /// The rows from `first` on.
    fn band(&self, first: usize, out: &mut [f32]) {
        let n = self.n;
        for column in (0..n).step_by(NARROW) {
            for (out, a) in out.chunks_exact_mut(ROWS * n).zip(self.a[first * n..].chunks(ROWS * n))
            {
                let a: [&[f32]; ROWS] = std::array::from_fn(|y| &a[y * n..][..n]);
                let mut tile = [[0.0; NARROW]; ROWS];
                for (k, b) in (0..n).zip(self.b.chunks_exact(n)) {
                    let b = &b[column..][..NARROW];
                    for (sums, a) in tile.iter_mut().zip(a) {
                        sums.iter_mut().zip(b).for_each(|(sum, b)| *sum += a[k] * b);
                    }
                }
                for (out, sums) in out.chunks_exact_mut(n).zip(tile) {
                    out[column..][..NARROW].copy_from_slice(&sums);
                }
            }
        }
    }
}
