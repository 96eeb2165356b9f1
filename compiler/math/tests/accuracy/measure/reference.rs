//! The elementary functions to about 100 bits, from their Taylor series.
//!
//! Nothing is shared with the library, not even the digits of π.

use std::sync::LazyLock;

use num_bigint::BigInt;

use super::precise::{ONE, Precise};

/// The fraction bits of [`HALF_PI`]: enough to reduce the largest `f64`.
const PLACES: i32 = 1300;

/// By Machin's formula.
static HALF_PI: LazyLock<BigInt> = LazyLock::new(|| {
    let arccot = |x: i32| -> BigInt {
        let term = |k: i32| (BigInt::from(1) << PLACES) / BigInt::from(x).pow(k as u32) / k;
        (1..PLACES / 2).step_by(4).map(|k| term(k) - term(k + 2)).sum()
    };
    8 * arccot(5) - 2 * arccot(239)
});
static LN_2: LazyLock<Precise> = LazyLock::new(|| odd_series(ONE.over(3), ONE).doubled(1));

fn from_fixed(x: &BigInt) -> Precise {
    let excess = (x.bits() as i32 - 126).max(0);
    Precise::new(i128::try_from(x >> excess).unwrap(), excess - PLACES)
}

/// `first + Σ term(n)` over n from 1, until the terms are negligible.
fn series(first: Precise, term: impl FnMut(i32) -> Precise) -> Precise {
    let matters = |term: &Precise| term.units != 0 && term.exponent() > first.exponent() - 112;
    (1..).map(term).take_while(matters).fold(first, |sum, term| sum + term)
}

/// `atanh(x)` for a sign of 1 and `atan(x)` for -1, if `x` is small.
fn odd_series(x: Precise, sign: Precise) -> Precise {
    let (mut power, ratio) = (x, sign * x * x);
    series(x, |n| {
        power = power * ratio;
        power.over(2 * n + 1)
    })
}

/// `first`, then each term the last times `ratio / divisor(n)`.
fn factorial_series(first: Precise, ratio: Precise, divisor: fn(i32) -> i32) -> Precise {
    let mut term = first;
    series(first, |n| {
        term = (term * ratio).over(divisor(n));
        term
    })
}

pub fn exp(x: Precise) -> Precise {
    // Beyond this limit the result is far out of the range of `f64`.
    let x = if x.exponent() > 11 { Precise::of(4096.0).with_sign_of(x) } else { x };
    let k = (x.estimate() / std::f64::consts::LN_2).round();
    factorial_series(ONE, x - Precise::of(k) * *LN_2, |n| n).doubled(k as i32)
}

pub fn exp2(x: Precise) -> Precise {
    exp(x * *LN_2)
}

pub fn exp_m1(x: Precise) -> Precise {
    if x.exponent() < -1 { factorial_series(x, x, |n| n + 1) } else { exp(x) - ONE }
}

pub fn ln(x: Precise) -> Precise {
    let k = (x * Precise::of(std::f64::consts::SQRT_2)).exponent();
    Precise::of(k.into()) * *LN_2 + ln_1p(x.doubled(-k) - ONE)
}

pub fn ln_1p(x: Precise) -> Precise {
    if x.exponent() < -1 {
        odd_series(x / (x + ONE.doubled(1)), ONE).doubled(1)
    } else {
        ln(x.plus_one())
    }
}

/// `|x|^y`.
pub fn pow(x: Precise, y: Precise) -> Precise {
    exp(y * ln(x.abs()))
}

/// `sin(x + quarters π/2)`.
pub fn sin(x: Precise, quarters: i32) -> Precise {
    let (turns, r) = if x.exponent() < -1 {
        (0, x)
    } else {
        let fixed = BigInt::from(x.units) << (x.scale + PLACES);
        let turns: BigInt = (&fixed + (&*HALF_PI >> 1) * x.units.signum()) / &*HALF_PI;
        (i32::try_from(&turns % 4).unwrap(), from_fixed(&(fixed - turns * &*HALF_PI)))
    };
    let value = if (turns + quarters) & 1 == 0 {
        factorial_series(r, -r * r, |n| 2 * n * (2 * n + 1))
    } else {
        factorial_series(ONE, -r * r, |n| 2 * n * (2 * n - 1))
    };
    if (turns + quarters) & 2 == 0 { value } else { -value }
}

pub fn atan2(y: Precise, x: Precise) -> Precise {
    let halve = |run: Precise, _| run + hypot(run, y);
    let acute = odd_series(y.abs() / (0..3).fold(x.abs(), halve), -ONE).doubled(3);
    (if x.is_negative() { from_fixed(&HALF_PI).doubled(1) - acute } else { acute }).with_sign_of(y)
}

/// `√(1 - x²)`.
pub fn complement(x: Precise) -> Precise {
    ((ONE - x) * x.plus_one()).sqrt()
}

pub fn sinh(x: Precise) -> Precise {
    (exp_m1(x) - exp_m1(-x)).doubled(-1)
}

pub fn cosh(x: Precise) -> Precise {
    (exp(x) + exp(-x)).doubled(-1)
}

pub fn asinh(x: Precise) -> Precise {
    ln_1p(x.abs() + x * x / hypot(x, ONE).plus_one()).with_sign_of(x)
}

pub fn acosh(x: Precise) -> Precise {
    ln_1p(x - ONE + ((x - ONE) * x.plus_one()).sqrt())
}

pub fn atanh(x: Precise) -> Precise {
    (ln_1p(x) - ln_1p(-x)).doubled(-1)
}

pub fn cbrt(x: Precise) -> Precise {
    let inverse = x.abs().inverse_root(3);
    x * inverse * inverse
}

pub fn hypot(x: Precise, y: Precise) -> Precise {
    (x * x + y * y).sqrt()
}
