//! Each temperature as a colour, from a palette that is looked up by its scaled value.

use crate::prelude::*;

#[contenders]
mod plain {

    #[target]
    pub fn run(pixels: &mut [u32], temperatures: &[f32], palette: &[u32], low: f32, high: f32) {
        #[rayon(elements(pixels).for_each(|(i, mut pixels)| BODY))]
        #[parallel_for]
        for i in 0..temperatures.len() {
            let share = ((temperatures[i] - low) / (high - low)).clamp(0.0, 1.0);
            pixels[i] = palette[(share * (palette.len() - 1) as f32) as usize];
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let n = bench.size(60_000_000, 1_000_000, 1001);
    let inputs = plain::Inputs {
        temperatures: &random(n, 1, |random| 60.0 * random.f32() - 20.0),
        palette: &random(256, 2, |random| random.u32(..)),
        low: -10.0,
        high: 35.0,
    };
    bench.exactly(&n.to_string(), Shape::flat(n), &inputs)
}
