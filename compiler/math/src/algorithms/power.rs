//! Powers, as `e^(y ln |x|)`. That exponent needs as many extra bits as its whole part has.

use super::constants::{LN_2_HIGH, LN_2_LOW, LOG2_E};
use super::encoding::{NAN, flip_sign, has_sign, is_ordinary, nearest_power};
use super::exponential::{exp_excess, is_normal_power, times_extreme_power, times_power};
use super::format::{Float, Word, from_bits};
use super::logarithm::reduce;
use super::pair::{self, Pair};
use super::polynomials::extended_ln_tail;
use omp_macros::declare_target;

const TWELFTH: Float = 1.0 / 12.0;

/// `x^y`.
#[declare_target]
pub fn powf(x: Float, y: Float) -> Float {
    let (m, k, power) = scaled_power(x, y, pair::halves(y));
    let result = m * from_bits(power);
    if (x > 0.0) & is_normal_power(k) {
        return result;
    }
    let size = times_extreme_power(m, k, power);
    let size = if (y == 0.0) | (x.abs() == 1.0) { 1.0 } else { size };
    let (is_integer, is_even) = (y.trunc() == y, (0.5 * y).trunc() == 0.5 * y);
    let of_fraction = if is_ordinary(x) { NAN } else { size };
    let of_integer = if is_even { size } else { -size };
    let of_negative = if is_integer { of_integer } else { of_fraction };
    if has_sign(x) { of_negative } else { size }
}

/// `x^n`. A constant `n` from 0 to 4 leaves only multiplications.
#[declare_target]
pub fn powi(x: Float, n: i32) -> Float {
    match n {
        0 => 1.0,
        1 => x,
        2 => x * x,
        3 => x * x * x,
        4 => (x * x) * (x * x),
        _ => {
            // An `f32` can't hold every `n`.
            let (y, high) = (n as Float, pair::upper_half(n as Float));
            let low = (n & !0xff) as Float - high + (n & 0xff) as Float;
            let (m, k, power) = scaled_power(x, y, (high, low));
            let size = times_power(m, k, power);
            if n & 1 == 1 { flip_sign(size, x.to_bits()) } else { size }
        }
    }
}

/// `m`, `k` and the bits of `2^k`, with `|x|^y = m 2^k`. `halves` are those of `y`.
#[declare_target]
fn scaled_power(x: Float, y: Float, halves: Pair) -> (Float, Float, Word) {
    let (rounded, ln) = extended_ln(x.abs());
    let (k, power) = nearest_power(y * rounded * LOG2_E);
    let high = halves.0 * ln.0 - k * LN_2_HIGH;
    let low = halves.1 * ln.0 + y * ln.1 - k * LN_2_LOW;
    (1.0 + (high + exp_excess(high, low)), k, power)
}

/// `ln(x)` rounded, and as a pair whose high part has half the precision.
#[declare_target]
fn extended_ln(x: Float) -> (Float, Pair) {
    // ln(1 + f) = s (1 + w), where s = f / (1 + f/2) and w = s²/12 + s⁴/80 + ... The high parts of
    // `s` and `w` are short, so that their products are exact.
    let (k, f) = reduce(x);
    let half = pair::halves(0.5 * f);
    let reciprocal = 1.0 / (1.0 + 0.5 * f);
    let s_high = pair::upper_half(f * reciprocal);
    let s_low = (f - s_high - s_high * half.0 - s_high * half.1) * reciprocal;
    let s = s_high + s_low;

    let square = (s_high * s_high, s_low * (s_high + s));
    let z = square.0 + square.1;
    let w_high = pair::upper_half(square.0 * TWELFTH);
    let w_low = (square.0 - 12.0 * w_high + square.1) * TWELFTH + z * z * extended_ln_tail(z);

    let (whole, cubic) = (k * LN_2_HIGH, s_high * w_high);
    let rest = s_low + s_low * w_high + k * LN_2_LOW + s * w_low;
    let rounded = whole + s_high + cubic + rest;
    let high = pair::upper_half(rounded);
    (rounded, (high, whole - high + s_high + cubic + rest))
}
