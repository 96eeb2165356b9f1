//! The length of each number's Collatz sequence, which neighbours don't share.

use crate::prelude::*;

#[contenders]
mod plain {
    #[target]
    pub fn run(lengths: &mut [u32], first: u64) {
        #[rayon(lengths.par_iter_mut().enumerate().for_each(|(i, length)| BODY))]
        #[parallel_for]
        for (i, length) in lengths.iter_mut().enumerate() {
            let (mut value, mut steps) = (first + i as u64, 0);
            while value != 1 {
                value = if value % 2 == 0 { value / 2 } else { 3 * value + 1 };
                steps += 1;
            }
            *length = steps;
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let n = bench.size(2_000_000, 20_000, 203);
    bench.exactly(&n.to_string(), Shape::flat(n), &plain::Inputs { first: 1_000_000 })
}
