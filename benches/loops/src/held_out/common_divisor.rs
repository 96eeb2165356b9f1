//! The greatest common divisor of each pair, by Euclid's algorithm.

use crate::prelude::*;

#[contenders]
mod plain {
    #[declare_target]
    fn euclid(mut a: u32, mut b: u32) -> u32 {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    }

    #[target]
    pub fn run(divisors: &mut [u32], left: &[u32], right: &[u32]) {
        #[rayon(elements(divisors).for_each(|(i, mut divisors)| BODY))]
        #[parallel_for]
        for i in 0..left.len() {
            divisors[i] = euclid(left[i], right[i]);
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let n = bench.size(8_000_000, 40_000, 1001);
    let numbers = |seed| random(n, seed, |random| random.u32(1..1_000_000_000));
    bench.exactly(
        &n.to_string(),
        Shape::flat(n),
        &plain::Inputs { left: &numbers(1), right: &numbers(2) },
    )
}
