//! Classifying, rounding and stepping floats.
//!
//! A device may flush subnormals in its float instructions, so these work on the bits where that
//! matters.

use super::Scalar;
use omp_front::Primitive;
use omp_ir::Unary;
use std::num::FpCategory;

impl Scalar<'_> {
    fn sign_bit(self) -> Self {
        self.code.constant(super::unsigned(self.width()), 1 << (self.width() - 1))
    }

    /// The bits of the absolute value, which are ordered as the magnitudes are, with NaN last.
    fn magnitude(self) -> Self {
        self.bits() & !self.sign_bit()
    }

    pub fn has_sign(self) -> Self {
        self.bits().at_least(self.sign_bit())
    }

    pub fn is(self, category: FpCategory) -> Self {
        let least_normal = match self.ty {
            Primitive::F32 => f32::MIN_POSITIVE.into(),
            _ => f64::MIN_POSITIVE,
        };
        let size = self.magnitude();
        let [normal, infinite] = [least_normal, f64::INFINITY].map(|it| self.float(it).bits());
        match category {
            FpCategory::Zero => size.equals(0),
            FpCategory::Subnormal => size.differs(0) & size.below(normal),
            FpCategory::Normal => size.at_least(normal) & size.below(infinite),
            FpCategory::Infinite => size.equals(infinite),
            FpCategory::Nan => size.above(infinite),
        }
    }

    pub fn is_finite(self) -> Self {
        self.magnitude().below(self.float(f64::INFINITY).bits())
    }

    pub fn copysign(self, sign: Self) -> Self {
        (self.magnitude() | sign.bits() & self.sign_bit()).reinterpret(self.ty)
    }

    /// Rounds halves away from zero.
    pub fn round(self) -> Self {
        let whole = self.unary(Unary::Trunc);
        let away = (self - whole).abs().at_least(self.float(0.5));
        away.select(whole + self.like(1).copysign(self), whole)
    }

    /// `next_up` or `next_down`.
    pub fn neighbour(self, upwards: bool) -> Self {
        let flip = if upwards { self.sign_bit().like(0) } else { self.sign_bit() };
        let bits = self.bits() ^ flip;
        let moved = bits.below(self.sign_bit()).select(bits + 1, bits - 1);
        let moved = self.is(FpCategory::Zero).select(bits.like(1), moved);
        let stays = self.is(FpCategory::Nan) | bits.equals(self.float(f64::INFINITY).bits());
        (stays.select(bits, moved) ^ flip).reinterpret(self.ty)
    }

    /// An unsigned integer that is ordered as `total_cmp` says.
    pub fn rank(self) -> Self {
        self.has_sign().select(!self.bits(), self.bits() | self.sign_bit())
    }

    pub fn float_midpoint(self, other: Self) -> Self {
        let (half, sum) = (self.float(0.5), self + other);
        sum.is_finite().select(sum * half, self * half + other * half)
    }
}
