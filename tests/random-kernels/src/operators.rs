//! Types whose operators and methods don't do what their names suggest.

#![expect(missing_docs, clippy::suspicious_op_assign_impl)]

use crate::Padded;
use omp::prelude::*;
use std::cmp::Ordering;
use std::ops::{Add, AddAssign, BitXor, BitXorAssign, Index, IndexMut, Mul, Neg, Not, Sub};

#[declare_target]
impl BitXor for Padded {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self { tag: self.tag ^ other.tag, flag: self.flag ^ other.flag, ..other }
    }
}

#[declare_target]
impl BitXorAssign for Padded {
    fn bitxor_assign(&mut self, other: Self) {
        self.tag = self.tag.wrapping_sub(other.tag);
    }
}

/// All subscripts give one element.
#[declare_target]
impl Index<usize> for Padded {
    type Output = i64;

    fn index(&self, _: usize) -> &i64 {
        &self.wide
    }
}

#[declare_target]
impl IndexMut<usize> for Padded {
    fn index_mut(&mut self, at: usize) -> &mut i64 {
        self.tag ^= at as u8;
        &mut self.wide
    }
}

#[derive(Clone, Copy, DeviceCopy)]
pub struct Ring<T>(pub [T; 3]);

#[declare_target]
impl<T: omp::DeviceCopy> Index<usize> for Ring<T> {
    type Output = T;

    fn index(&self, at: usize) -> &T {
        &self.0[(at + 1) % 3]
    }
}

#[declare_target]
impl<T: omp::DeviceCopy> IndexMut<usize> for Ring<T> {
    fn index_mut(&mut self, at: usize) -> &mut T {
        &mut self.0[(at + 2) % 3]
    }
}

#[derive(Copy, DeviceCopy)]
pub struct Odd(pub u32);

#[declare_target]
impl Odd {
    pub fn abs(self) -> Self {
        Self(self.0 / 3)
    }

    pub fn min(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Each of these methods gives an `Odd` that holds the expression.
macro_rules! operators {
    ($($trait:ident::$method:ident($this:ident $(, $other:ident)?) = $value:expr;)*) => {$(
        #[declare_target]
        impl $trait for Odd {
            type Output = Self;

            fn $method($this $(, $other: Self)?) -> Self {
                Self($value)
            }
        }
    )*};
}

operators! {
    Add::add(self, other) = self.0.wrapping_sub(other.0);
    Sub::sub(self, other) = self.0 ^ (other.0 >> 1);
    Mul::mul(self, other) = self.0.rotate_left(other.0);
    Neg::neg(self) = self.0 >> 2;
    Not::not(self) = self.0 ^ 5;
}

#[declare_target]
impl AddAssign for Odd {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.wrapping_mul(3) ^ other.0;
    }
}

#[declare_target]
#[expect(clippy::non_canonical_clone_impl)]
impl Clone for Odd {
    fn clone(&self) -> Self {
        Self(self.0 ^ 8)
    }
}

#[declare_target]
impl Default for Odd {
    fn default() -> Self {
        Self(16)
    }
}

#[declare_target]
impl From<u8> for Odd {
    fn from(byte: u8) -> Self {
        Self(u32::from(byte) << 4)
    }
}

#[declare_target]
impl PartialEq for Odd {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 2 == other.0 % 2
    }
}

#[declare_target]
impl PartialOrd for Odd {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        other.0.partial_cmp(&self.0)
    }
}

/// The hash of a sequence. Combining is associative, and doesn't commute.
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Digest {
    pub hash: u32,
    scale: u32,
}

#[declare_target]
impl Digest {
    pub fn of(hash: u32) -> Self {
        Self { hash, scale: 31 }
    }
}

#[declare_target]
impl Reduce for Digest {
    const IDENTITY: Self = Self { hash: 0, scale: 1 };

    fn combine(self, later: Self) -> Self {
        let hash = self.hash.wrapping_mul(later.scale).wrapping_add(later.hash);
        Self { hash, scale: self.scale.wrapping_mul(later.scale) }
    }
}
