//! Powers, as `e^(y ln |x|)` with the exponent in a pair.

use super::constants::HUGE;
use super::encoding::{INFINITY, NAN, has_sign, is_ordinary, magnitude};
use super::exponential::exp_of_pair;
use super::format::Float;
use super::logarithm::extended_ln;
use super::pair::{self, Pair};
use omp_macros::declare_target;

/// `x^y`.
#[declare_target]
pub fn powf(x: Float, y: Float) -> Float {
    if magnitude(y) == 0 || x == 1.0 {
        return 1.0;
    }
    let is_integer = y.trunc() == y;
    if y.is_nan() || (!is_integer && has_sign(x) && is_ordinary(x)) {
        return NAN;
    }
    let is_odd = is_integer && (0.5 * y).trunc() != 0.5 * y;
    // Clamping to `HUGE` doesn't change the result, and keeps the product with `ln |x|` finite.
    signed_power(x, (y.abs().min(HUGE).copysign(y), 0.0), is_odd)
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
            let y = pair::ordered_sum((n & !0xff) as Float, (n & 0xff) as Float);
            signed_power(x, y, n & 1 == 1)
        }
    }
}

/// `|x|^y` for a finite nonzero `y`, with the sign of `x` if `is_odd`.
#[declare_target]
fn signed_power(x: Float, y: Pair, is_odd: bool) -> Float {
    let size = if is_ordinary(x) {
        exp_of_pair(pair::multiply(y, extended_ln(x)))
    } else if x.is_nan() {
        x
    } else if x.is_infinite() == has_sign(y.0) {
        0.0
    } else {
        INFINITY
    };
    if is_odd { size.copysign(x) } else { size }
}
