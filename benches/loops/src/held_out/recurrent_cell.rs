//! The new state of each unit of a long short-term memory, from its four gates.

use crate::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Gates {
    input: f32,
    forget: f32,
    candidate: f32,
    output: f32,
}

#[contenders(fast_math)]
mod plain {
    #[declare_target]
    fn sigmoid(x: f32) -> f32 {
        1.0 / (1.0 + (-x).exp())
    }

    #[declare_target]
    fn squashed(x: f32) -> f32 {
        2.0 * sigmoid(2.0 * x) - 1.0
    }

    #[target]
    pub fn run(hidden: &mut [f32], gates: &[Gates], memory: &[f32]) {
        #[rayon(elements(hidden).for_each(|(i, mut hidden)| BODY))]
        #[parallel_for]
        for i in 0..gates.len() {
            let gate = gates[i];
            let cell =
                sigmoid(gate.forget) * memory[i] + sigmoid(gate.input) * squashed(gate.candidate);
            hidden[i] = sigmoid(gate.output) * squashed(cell);
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let n = bench.size(16_000_000, 300_000, 1001);
    let gates = &random(n, 1, |random| {
        let [input, forget, candidate, output] = [(); 4].map(|()| 8.0 * random.f32() - 4.0);
        Gates { input, forget, candidate, output }
    });
    let inputs = plain::Inputs { gates, memory: &random(n, 2, fastrand::Rng::f32) };
    bench.within(1e-5, &n.to_string(), Shape::flat(n), &inputs)
}
