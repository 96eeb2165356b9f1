//! An exclusive prefix sum.

use super::{Input, Kernel, Size, random};
use omp::prelude::*;
use omp_loops_macros::also_unmarked;
use rayon::prelude::*;

/// The elements that rayon hands out at once.
const PIECE: usize = 16 << 10;

pub struct Scan {
    sizes: Vec<u32>,
}

// SAFETY: the C function reads and writes `n` elements.
unsafe impl Kernel for Scan {
    type Output = u32;
    const SIZES: &[Size] = &[(1 << 10, "1 Ki"), (64 << 10, "64 Ki"), (32 << 20, "32 Mi")];

    fn name() -> String {
        "scan".into()
    }

    fn new(n: usize) -> Self {
        Self { sizes: random(n, 1, |random| random.u32(..100)) }
    }

    fn outputs(&self) -> usize {
        self.sizes.len()
    }

    fn inputs(&self) -> Vec<&dyn Input> {
        vec![&self.sizes]
    }

    #[also_unmarked]
    #[target]
    fn ours(&self, out: &mut [u32]) {
        let (sizes, mut total) = (&self.sizes, 0);
        #[parallel_for(scan(+: total))]
        for i in 0..sizes.len() {
            out[i] = total;
            total += sizes[i];
        }
    }

    fn serial(&self, out: &mut [u32]) {
        scan_from(0, out, &self.sizes);
    }

    fn rayon(&self, out: &mut [u32]) {
        let sums: Vec<u32> = self.sizes.par_chunks(PIECE).map(|sizes| sizes.iter().sum()).collect();
        let mut starts = vec![0; sums.len()];
        scan_from(0, &mut starts, &sums);
        let pieces = (starts, out.par_chunks_mut(PIECE), self.sizes.par_chunks(PIECE));
        pieces.into_par_iter().for_each(|(start, out, sizes)| scan_from(start, out, sizes));
    }
}

fn scan_from(mut total: u32, out: &mut [u32], sizes: &[u32]) {
    for (out, size) in out.iter_mut().zip(sizes) {
        *out = total;
        total += size;
    }
}
