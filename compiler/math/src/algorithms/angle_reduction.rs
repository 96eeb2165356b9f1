//! Reduces an angle of any size by a multiple of π/2.

use super::constants::{
    HALF_PI_HIGH, HALF_PI_LOW, HALF_PI_PART_1, HALF_PI_PART_2, HALF_PI_PART_3, TWO_OVER_PI,
    TWO_OVER_PI_WORDS,
};
use super::encoding::{
    EPSILON, EXPONENT_BITS, decompose_normal, nearest_integer, power_of_two, to_units,
};
use super::format::{Float, PRECISION, SignedWord, WIDTH, Word, wide_product};
use super::pair::{self, Pair};
use omp_macros::declare_target;

/// Below this, a count of quarter turns times the first parts of π/2 is exact.
const SHORT_LIMIT: Float = 1.5 * (1 << (PRECISION - PRECISION / 2)) as Float;
/// A remainder below this fraction of the angle has lost too many bits for the three-part π/2.
const CANCELLATION: Float = 32.0 * EPSILON;

/// `(n, r)` with `x = n π/2 + r` and `|r|` at most about π/4, for a finite `x >= 0`. Only the two
/// low bits of `n` count.
#[declare_target]
pub fn reduce_angle(x: Float) -> (Word, Pair) {
    let (turns, quadrant) = nearest_integer(x * TWO_OVER_PI);
    let (high, low) = pair::ordered_sum(x - turns * HALF_PI_PART_1, -turns * HALF_PI_PART_2);
    if x < SHORT_LIMIT && high.abs() >= x * CANCELLATION {
        (quadrant, pair::ordered_sum(high, low - turns * HALF_PI_PART_3))
    } else {
        reduce_in_fixed_point(x)
    }
}

/// Payne and Hanek's reduction, for `x >= 1/2`.
///
/// Only a three-word window of 2/π is multiplied: earlier bits add whole turns, and later ones are
/// negligible. Two words are enough for the product, since no float comes within 2^-30 (`f32`) or
/// 2^-62 (`f64`) of a multiple of π/2.
#[declare_target]
fn reduce_in_fixed_point(x: Float) -> (Word, Pair) {
    let (m, exponent) = decompose_normal(x);
    let units = to_units(m);
    let start = (exponent + EXPONENT_BITS - 1) as u32;
    let (index, shift) = ((start / WIDTH as u32) as usize, start % WIDTH as u32);

    let first = units.wrapping_mul(window(index, shift));
    let second = wide_product(units, window(index + 1, shift));
    let third = wide_product(units, window(index + 2, shift));
    let low = second.1.wrapping_add(third.0);
    let high = first.wrapping_add(second.0).wrapping_add((low < third.0) as Word);

    // (high, low) is a fraction of a turn. Its top two bits, rounded, are the quadrant.
    let quadrant = high.wrapping_add(1 << (WIDTH - 3)) >> (WIDTH - 2);
    let rest = to_pair(high.wrapping_sub(quadrant << (WIDTH - 2)), low);
    let radians = pair::times((HALF_PI_HIGH, HALF_PI_LOW), power_of_two(2 - PRECISION));
    (quadrant, pair::normalize(pair::multiply(rest, radians)))
}

/// One word of 2/π, from bit `shift` of the word at `index`.
#[declare_target]
fn window(index: usize, shift: u32) -> Word {
    let next = TWO_OVER_PI_WORDS[index + 1] >> 1;
    (TWO_OVER_PI_WORDS[index] << shift) | (next >> (WIDTH as u32 - 1 - shift))
}

/// Converts a signed two-word fixed-point number, whose point follows its first `PRECISION` bits.
#[declare_target]
fn to_pair(high: Word, low: Word) -> Pair {
    let whole = (high as SignedWord >> EXPONENT_BITS) as Float;
    let middle = (((high << PRECISION) | (low >> EXPONENT_BITS)) >> EXPONENT_BITS) as Float;
    let last = (low & ((1 << (2 * EXPONENT_BITS)) - 1)) as Float;
    let (sum, error) = pair::ordered_sum(whole, middle * power_of_two(-PRECISION));
    pair::ordered_sum(sum, error + last * power_of_two(-WIDTH - EXPONENT_BITS))
}
