//! Random rows, rich in edge values.

use crate::row::{Padded, Row, Shape, Suit};
use fastrand::Rng;
use glam::Vec3A;
use half::{bf16, f16};
use std::array;
use std::num::Wrapping;

const EDGES: [f64; 12] = [
    0.0,
    0.5,
    1.5,
    2.5,
    0.49999999999999994,
    f64::NAN,
    f64::INFINITY,
    f64::MAX,
    f64::MIN_POSITIVE,
    f32::MAX as f64,
    f32::MIN_POSITIVE as f64,
    1e-42,
];

struct Values<'a> {
    rng: &'a mut Rng,
    /// Out of 8, how many numbers are not small. Rows of small numbers get past most checks.
    wildness: u8,
}

impl Values<'_> {
    /// The low `width` bits are the number.
    fn integer(&mut self, width: u32) -> u64 {
        let rng = &mut *self.rng;
        if rng.u8(..8) >= self.wildness {
            return rng.u64(..6);
        }
        let nearby = rng.i64(-2..2) as u64;
        match rng.u8(..6) {
            0 => nearby,
            1 => nearby.wrapping_add(1 << (width - 1)),
            2 => nearby.wrapping_add(1 << rng.u32(..width)),
            3 => rng.i64(-70..70) as u64,
            _ => (rng.i64(..) >> rng.u32(64 - width..64)) as u64,
        }
    }

    fn wide(&mut self) -> u128 {
        let high = if self.wildness > 1 { self.integer(64) } else { 0 };
        u128::from(high) << 64 | u128::from(self.integer(64))
    }

    fn suit(&mut self) -> Suit {
        [Suit::Clubs, Suit::Hearts, Suit::Spades][self.rng.usize(..3)]
    }

    fn shape(&mut self) -> Shape {
        match self.rng.u8(..4) {
            0 => Shape::Point,
            1 => Shape::Line(self.integer(16) as i16, self.rng.bool()),
            2 => Shape::Disc { radius: self.integer(64), suit: self.suit() },
            _ => Shape::Mark(self.rng.bool().then(|| self.rng.bool())),
        }
    }

    fn double(&mut self) -> f64 {
        let rng = &mut *self.rng;
        let magnitude = match rng.u8(..5) {
            _ if rng.u8(..8) > self.wildness => f64::from(rng.u8(..40)) / 4.0,
            0 | 1 => EDGES[rng.usize(..EDGES.len())],
            2 => (1u128 << rng.u8(..66)) as f64 + f64::from(rng.i8(-2..3)) / 2.0,
            3 => f64::from_bits(rng.u64(..f64::INFINITY.to_bits())),
            _ => rng.f64() * 300.0,
        };
        if rng.u8(..3) == 0 { -magnitude } else { magnitude }
    }
}

/// A random row.
pub fn row(rng: &mut Rng) -> Row {
    let mut values = Values { wildness: [0, 1, 4, 8][rng.usize(..4)], rng };
    macro_rules! integers {
        ($ty:ty) => {
            array::from_fn(|_| values.integer(<$ty>::BITS) as $ty)
        };
    }
    Row {
        i8s: integers!(i8),
        i16s: integers!(i16),
        i32s: integers!(i32),
        i64s: integers!(i64),
        isizes: integers!(isize),
        u8s: integers!(u8),
        u16s: integers!(u16),
        u32s: integers!(u32),
        u64s: integers!(u64),
        usizes: integers!(usize),
        f32s: array::from_fn(|_| values.double() as f32),
        f64s: array::from_fn(|_| values.double()),
        bools: array::from_fn(|_| values.rng.bool()),
        suit: values.suit(),
        padded: Padded {
            tag: values.integer(8) as u8,
            wide: values.integer(64) as i64,
            flag: values.rng.bool(),
            real: values.double() as f32,
        },
        pair: (values.integer(16) as i16, values.double()),
        grid: [integers!(u16), integers!(u16)],
        shapes: array::from_fn(|_| values.shape()),
        maybe: values.rng.bool().then(|| values.suit()),
        outcome: match values.rng.u8(..3) {
            0 => Err(values.shape()),
            _ => Ok(values.integer(16) as u16),
        },
        signed: values.wide().cast_signed(),
        unsigned: values.wide(),
        point: Vec3A::from_array(array::from_fn(|_| values.double() as f32)),
        halves: (f16::from_f64(values.double()), bf16::from_f64(values.double())),
        letter: char::from_u32(values.integer(21) as u32 ^ 0x41).unwrap_or('7'),
        wrapped: Wrapping(values.integer(32) as i32),
        notes: [0; 8],
    }
}
