//! The IEEE 754 binary64 format.

use omp_macros::declare_target;

pub type Float = f64;
pub type Word = u64;
pub type SignedWord = i64;

pub const WIDTH: i32 = 64;
/// The bits of a significand, with the implicit one.
pub const PRECISION: i32 = 53;

#[declare_target]
pub fn from_bits(bits: u64) -> f64 {
    f64::from_bits(bits)
}

/// The sign and exponent fields of `bits`, read as one signed integer.
#[declare_target]
pub fn signed_exponent(bits: u64) -> f64 {
    // Vector units may lack signed shifts and conversions of 64 bits. So the fields, offset to be
    // positive, become the low bits of a float whose ULP is 1.
    const ZERO: f64 = ((1u64 << 52) + (1 << 11)) as f64;
    const ZERO_BITS: u64 = ZERO.to_bits();
    f64::from_bits((bits >> 52) ^ ZERO_BITS) - ZERO
}
