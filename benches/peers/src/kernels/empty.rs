//! A loop with next to no work, which leaves the cost of launching it.

use super::{Input, Kernel, Size};
use omp::prelude::*;
use omp_loops_macros::also_unmarked;
use rayon::prelude::*;

pub struct Empty(usize);

// SAFETY: the C function writes `n` elements.
unsafe impl Kernel for Empty {
    type Output = f32;
    const SIZES: &[Size] = &[(4, "4")];

    fn name() -> String {
        "empty launch".into()
    }

    fn new(n: usize) -> Self {
        Self(n)
    }

    fn outputs(&self) -> usize {
        self.0
    }

    fn inputs(&self) -> Vec<&dyn Input> {
        Vec::new()
    }

    #[also_unmarked]
    #[target]
    fn ours(&self, out: &mut [f32]) {
        #[parallel_for]
        for i in 0..out.len() {
            out[i] = 0.0;
        }
    }

    fn serial(&self, out: &mut [f32]) {
        out.fill(0.0);
    }

    fn rayon(&self, out: &mut [f32]) {
        out.par_iter_mut().for_each(|out| *out = 0.0);
    }
}
