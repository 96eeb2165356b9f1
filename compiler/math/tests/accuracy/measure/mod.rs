//! Measures errors in units of the last place (ULP) of the true result.

mod catalog;
mod precise;
mod reference;
mod sampler;

pub use catalog::{FUNCTIONS, Function};
use precise::{ONE, Precise};
use sampler::Sampler;

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Single,
    Double,
}

pub const FORMATS: [Format; 2] = [Format::Single, Format::Double];

impl Format {
    /// The one of two things that belongs to this format.
    pub fn select<T>(self, single: T, double: T) -> T {
        match self {
            Self::Single => single,
            Self::Double => double,
        }
    }

    pub fn precision(self) -> i32 {
        self.select(24, 53)
    }

    pub fn max_exponent(self) -> i32 {
        self.select(127, 1023)
    }

    pub fn round(self, x: f64) -> f64 {
        self.select((x as f32).into(), x)
    }
}

/// The greatest error found, and its arguments.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    pub error: f64,
    pub arguments: (f64, f64),
}

impl Function {
    pub fn evaluate(&self, format: Format, (x, y): (f64, f64)) -> f64 {
        format.select(self.single, self.double)(x, y)
    }

    /// Infinite if the sign is wrong, or a NaN or an infinity is missing or out of place.
    pub fn error(&self, format: Format, (x, y): (f64, f64)) -> f64 {
        let (result, host) = (self.evaluate(format, (x, y)), (self.host)(x, y));
        if result.is_nan() && host.is_nan()
            || result.to_bits() == host.to_bits() && host.is_infinite()
        {
            return 0.0;
        }
        if result.is_nan() || !host.is_finite() || result.signum() != host.signum() {
            return f64::INFINITY;
        }
        let are_ordinary = [x, y].iter().all(|x| x.is_finite() && *x != 0.0);
        let truth = match (format, self.precise) {
            (Format::Double, Some(precise)) if are_ordinary => {
                precise(Precise::of(x), Precise::of(y)).abs()
            }
            _ => Precise::of(host.abs()),
        };
        // An overflow counts as the power of two after the greatest number, or anything beyond it.
        let top = format.max_exponent();
        let size = match result.is_finite() {
            true => Precise::of(result.abs()),
            false if truth.exponent() > top => truth,
            false => ONE.doubled(top + 1),
        };
        let last_place = truth.exponent().clamp(1 - top, top) + 1 - format.precision();
        (size - truth).abs().doubled(-last_place).estimate()
    }

    pub fn worst(&self, format: Format, samples: u64) -> Worst {
        let mut sampler = Sampler::new(format, samples);
        let trials = (0..samples).map(|_| (self.sample)(&mut sampler));
        let errors =
            trials.map(|arguments| Worst { error: self.error(format, arguments), arguments });
        errors.max_by(|a, b| a.error.total_cmp(&b.error)).unwrap_or_default()
    }
}
