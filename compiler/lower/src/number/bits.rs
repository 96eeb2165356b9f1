//! Counting and moving an integer's bits.

use super::{Scalar, U8, U32, U64, unsigned};
use omp_front::Primitive;
use omp_ir::Unary;

impl Scalar<'_> {
    /// The low and the high 32 bits.
    pub fn halves(self) -> [Self; 2] {
        let word = self.bits().cast(U64);
        [word.cast(U32), (word >> 32).cast(U32)]
    }

    pub fn from_halves([low, high]: [Self; 2], ty: Primitive) -> Self {
        (high.cast(U64) << 32 | low.cast(U64)).reinterpret(ty)
    }

    /// Applies an operation that the IR has only for `I32` to an integer of at most 32 bits.
    fn on_32_bits(self, op: Unary) -> Self {
        self.bits().cast(U32).unary(op)
    }

    pub fn count_ones(self) -> Self {
        if self.width() < 64 {
            return self.on_32_bits(Unary::CountOnes);
        }
        let [low, high] = self.halves();
        low.count_ones() + high.count_ones()
    }

    pub fn leading_zeros(self) -> Self {
        if self.width() < 64 {
            return self.on_32_bits(Unary::LeadingZeros) - i64::from(32 - self.width());
        }
        let [low, high] = self.halves();
        high.equals(0).select(low.leading_zeros() + 32, high.leading_zeros())
    }

    pub fn trailing_zeros(self) -> Self {
        (!self & (self - 1)).count_ones()
    }

    pub fn reverse_bits(self) -> Self {
        if self.width() < 64 {
            let reversed = self.on_32_bits(Unary::ReverseBits);
            return (reversed >> i64::from(32 - self.width())).cast(self.ty);
        }
        let [low, high] = self.halves();
        Self::from_halves([high.reverse_bits(), low.reverse_bits()], self.ty)
    }

    pub fn rotate_left(self, count: Self) -> Self {
        let bits = self.bits();
        (bits << count | bits >> -count).cast(self.ty)
    }

    /// Its bytes, the least significant first.
    pub fn bytes(self) -> Vec<Self> {
        let bits = self.bits();
        (0..self.width().into()).step_by(8).map(|shift: i64| (bits >> shift).cast(U8)).collect()
    }

    pub fn swap_bytes(self) -> Self {
        Self::from_bytes(&self.bytes().into_iter().rev().collect::<Vec<_>>(), self.ty)
    }

    /// The reverse of `bytes`.
    pub fn from_bytes(bytes: &[Self], ty: Primitive) -> Self {
        let whole = unsigned(8 * ty.bytes() as u32);
        let zero = bytes[0].code.constant(whole, 0);
        bytes.iter().rfold(zero, |high, byte| high << 8 | byte.cast(whole)).reinterpret(ty)
    }

    /// The square root of the bits as an unsigned number, found one bit at a time.
    pub fn isqrt(self) -> Self {
        let number = self.bits();
        let root = (0..self.width() / 2).rfold(number.like(0), |root, bit| {
            let larger = root | 1 << bit;
            (larger * larger).at_most(number).select(larger, root)
        });
        root.cast(self.ty)
    }
}
