//! The price of each European call option.

use crate::prelude::*;
use std::f32::consts::TAU;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Contract {
    spot: f32,
    strike: f32,
    years: f32,
    volatility: f32,
}

/// Abramowitz and Stegun's formula 26.2.17, with the highest power first.
const TAIL_COEFFICIENTS: [f32; 5] =
    [1.330_274_5, -1.821_255_9, 1.781_477_9, -0.356_563_78, 0.319_381_53];

#[contenders(fast_math)]
mod plain {
    #[declare_target]
    fn normal_cdf(x: f32) -> f32 {
        let t = 1.0 / (1.0 + 0.231_641_9 * x.abs());
        let polynomial =
            TAIL_COEFFICIENTS.iter().fold(0.0, |sum, coefficient| (sum + coefficient) * t);
        let tail = (-0.5 * x * x).exp() / TAU.sqrt() * polynomial;
        if x < 0.0 { tail } else { 1.0 - tail }
    }

    #[declare_target]
    fn call_price(contract: &Contract, rate: f32) -> f32 {
        let Contract { spot, strike, years, volatility } = *contract;
        let spread = volatility * years.sqrt();
        let d1 = ((spot / strike).ln() + (rate + 0.5 * volatility.powi(2)) * years) / spread;
        let d2 = d1 - spread;
        spot * normal_cdf(d1) - strike * (-rate * years).exp() * normal_cdf(d2)
    }

    #[target]
    pub fn run(prices: &mut [f32], contracts: &[Contract], rate: f32) {
        #[rayon(prices.par_iter_mut().zip(contracts).for_each(|(price, contract)| BODY))]
        #[parallel_for]
        for (price, contract) in prices.iter_mut().zip(contracts) {
            *price = call_price(contract, rate);
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let n = bench.size(15_000_000, 400_000, 1001);
    let contracts = &random(n, 1, |random| Contract {
        spot: 50.0 + 100.0 * random.f32(),
        strike: 50.0 + 100.0 * random.f32(),
        years: 0.1 + 3.0 * random.f32(),
        volatility: 0.1 + 0.5 * random.f32(),
    });
    bench.within(1e-5, &n.to_string(), Shape::flat(n), &plain::Inputs { contracts, rate: 0.03 })
}
