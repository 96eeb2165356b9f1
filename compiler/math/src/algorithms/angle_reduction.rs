//! Reduces an angle of any size by a multiple of π/2.

use super::constants::{
    EIGHTH_PI_WORD, HALF_PI_PART_1, HALF_PI_PART_2, HALF_PI_PART_3, TWO_OVER_PI, TWO_OVER_PI_WORDS,
};
use super::encoding::{
    BIAS, EPSILON, EXPONENT_BITS, FRACTION_BITS, IMPLICIT_BIT, INFINITY, NAN, SHIFTER, flip_sign,
    power_of_two, wide_product,
};
use super::format::{Float, PRECISION, SignedWord, WIDTH, Word};
use super::pair::Pair;
use omp_macros::declare_target;

/// Below this, a count of quarter turns times the first parts of π/2 is exact.
const SHORT_LIMIT: Float = 1.5 * (1 << (PRECISION / 2)) as Float;
/// A remainder below this fraction of the angle has lost too many bits for the three-part π/2.
const CANCELLATION: Float = 2.0 * EPSILON;

/// `(n, r)` with `x = n π/2 + r` and `|r|` at most about π/4, for an `x` with no sign.
///
/// Only the two low bits of `n` count. `r` is not normalized, and is NaN unless `x` is finite.
#[declare_target]
pub fn reduce_angle(x: Float) -> (Word, Pair) {
    let shifted = x * TWO_OVER_PI + SHIFTER;
    let turns = shifted - SHIFTER;
    let exact = x - turns * HALF_PI_PART_1 - turns * HALF_PI_PART_2;
    let short = (shifted.to_bits(), (exact, turns * -HALF_PI_PART_3));
    let is_accurate = (x < SHORT_LIMIT) & (exact.abs() >= x * CANCELLATION);
    if is_accurate { short } else { rarely_reduce_in_fixed_point(x) }
}

/// Payne and Hanek's reduction, for `x >= 1/2`.
///
/// Only a three-word window of 2/π is multiplied: earlier bits add whole turns, and later ones are
/// negligible. Two words are enough for the product, and the remainder starts in the first, since
/// no float comes within 2^-30 (`f32`) or 2^-62 (`f64`) quarter turns of a multiple of π/2.
#[declare_target]
fn rarely_reduce_in_fixed_point(x: Float) -> (Word, Pair) {
    let units = (x.to_bits() & (IMPLICIT_BIT - 1)) | IMPLICIT_BIT;
    let field = (x.to_bits() >> FRACTION_BITS) as i32 & (2 * BIAS + 1);
    let start = (field - (BIAS + 1 - EXPONENT_BITS)) as u32;
    let (index, shift) = (start / WIDTH as u32, start % WIDTH as u32);

    let first = units.wrapping_mul(window(index, shift));
    let second = wide_product(units, window(index + 1, shift));
    let third = wide_product(units, window(index + 2, shift));
    let low = second.1.wrapping_add(third.0);
    let high = first.wrapping_add(second.0).wrapping_add((low < third.0) as Word);

    // (high, low) is a fraction of a turn. Its top two bits, rounded, are the quadrant.
    let quadrant = high.wrapping_add(1 << (WIDTH - 3)) >> (WIDTH - 2);
    let rest = high.wrapping_sub(quadrant << (WIDTH - 2));
    let sign = (rest as SignedWord >> (WIDTH - 1)) as Word;
    let zeros = ((rest ^ sign) | 1).leading_zeros() as i32;
    let leading = ((rest << zeros) | (low >> (WIDTH - zeros))) ^ sign;

    // Both parts fit a float, so the conversions are exact.
    let radians = wide_product(leading, EIGHTH_PI_WORD).0;
    let tail = radians & ((1 << EXPONENT_BITS) - 1);
    let unit = flip_sign(power_of_two(4 - WIDTH - zeros), sign);
    let unit = if x < INFINITY { unit } else { NAN };
    (quadrant, ((radians - tail) as SignedWord as Float * unit, tail as i32 as Float * unit))
}

/// One word of 2/π, from bit `shift` of the word at `index`.
#[declare_target]
fn window(index: u32, shift: u32) -> Word {
    let next = TWO_OVER_PI_WORDS[(index + 1) as usize] >> 1;
    (TWO_OVER_PI_WORDS[index as usize] << shift) | (next >> (WIDTH as u32 - 1 - shift))
}
