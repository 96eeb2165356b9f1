//! Each function, with its references and its hard spots.

use std::f64::consts::{E, FRAC_1_SQRT_2, SQRT_2};

use omp_math::{double, single};

use super::precise::{ONE, Precise};
use super::reference::*;
use super::sampler::Sampler;

pub struct Function {
    pub name: &'static str,
    /// If not, the second argument is always 1.
    pub is_binary: bool,
    pub single: fn(f64, f64) -> f64,
    pub double: fn(f64, f64) -> f64,
    /// std in `f64`: the reference for `f32`, and for signs and special cases.
    pub host: fn(f64, f64) -> f64,
    /// The size of the result for finite nonzero arguments, unless `host` is exact.
    pub precise: Option<fn(Precise, Precise) -> Precise>,
    pub sample: fn(&mut Sampler) -> (f64, f64),
}

macro_rules! unary {
    ($name:ident, $precise:expr, $sample:expr) => {
        unary!($name, $precise, $sample, f64::$name)
    };
    ($name:ident, $precise:expr, $sample:expr, $host:expr) => {
        Function {
            name: stringify!($name),
            is_binary: false,
            single: |x, _| single::$name(x as f32).into(),
            double: |x, _| double::$name(x),
            host: |x, _| $host(x),
            precise: Some(|x, _| ($precise as fn(Precise) -> Precise)(x)),
            sample: |sampler| (($sample as fn(&mut Sampler) -> f64)(sampler), 1.0),
        }
    };
}

macro_rules! binary {
    ($name:ident, $precise:expr, $sample:expr, $host:expr) => {
        Function {
            name: stringify!($name),
            is_binary: true,
            single: |x, y| single::$name(x as f32, y as _).into(),
            double: |x, y| double::$name(x, y as _),
            host: $host,
            precise: $precise,
            sample: $sample,
        }
    };
}

/// std's formulas for `asinh` and `acosh` overflow in the last binade.
fn without_overflow(function: fn(f64) -> f64, x: f64) -> f64 {
    function(if x.abs() > 1e300 { x / 4.0 } else { x })
}

pub const FUNCTIONS: [Function; 26] = [
    unary!(exp, exp, |s| s.exponent(E)),
    unary!(exp2, exp2, |s| s.exponent(2.0)),
    unary!(exp_m1, exp_m1, |s| s.exponent(E)),
    unary!(ln, ln, Sampler::positive),
    unary!(log2, |x| ln(x) / ln(Precise::of(2.0)), Sampler::positive),
    unary!(log10, |x| ln(x) / ln(Precise::of(10.0)), Sampler::positive),
    unary!(ln_1p, ln_1p, |s| s.around([1.0, SQRT_2 - 1.0, 1.0 - FRAC_1_SQRT_2])),
    binary!(log, Some(|x, base| ln(x) / ln(base)), |s| (s.positive(), s.positive()), f64::log),
    binary!(powf, Some(pow), Sampler::power, f64::powf),
    binary!(
        powi,
        Some(|x, n| pow(x, Precise::of((n.estimate() as i32).into()))),
        Sampler::integer_power,
        |x, n| x.powf((n as i32).into())
    ),
    unary!(sin, |x| sin(x, 0), Sampler::angle),
    unary!(cos, |x| sin(x, 1), Sampler::angle),
    unary!(tan, |x| sin(x, 0) / sin(x, 1), Sampler::angle),
    unary!(asin, |x| atan2(x, complement(x)), |s| s.around([0.5, 1.0])),
    unary!(acos, |x| atan2(complement(x), x), |s| s.around([0.5, 1.0])),
    unary!(atan, |x| atan2(x, ONE), |s| s.around([SQRT_2 - 1.0, 1.0, SQRT_2 + 1.0])),
    binary!(atan2, Some(atan2), |s| s.ratio([SQRT_2 - 1.0, 1.0]), f64::atan2),
    unary!(sinh, sinh, |s| s.exponent(E)),
    unary!(cosh, cosh, |s| s.exponent(E)),
    unary!(tanh, |x| sinh(x) / cosh(x), |s| s.exponent(E)),
    unary!(asinh, asinh, |s| s.around([SQRT_2 / 4.0, 1.0]), |x| without_overflow(f64::asinh, x)),
    unary!(acosh, acosh, |s| s.around([1.0, 1.06]).abs(), |x| without_overflow(f64::acosh, x)),
    unary!(atanh, atanh, |s| s.around([0.1716, 1.0])),
    unary!(cbrt, cbrt, |s| s.around([1.0, 2.0, 4.0])),
    binary!(hypot, Some(hypot), |s| s.ratio([1.0]), f64::hypot),
    binary!(remainder, None, |s| s.ratio([1.0, 3.0]), |x, y| x % y),
];
