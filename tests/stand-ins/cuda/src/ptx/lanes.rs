//! Runs one scalar function on all active lanes of a warp.

use super::RowIndex;
use std::{array, iter};

pub const WARP_SIZE: usize = 32;

/// One register of each lane, extended with zeros.
pub type Row = [u64; WARP_SIZE];

/// An instruction on a register file, for the lanes in a mask. The rows are `d`, `a`, `b` and `c`.
pub type Lanes = fn(&mut [Row], &[RowIndex; 4], u32);

/// The numbers of the lanes in `mask`.
#[inline(always)]
pub fn each_lane(mut mask: u32) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % WARP_SIZE);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The body of every [`Lanes`]. A full warp takes a loop that the compiler can vectorize.
#[inline(always)]
pub fn map(file: &mut [Row], rows: &[RowIndex; 4], mask: u32, f: impl Fn([u64; 3]) -> u64) {
    let [d, a, b, c] = rows.map(|row| row as usize);
    if mask == u32::MAX {
        let (a, b, c) = (&file[a], &file[b], &file[c]);
        file[d] = array::from_fn(|lane| f([a[lane], b[lane], c[lane]]));
    } else {
        for lane in each_lane(mask) {
            file[d][lane] = f([file[a][lane], file[b][lane], file[c][lane]]);
        }
    }
}

/// What a lane of a register holds.
pub trait Scalar {
    fn decode(bits: u64) -> Self;
    fn encode(self) -> u64;
}

macro_rules! scalars {
    ($($ty:ty: |$bits:ident| $decode:expr, |$value:ident| $encode:expr;)+) => {$(
        impl Scalar for $ty {
            #[inline(always)]
            fn decode($bits: u64) -> Self {
                $decode
            }

            #[inline(always)]
            fn encode(self) -> u64 {
                let $value = self;
                $encode
            }
        }
    )+};
}

// The NaN that an instruction gives is unspecified, so its sign and payload are dropped.
scalars! {
    bool: |bits| bits & 1 != 0, |value| value.into();
    u32: |bits| bits as u32, |value| value.into();
    i32: |bits| bits as i32, |value| value.cast_unsigned().into();
    u64: |bits| bits, |value| value;
    i64: |bits| bits.cast_signed(), |value| value.cast_unsigned();
    f32: |bits| f32::from_bits(bits as u32),
        |value| if value.is_nan() { u32::MAX >> 1 } else { value.to_bits() }.into();
    f64: |bits| f64::from_bits(bits),
        |value| if value.is_nan() { u64::MAX >> 1 } else { value.to_bits() };
}
