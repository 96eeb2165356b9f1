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

/// The high and low words of `a * b`.
#[declare_target]
pub fn wide_product(a: u64, b: u64) -> (u64, u64) {
    let (a_high, a_low) = (a >> 32, a & 0xffff_ffff);
    let (b_high, b_low) = (b >> 32, b & 0xffff_ffff);
    let first = a_high * b_low + ((a_low * b_low) >> 32);
    let second = a_low * b_high + (first & 0xffff_ffff);
    (a_high * b_high + (first >> 32) + (second >> 32), a.wrapping_mul(b))
}
