//! The IEEE 754 binary32 format.

use omp_macros::declare_target;

pub type Float = f32;
pub type Word = u32;
pub type SignedWord = i32;

pub const WIDTH: i32 = 32;
/// The bits of a significand, with the implicit one.
pub const PRECISION: i32 = 24;

#[declare_target]
pub fn from_bits(bits: u32) -> f32 {
    f32::from_bits(bits)
}

/// The sign and exponent fields of `bits`, read as one signed integer.
#[declare_target]
pub fn signed_exponent(bits: u32) -> f32 {
    (bits as i32 >> 23) as f32
}
