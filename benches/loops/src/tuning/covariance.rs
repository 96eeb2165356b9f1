//! The covariance of each pair of features, from a table with a row for each sample, in `f64`.

use crate::prelude::*;

#[contenders]
mod plain {
    #[target]
    pub fn run(matrix: &mut [f64], table: &[f64], means: &[f64]) {
        let features = means.len();
        let samples = table.len() / features;
        #[rayon(rows(matrix, features).for_each(|(i, mut matrix)| BODY))]
        #[parallel_for(collapse(2))]
        for i in 0..features {
            for j in 0..features {
                let sum: f64 = table
                    .chunks(features)
                    .map(|sample| (sample[i] - means[i]) * (sample[j] - means[j]))
                    .sum();
                matrix[i * features + j] = sum / (samples - 1) as f64;
            }
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (samples, features) = bench.size((500, 1000), (500, 150), (40, 35));
    let table = &random(samples * features, 1, fastrand::Rng::f64);
    let mean = |i: usize| table[i..].iter().step_by(features).sum::<f64>() / samples as f64;
    let inputs = plain::Inputs { table, means: &Vec::from_iter((0..features).map(mean)) };
    bench.exactly(&format!("{samples} x {features}"), Shape::rows(features, features), &inputs)
}
