//! How far each walker gets from the origin, with steps from its own 64-bit generator.

use crate::prelude::*;

#[contenders]
mod plain {
    #[declare_target]
    fn split_mix(state: &mut u64) -> u64 {
        *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut z = *state;
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    #[target]
    pub fn run(distances: &mut [i32], steps: usize) {
        #[rayon(elements(distances).for_each(|(i, mut distances)| BODY))]
        #[parallel_for]
        for i in 0..distances.len() {
            let (mut state, mut x, mut y) = (i as u64, 0, 0);
            for _ in 0..steps {
                match split_mix(&mut state) >> 62 {
                    0 => x += 1,
                    1 => x -= 1,
                    2 => y += 1,
                    _ => y -= 1,
                }
            }
            distances[i] = x * x + y * y;
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (walkers, steps) = bench.size((1_000_000, 300), (10_000, 200), (301, 20));
    bench.exactly(&format!("{walkers} x {steps}"), Shape::flat(walkers), &plain::Inputs { steps })
}
