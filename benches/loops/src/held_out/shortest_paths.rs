//! One squaring of a matrix of distances: the shortest way between two towns through any third.

use crate::prelude::*;

#[contenders]
mod plain {

    #[target]
    pub fn run(shortest: &mut [f32], direct: &[f32], towns: usize) {
        #[rayon(rows(shortest, towns).for_each(|(y, mut shortest)| BODY))]
        #[parallel_for(collapse(2))]
        for y in 0..towns {
            for x in 0..towns {
                let mut best = f32::INFINITY;
                for k in 0..towns {
                    let through = direct[y * towns + k] + direct[k * towns + x];
                    if through < best {
                        best = through;
                    }
                }
                shortest[y * towns + x] = best;
            }
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let towns = bench.size(1400, 300, 37);
    let inputs = plain::Inputs { direct: &random(towns * towns, 1, fastrand::Rng::f32), towns };
    bench.exactly(&format!("{towns} x {towns}"), Shape::rows(towns, towns), &inputs)
}
