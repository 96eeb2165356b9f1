//! The prices of European call options, which is mostly `exp` and `ln`.

use super::{Input, Kernel, Size, random};
use omp::prelude::*;
use omp_loops_macros::also_unmarked;
use rayon::prelude::*;

const RATE: f32 = 0.02;
const VOLATILITY: f32 = 0.3;
const DRIFT: f32 = RATE + 0.5 * VOLATILITY * VOLATILITY;
/// The options that rayon hands out at once.
const PIECE: usize = 1024;

pub struct BlackScholes {
    spot: Vec<f32>,
    strike: Vec<f32>,
    years: Vec<f32>,
}

// SAFETY: the C function uses `n` elements of each array.
unsafe impl Kernel for BlackScholes {
    type Output = f32;
    const SIZES: &[Size] = &[(256, "256"), (32 << 10, "32 Ki"), (8 << 20, "8 Mi")];
    const TOLERANCE: f64 = 1e-5;

    fn name() -> String {
        "Black-Scholes".into()
    }

    fn new(n: usize) -> Self {
        let between =
            |seed, low: f32, high: f32| random(n, seed, |random| low + (high - low) * random.f32());
        Self {
            spot: between(1, 5.0, 30.0),
            strike: between(2, 5.0, 40.0),
            years: between(3, 0.25, 10.0),
        }
    }

    fn outputs(&self) -> usize {
        self.spot.len()
    }

    fn inputs(&self) -> Vec<&dyn Input> {
        vec![&self.spot, &self.strike, &self.years]
    }

    #[also_unmarked]
    #[target(fast_math)]
    fn ours(&self, out: &mut [f32]) {
        let Self { spot, strike, years } = self;
        #[parallel_for]
        for i in 0..out.len() {
            let spread = VOLATILITY * years[i].sqrt();
            let d1 = ((spot[i] / strike[i]).ln() + DRIFT * years[i]) / spread;
            let d2 = d1 - spread;
            let (n1, n2) = (normal(d1, (-0.5 * d1 * d1).exp()), normal(d2, (-0.5 * d2 * d2).exp()));
            out[i] = spot[i] * n1 - strike[i] * (-RATE * years[i]).exp() * n2;
        }
    }

    fn serial(&self, out: &mut [f32]) {
        self.prices(0, out);
    }

    fn rayon(&self, out: &mut [f32]) {
        out.par_chunks_mut(PIECE)
            .enumerate()
            .for_each(|(piece, out)| self.prices(piece * PIECE, out));
    }
}

impl BlackScholes {
    fn prices(&self, first: usize, out: &mut [f32]) {
        let options =
            self.spot[first..].iter().zip(&self.strike[first..]).zip(&self.years[first..]);
        for (out, ((spot, strike), years)) in out.iter_mut().zip(options) {
            let spread = VOLATILITY * years.sqrt();
            let d = ((spot / strike).ln() + DRIFT * years) / spread;
            let [n1, n2] = [d, d - spread].map(|d| normal(d, (-0.5 * d * d).exp()));
            *out = spot * n1 - strike * (-RATE * years).exp() * n2;
        }
    }
}

/// The normal distribution up to `d`, given `exp(-d² / 2)`: Abramowitz and Stegun, 26.2.17.
#[declare_target]
#[inline]
fn normal(d: f32, bell: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.2316419 * d.abs());
    let series =
        k * (0.31938154 + k * (-0.35656378 + k * (1.7814779 + k * (-1.8212559 + k * 1.3302745))));
    let tail = 0.3989423 * bell * series;
    if d > 0.0 { 1.0 - tail } else { tail }
}
