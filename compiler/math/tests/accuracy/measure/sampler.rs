//! Random arguments, spread over a format and crowded where functions are hard.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4, LN_2, SQRT_2};

use fastrand::Rng;

use super::Format;

/// Every method gives numbers that the format holds exactly.
pub struct Sampler {
    format: Format,
    rng: Rng,
}

impl Sampler {
    pub fn new(format: Format, seed: u64) -> Self {
        Self { format, rng: Rng::with_seed(seed) }
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.rng.usize(..N)]
    }

    fn signed(&mut self, x: f64) -> f64 {
        self.format.round(self.pick([x, -x]))
    }

    /// Each bit pattern is as likely as any other.
    fn any(&mut self) -> f64 {
        let bits = self.rng.u64(..);
        let x = self.format.select(f32::from_bits(bits as u32).into(), f64::from_bits(bits));
        // C99 leaves signalling NaNs open, and the host's `pow` treats them apart.
        if x.is_nan() { f64::NAN } else { x }
    }

    /// Uniform from `-limit` to `limit`.
    fn within(&mut self, limit: f64) -> f64 {
        let size = (self.rng.u64(..) as f64 / 2f64.powi(64)) * limit;
        self.signed(size)
    }

    /// Of either sign, with each power of two from `2^low` to `2^high` as likely.
    fn spread(&mut self, low: i32, high: i32) -> f64 {
        let size = (1.0 + self.rng.f64()) * f64::from(self.rng.i32(low..high)).exp2();
        self.signed(size)
    }

    /// At a relative distance from 1/2 down to the last place.
    fn near(&mut self, x: f64) -> f64 {
        let distance = self.spread(-self.format.precision() - 1, -1);
        self.format.round(x + x * distance)
    }

    /// From anywhere, from everyday sizes, from the ends of the range, or from beside ± a spot.
    pub fn around<const N: usize>(&mut self, spots: [f64; N]) -> f64 {
        let (precision, top) = (self.format.precision(), self.format.max_exponent());
        match self.rng.u8(..16) {
            0..3 => self.any(),
            3..6 => self.spread(-precision - 4, precision + 4),
            6..9 => self.within(2.0),
            9 => {
                let (low, high) = self.pick([(2 - top - precision, 4 - top), (top - 3, top + 1)]);
                self.spread(low, high)
            }
            _ => {
                let spot = self.pick(spots);
                let size = self.near(spot);
                self.signed(size)
            }
        }
    }

    /// For `base^x`: where the reduction changes, and where the result leaves the normal range.
    pub fn exponent(&mut self, base: f64) -> f64 {
        let (precision, top) = (self.format.precision(), self.format.max_exponent());
        let anywhere = self.within((top + precision).into());
        let step = self.within(8.0).floor() + 0.5;
        let ends = self.pick([top + 1, top + 2, top - 1, top + precision - 1]).into();
        self.around([0.5, step, anywhere, anywhere.floor() + 0.5, ends].map(|x| x / base.log2()))
    }

    /// For a logarithm: beside 1, and where the reduction changes.
    pub fn positive(&mut self) -> f64 {
        self.around([1.0, SQRT_2, FRAC_1_SQRT_2, 2.0 * SQRT_2]).abs()
    }

    /// Beside multiples of π/4, few or many turns out.
    pub fn angle(&mut self) -> f64 {
        let (few, many) = (self.spread(0, 4), self.spread(0, self.format.precision()));
        if self.rng.u8(..8) == 0 {
            return self.format.round(many.floor() * 2.0 * FRAC_PI_4);
        }
        self.around([few.floor() * FRAC_PI_4, many.floor() * FRAC_PI_4])
    }

    /// A base, and an exponent that mostly keeps the power within range.
    pub fn power(&mut self) -> (f64, f64) {
        let (x, target) = (self.positive(), self.exponent(2.0) * LN_2);
        match self.rng.u8(..8) {
            0 => (self.signed(x), self.around([1.0])),
            1 => (self.signed(x), self.within(12.0).round()),
            2 => (-x, self.format.round(target / x.ln()).round()),
            _ => (x, self.format.round(target / x.ln())),
        }
    }

    /// Like [`Self::power`], with any `i32` as the exponent.
    pub fn integer_power(&mut self) -> (f64, f64) {
        let (x, y) = self.power();
        (x, (y as i32 ^ self.rng.i32(0..2)).into())
    }

    /// Two numbers whose ratio is often beside a spot.
    pub fn ratio<const N: usize>(&mut self, spots: [f64; N]) -> (f64, f64) {
        let (x, ratio, unrelated) = (self.around([1.0]), self.around(spots), self.around([1.0]));
        let y = self.format.round(x * ratio);
        self.pick([(x, y), (y, x), (x, unrelated)])
    }
}
