//! The textbook product of two square matrices.

use crate::prelude::*;

#[contenders]
mod plain {
    #[target]
    pub fn run(c: &mut [f32], a: &[f32], b: &[f32], n: usize) {
        #[rayon(rows(c, n).for_each(|(i, mut c)| BODY))]
        #[parallel_for(collapse(2))]
        for i in 0..n {
            for j in 0..n {
                let mut sum = 0.0;
                for k in 0..n {
                    sum += a[i * n + k] * b[k * n + j];
                }
                c[i * n + j] = sum;
            }
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let n = bench.size(1000, 288, 35);
    let matrix = |seed| random(n * n, seed, fastrand::Rng::f32);
    let inputs = plain::Inputs { a: &matrix(1), b: &matrix(2), n };
    bench.exactly(&format!("{n} x {n}"), Shape::rows(n, n), &inputs)
}
