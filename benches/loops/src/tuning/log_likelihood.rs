//! The log-likelihood of each sample under a mixture of normal distributions.

use crate::prelude::*;
use std::f32::consts::TAU;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Component {
    weight: f32,
    mean: f32,
    deviation: f32,
}

#[contenders(fast_math)]
mod plain {
    #[declare_target]
    fn density(x: f32, mean: f32, deviation: f32) -> f32 {
        let z = (x - mean) / deviation;
        (-0.5 * z * z).exp() / (deviation * TAU.sqrt())
    }

    #[target]
    pub fn run(out: &mut [f32], samples: &[f32], mixture: &[Component]) {
        #[rayon(out.par_iter_mut().zip(samples).for_each(|(result, &x)| BODY))]
        #[parallel_for]
        for (result, &x) in out.iter_mut().zip(samples) {
            let terms = mixture.iter().map(|it| it.weight * density(x, it.mean, it.deviation));
            *result = terms.sum::<f32>().ln();
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (n, components) = bench.size((12_000_000, 8), (200_000, 8), (501, 5));
    let samples = &random(n, 1, |random| 6.0 * random.f32());
    let mixture = &random(components, 2, |random| Component {
        weight: (0.5 + random.f32()) / components as f32,
        mean: 6.0 * random.f32(),
        deviation: 0.5 + random.f32(),
    });
    let size = format!("{n}, {components} components");
    bench.within(1e-5, &size, Shape::flat(n), &plain::Inputs { samples, mixture })
}
