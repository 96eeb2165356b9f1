//! A sparse matrix in compressed rows, times a vector.

use super::{Input, Kernel, Size, random};
use omp::prelude::*;
use omp_loops_macros::also_unmarked;
use rayon::prelude::*;

const ROW_LENGTHS: std::ops::Range<usize> = 4..20;
/// How far from the diagonal an entry may be.
const BAND: usize = 2048;
/// The rows that rayon hands out at once.
const PIECE: usize = 1024;

pub struct Spmv {
    starts: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f64>,
    x: Vec<f64>,
}

// SAFETY: the matrix has `n` rows, and its columns are below `n`.
unsafe impl Kernel for Spmv {
    type Output = f64;
    const SIZES: &[Size] = &[(64, "64 rows"), (8 << 10, "8 Ki rows"), (2 << 20, "2 Mi rows")];

    fn name() -> String {
        "sparse multiply".into()
    }

    fn new(n: usize) -> Self {
        let mut generator = fastrand::Rng::with_seed(1);
        let (mut starts, mut columns) = (vec![0], Vec::new());
        for row in 0..n {
            let band = row.saturating_sub(BAND)..n.min(row + BAND);
            columns.extend(
                (0..generator.usize(ROW_LENGTHS)).map(|_| generator.usize(band.clone()) as u32),
            );
            starts.push(columns.len() as u32);
        }
        let (values, x) =
            (random(columns.len(), 2, fastrand::Rng::f64), random(n, 3, fastrand::Rng::f64));
        Self { starts, columns, values, x }
    }

    fn outputs(&self) -> usize {
        self.x.len()
    }

    fn inputs(&self) -> Vec<&dyn Input> {
        vec![&self.starts, &self.columns, &self.values, &self.x]
    }

    #[also_unmarked]
    #[target]
    fn ours(&self, out: &mut [f64]) {
        let Self { starts, columns, values, x } = self;
        #[parallel_for]
        for row in 0..out.len() {
            let (first, end) = (starts[row] as usize, starts[row + 1] as usize);
            let (values, columns, mut sum) = (&values[first..end], &columns[first..end], 0.0);
            for k in 0..values.len() {
                sum += values[k] * x[columns[k] as usize];
            }
            out[row] = sum;
        }
    }

    fn serial(&self, out: &mut [f64]) {
        self.rows(0, out);
    }

    fn rayon(&self, out: &mut [f64]) {
        out.par_chunks_mut(PIECE)
            .enumerate()
            .for_each(|(piece, out)| self.rows(piece * PIECE, out));
    }
}

impl Spmv {
    fn rows(&self, first: usize, out: &mut [f64]) {
        for (out, bounds) in out.iter_mut().zip(self.starts[first..].windows(2)) {
            let row = bounds[0] as usize..bounds[1] as usize;
            let entries = self.values[row.clone()].iter().zip(&self.columns[row]);
            *out = entries.map(|(value, &column)| value * self.x[column as usize]).sum();
        }
    }
}
