//! The fused multiply-add, in integers of two words.

use super::encoding::{
    EXPONENT_BITS, SIGN_BIT, decompose, is_ordinary, magnitude, to_units, wide_product,
};
use super::format::{Float, WIDTH, Word, from_bits};
use super::rounding::{round_to_bits, sticky_shift};
use omp_macros::declare_target;

/// A two-word integer, as `(high, low)`.
type Wide = (Word, Word);

/// `a * b + c`, rounded once.
#[declare_target]
pub fn fused_multiply_add(a: Float, b: Float, c: Float) -> Float {
    if !is_ordinary(a) || !is_ordinary(b) {
        return a * b + c;
    }
    if !is_ordinary(c) {
        return if magnitude(c) == 0 { a * b } else { c };
    }
    // Both terms are aligned with the units bit four bits from the top, which leaves room for a
    // carry and a sign.
    let (left, right, last) = (decompose(a), decompose(b), decompose(c));
    let product = wide_product(
        to_units(left.0) << (EXPONENT_BITS - 1),
        to_units(right.0) << (EXPONENT_BITS - 1),
    );
    let addend = (to_units(last.0) << (EXPONENT_BITS - 3), 0);
    let product_sign = (a.to_bits() ^ b.to_bits()) & SIGN_BIT;
    let addend_sign = c.to_bits() & SIGN_BIT;

    let gap = left.1 + right.1 - last.1;
    let (major, minor, sign, exponent) = if gap >= 0 {
        (product, addend, product_sign, left.1 + right.1)
    } else {
        (addend, product, addend_sign, last.1)
    };
    let minor = align(minor, gap.abs());
    let total = add(major, if product_sign == addend_sign { minor } else { negate(minor) });
    if total.0 | total.1 == 0 {
        return 0.0;
    }
    let flip = total.0 & SIGN_BIT;
    let (leading, zeros) = leading_word(if flip == 0 { total } else { negate(total) });
    let significand = sticky_shift(leading, EXPONENT_BITS - 2);
    from_bits((sign ^ flip) | round_to_bits(significand, exponent + 3 - zeros))
}

#[declare_target]
fn add(a: Wide, b: Wide) -> Wide {
    let low = a.1.wrapping_add(b.1);
    (a.0.wrapping_add(b.0).wrapping_add((low < a.1) as Word), low)
}

#[declare_target]
fn negate(a: Wide) -> Wide {
    add((!a.0, !a.1), (0, 1))
}

/// `a >> count` with a sticky last bit, for any count.
#[declare_target]
fn align(a: Wide, count: i32) -> Wide {
    if count < WIDTH {
        (a.0 >> count, ((a.0 << 1) << (WIDTH - 1 - count)) | sticky_shift(a.1, count))
    } else {
        (0, sticky_shift(a.0, (count - WIDTH).min(WIDTH - 1)) | (a.1 != 0) as Word)
    }
}

/// Normalizes a nonzero `a`. Returns its top word from the leading one, with a sticky last bit, and
/// the number of leading zeros.
#[declare_target]
fn leading_word(a: Wide) -> (Word, i32) {
    let (high, low, skipped) = if a.0 == 0 { (a.1, 0, WIDTH) } else { (a.0, a.1, 0) };
    let zeros = high.leading_zeros() as i32;
    let word = (high << zeros) | ((low >> 1) >> (WIDTH - 1 - zeros));
    (word | (low << zeros != 0) as Word, skipped + zeros)
}
