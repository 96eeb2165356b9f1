//! A layer of a neural network: a matrix times a vector, a bias, and a rectifier.

use crate::prelude::*;

#[contenders]
mod plain {
    #[target]
    pub fn run(out: &mut [f32], weights: &[f32], bias: &[f32], input: &[f32]) {
        let width = input.len();
        #[rayon(elements(out).for_each(|(i, mut out)| BODY))]
        #[parallel_for]
        for i in 0..out.len() {
            let row = &weights[i * width..(i + 1) * width];
            let sum: f32 = row.iter().zip(input).map(|(weight, x)| weight * x).sum();
            out[i] = (sum + bias[i]).max(0.0);
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (n, width) = bench.size((70_000, 784), (2000, 784), (131, 77));
    let signed = |len, seed| random(len, seed, |random| random.f32() - 0.5);
    let (weights, bias, input) = (&signed(n * width, 1), &signed(n, 2), &signed(width, 3));
    bench.exactly(
        &format!("{n} x {width}"),
        Shape::flat(n),
        &plain::Inputs { weights, bias, input },
    )
}
