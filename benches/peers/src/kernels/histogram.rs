//! How often each byte occurs.

use super::{Input, Kernel, Size, random};
use omp::prelude::*;
use omp_loops_macros::also_unmarked;
use rayon::prelude::*;

const BINS: usize = 256;
/// The bytes that rayon hands out at once.
const PIECE: usize = 64 << 10;

pub struct Histogram {
    bytes: Vec<u8>,
}

// SAFETY: the C function reads `n` bytes and writes 256 elements.
unsafe impl Kernel for Histogram {
    type Output = u32;
    const SIZES: &[Size] = &[(1 << 10, "1 Ki"), (256 << 10, "256 Ki"), (128 << 20, "128 Mi")];

    fn name() -> String {
        "histogram".into()
    }

    fn new(n: usize) -> Self {
        Self { bytes: random(n, 1, |random| random.u8(..)) }
    }

    fn outputs(&self) -> usize {
        BINS
    }

    fn inputs(&self) -> Vec<&dyn Input> {
        vec![&self.bytes]
    }

    #[also_unmarked]
    #[target]
    fn ours(&self, out: &mut [u32]) {
        let (bytes, mut bins) = (&self.bytes, [0; BINS]);
        #[parallel_for(reduction(+: bins))]
        for i in 0..bytes.len() {
            bins[bytes[i] as usize] += 1;
        }
        out.copy_from_slice(&bins);
    }

    fn serial(&self, out: &mut [u32]) {
        out.copy_from_slice(&count(&self.bytes));
    }

    fn rayon(&self, out: &mut [u32]) {
        let add = |a: [u32; BINS], b: [u32; BINS]| std::array::from_fn(|bin| a[bin] + b[bin]);
        let bins = self.bytes.par_chunks(PIECE).map(count).reduce(|| [0; BINS], add);
        out.copy_from_slice(&bins);
    }
}

fn count(bytes: &[u8]) -> [u32; BINS] {
    let mut bins = [0; BINS];
    bytes.iter().for_each(|&byte| bins[usize::from(byte)] += 1);
    bins
}
