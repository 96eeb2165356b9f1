//! The tally of a product of integers, in a build with overflow checks.
//!
//! Until a factor is zero, the product's magnitude never falls. So its extremes are the last
//! positive value and the last negative one. A magnitude is kept as its *excess* over 1, so that
//! zeroed memory is the identity, and so that the greatest word can stand for 2^64 or more.

use crate::code::{Flow, Scalars};
use crate::number::{IntegerOp, Scalar, U64};

/// The words of a tally: the flags, and the excess of the end, the highest and the lowest value.
pub const WORDS: usize = 4;
const IS_NEGATIVE: i64 = 1;
const IS_ZERO: i64 = 2;
const WAS_NEGATIVE: i64 = 4;

/// The tally after one more factor.
pub fn multiply<'a>(tally: Scalars<'a>, factor: Scalar<'a>) -> Flow<Scalars<'a>> {
    let [flags, end, highest, lowest] = tally[..] else { unreachable!("it has four words") };
    let (is_negative, wide) = (factor.below(0), factor.cast(U64));
    let size = is_negative.select(-wide, wide);
    // `(end + 1) * size - 1`.
    let scaled = IntegerOp::Mul.overflowing(end, size)?;
    let grown = IntegerOp::Add.overflowing(scaled.wrapped, size - 1)?;
    let end = (scaled.overflows | grown.overflows).select(end.greatest(), grown.wrapped);

    let flag = |condition: Scalar<'a>, bit| condition.select(flags.like(bit), 0);
    let flags = (flags ^ flag(is_negative, IS_NEGATIVE)) | flag(size.equals(0), IS_ZERO);
    let sign = flags & (IS_NEGATIVE | IS_ZERO);
    let (rises, falls) = (sign.equals(0), sign.equals(IS_NEGATIVE));
    let flags = flags | flag(falls, WAS_NEGATIVE);
    Ok(vec![flags, end, rises.select(end, highest), falls.select(end, lowest)])
}

/// The product, and its highest and lowest value on the way.
pub fn read(tally: &[u64]) -> [i128; 3] {
    let (has, size) = (|bit| tally[0] as i64 & bit != 0, |word: usize| i128::from(tally[word]) + 1);
    let sign = if has(IS_ZERO) { 0 } else { 1 - 2 * i128::from(has(IS_NEGATIVE)) };
    [sign * size(1), size(2), if has(WAS_NEGATIVE) { -size(3) } else { 1 }]
}
