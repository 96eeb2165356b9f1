//! Darts at a quarter circle, from a generator for each stream that a hash seeds.

use crate::prelude::*;

#[contenders]
mod plain {
    #[derive(Clone, Copy, DeviceCopy)]
    struct Xorshift {
        state: u32,
    }

    #[declare_target]
    impl Xorshift {
        /// Mixes the seed with MurmurHash3's finalizer. A state of zero would stay zero.
        fn new(mut seed: u32) -> Self {
            seed = (seed ^ (seed >> 16)).wrapping_mul(0x85eb_ca6b);
            seed = (seed ^ (seed >> 13)).wrapping_mul(0xc2b2_ae35);
            Self { state: (seed ^ (seed >> 16)) | 1 }
        }

        fn fraction(&mut self) -> f32 {
            self.state ^= self.state << 13;
            self.state ^= self.state >> 17;
            self.state ^= self.state << 5;
            (self.state >> 8) as f32 / 16_777_216.0
        }
    }

    #[target]
    pub fn run(hits: &mut [u32], darts: usize) {
        #[rayon(elements(hits).for_each(|(stream, mut hits)| BODY))]
        #[parallel_for]
        for stream in 0..hits.len() {
            let mut generator = Xorshift::new(stream as u32);
            let mut inside = 0;
            for _ in 0..darts {
                let (x, y) = (generator.fraction(), generator.fraction());
                if x * x + y * y < 1.0 {
                    inside += 1;
                }
            }
            hits[stream] = inside;
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (n, darts) = bench.size((600_000, 300), (10_000, 300), (131, 40));
    bench.exactly(&format!("{n} x {darts}"), Shape::flat(n), &plain::Inputs { darts })
}
