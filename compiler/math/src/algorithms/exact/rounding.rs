//! Rounds an exact result to nearest, ties to even.

use super::encoding::{BIAS, FRACTION_BITS, INFINITY_BITS};
use super::format::{PRECISION, Word};
use omp_macros::declare_target;

/// The bits of the float nearest to `significand`, whose leading bit is worth `2^exponent`.
///
/// `significand` has `PRECISION + 2` bits, and the last is sticky: set if any later bit would be.
#[declare_target]
pub fn round_to_bits(significand: Word, exponent: i32) -> Word {
    // One less than the exponent field, since the leading bit is added to it.
    let field = exponent + (BIAS - 1);
    if (field as u32) < 2 * BIAS as u32 {
        ((field as Word) << FRACTION_BITS) + drop_two_bits(significand)
    } else if field < 0 {
        drop_two_bits(sticky_shift(significand, (-field).min(PRECISION + 2)))
    } else {
        INFINITY_BITS
    }
}

/// `word >> count`, with the last bit set if a set bit was shifted out.
#[declare_target]
pub fn sticky_shift(word: Word, count: i32) -> Word {
    let kept = word >> count;
    kept | (kept << count != word) as Word
}

#[declare_target]
fn drop_two_bits(significand: Word) -> Word {
    (significand + 1 + ((significand >> 2) & 1)) >> 2
}
