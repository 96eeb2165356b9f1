//! The types and functions that all random kernels share. The generator's `Type` mirrors them.

#![expect(missing_docs)]

use glam::Vec3A;
use half::{bf16, f16};
use omp::prelude::*;
use std::mem::take;
use std::num::Wrapping;

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub enum Suit {
    Clubs = 0,
    Hearts = 5,
    Spades = -3,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub enum Shape {
    Point,
    Line(i16, bool),
    Disc { radius: u64, suit: Suit },
    Mark(Option<bool>),
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub struct Padded {
    pub tag: u8,
    pub wide: i64,
    pub flag: bool,
    pub real: f32,
}

/// What one iteration reads, or writes.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub struct Row {
    pub i8s: [i8; 2],
    pub i16s: [i16; 2],
    pub i32s: [i32; 2],
    pub i64s: [i64; 2],
    pub isizes: [isize; 2],
    pub u8s: [u8; 2],
    pub u16s: [u16; 2],
    pub u32s: [u32; 2],
    pub u64s: [u64; 2],
    pub usizes: [usize; 2],
    pub f32s: [f32; 2],
    pub f64s: [f64; 2],
    pub bools: [bool; 2],
    pub suit: Suit,
    pub padded: Padded,
    pub pair: (i16, f64),
    pub grid: [[u16; 3]; 2],
    pub shapes: [Shape; 2],
    pub maybe: Option<Suit>,
    pub outcome: Result<u16, Shape>,
    pub signed: i128,
    pub unsigned: u128,
    pub point: Vec3A,
    pub halves: (f16, bf16),
    pub letter: char,
    pub wrapped: Wrapping<i32>,
    /// The last values of the kernel's variables.
    pub notes: [u64; 8],
}

impl Row {
    /// Like `==`, but all NaNs are alike, and zeros differ by their sign.
    pub(crate) fn is_same(mut self, mut other: Self) -> bool {
        self.take_floats() == other.take_floats() && self == other
    }

    fn take_floats(&mut self) -> Vec<Option<u64>> {
        let (narrow, brain) = take(&mut self.halves);
        let others = [take(&mut self.padded.real), narrow.into(), brain.into()];
        let singles =
            take(&mut self.f32s).into_iter().chain(take(&mut self.point).to_array()).chain(others);
        let all =
            singles.map(f64::from).chain(take(&mut self.f64s)).chain([take(&mut self.pair.1)]);
        all.map(|float| (!float.is_nan()).then_some(float.to_bits())).collect()
    }
}

#[declare_target]
impl Padded {
    pub fn scaled(self, by: u8) -> Self {
        Self { tag: self.tag * by, real: self.real * f32::from(by), ..self }
    }

    pub fn absorb(&mut self, other: i64) {
        self.flag = self.wide < other;
        self.wide = self.wide.wrapping_sub(other);
    }
}

#[declare_target]
impl Shape {
    /// A number that depends on the variant and on each of its fields.
    pub fn code(self) -> u64 {
        match self {
            Self::Point => 0,
            Self::Line(length, flag) => 1 ^ (length as u64) << 8 ^ u64::from(flag) << 4,
            Self::Disc { radius, suit } => 2 ^ radius.rotate_left(8) ^ (suit as u64) << 4,
            Self::Mark(flag) => 3 ^ flag.map_or(2, u64::from) << 4,
        }
    }
}

#[declare_target]
impl From<Suit> for Shape {
    fn from(suit: Suit) -> Self {
        Self::Disc { radius: 1, suit }
    }
}

/// Hides a NaN's sign and payload, which may differ between devices.
#[declare_target]
pub fn not_nan<T: omp::Float>(x: T) -> T {
    if x.is_nan() { T::one() } else { x }
}

#[declare_target]
pub fn either<T: omp::DeviceCopy>(first: bool, a: T, b: T) -> T {
    if first { a } else { b }
}

#[declare_target]
pub fn applied<A, T>(function: impl Fn(A) -> T, argument: A) -> T {
    function(argument)
}
