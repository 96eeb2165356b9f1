//! A signal convolved with a filter's taps.

use crate::prelude::*;

#[contenders]
mod plain {
    #[target]
    pub fn run(out: &mut [f32], signal: &[f32], taps: &[f32]) {
        #[rayon(out.par_iter_mut().zip(signal.par_windows(taps.len())).for_each(|(sample, window)| BODY))]
        #[parallel_for]
        for (sample, window) in out.iter_mut().zip(signal.windows(taps.len())) {
            *sample = window.iter().zip(taps).map(|(x, tap)| x * tap).sum();
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (n, taps) = bench.size((12_000_000, 63), (400_000, 63), (1001, 15));
    let signed = |len, seed| random(len, seed, |random| random.f32() - 0.5);
    let inputs = plain::Inputs { signal: &signed(n + taps - 1, 1), taps: &signed(taps, 2) };
    bench.exactly(&format!("{n}, {taps} taps"), Shape::flat(n), &inputs)
}
