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

/// The high and low words of `a * b`.
#[declare_target]
pub fn wide_product(a: u32, b: u32) -> (u32, u32) {
    let product = a as u64 * b as u64;
    ((product >> 32) as u32, product as u32)
}
