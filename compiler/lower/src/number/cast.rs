//! `as`, and the other conversions between primitives.

use super::{Scalar, U32, U64, register_type, unsigned};
use omp_front::Primitive::{self, Bool, F32, F64, Int};
use omp_ir::{Convert, Op, Type};

impl Scalar<'_> {
    /// `self as to`. Any number but zero becomes `true`.
    pub fn cast(self, to: Primitive) -> Self {
        match (self.ty, to) {
            (from, to) if from == to => self,
            (Bool, _) => {
                let zero = self.code.constant(to, 0);
                self.select(zero.like(1), zero)
            }
            (_, Bool) => self.differs(0),
            (Int { signed, .. }, Int { .. }) => match (register_type(self.ty), register_type(to)) {
                (Type::I32, Type::I64) if signed => self.convert(Convert::SignExtend, to),
                (Type::I32, Type::I64) => self.convert(Convert::ZeroExtend, to),
                (Type::I64, Type::I32) => self.convert(Convert::Truncate, to).wrapped(),
                _ => Self { ty: to, ..self }.wrapped(),
            },
            (Int { signed: true, .. }, _) => self.convert(Convert::SignedToFloat, to),
            (Int { signed: false, .. }, _) => self.convert(Convert::UnsignedToFloat, to),
            (_, F32 | F64) => self.convert(Convert::FloatToFloat, to),
            (_, Int { signed, .. }) => self.saturating_cast(to, signed),
        }
    }

    /// A float as an integer. No conversion gets a number outside the integer's range.
    fn saturating_cast(self, to: Primitive, is_signed: bool) -> Self {
        let (low, high) = self.range_of(to);
        let op = if is_signed { Convert::FloatToSigned } else { Convert::FloatToUnsigned };
        // If the float can hold the integer's greatest value, clamping it is all that is needed.
        if to.bytes() < self.ty.bytes() {
            let greatest = high - self.float(1.0);
            let raised = low.below(self).select(self, low);
            let whole = raised.below(greatest).select(raised, greatest).convert(op, to);
            return if is_signed { self.equals(self).select(whole, 0) } else { whole };
        }
        let whole = (self.at_least(low) & self.below(high)).select(self, 0).convert(op, to);
        let raised = if is_signed { self.below(low).select(whole.least(), whole) } else { whole };
        self.at_least(high).select(whole.greatest(), raised)
    }

    /// The least value of an integer type and one more than its greatest, as floats like `self`.
    fn range_of(self, integer: Primitive) -> (Self, Self) {
        let count = (1u128 << (8 * integer.bytes())) as f64;
        match integer {
            Int { signed: true, .. } => (self.float(-count / 2.0), self.float(count / 2.0)),
            _ => (self.float(0.0), self.float(count)),
        }
    }

    /// Whether num-traits' `ToPrimitive` gives `Some` for `self` as a `to`.
    pub fn fits(self, to: Primitive) -> Self {
        match (self.ty, to) {
            (F32 | F64, Int { .. }) => {
                let ((low, high), whole) = (self.range_of(to), self.unary(omp_ir::Unary::Trunc));
                whole.at_least(low) & whole.below(high)
            }
            (Int { .. }, Int { .. }) => {
                let converted = self.cast(to);
                converted.cast(self.ty).equals(self) & !(converted.below(0) ^ self.below(0))
            }
            _ => self.code.bool(true),
        }
    }

    pub fn convert(self, op: Convert, to: Primitive) -> Self {
        self.code.op(to, Op::Convert(op, self.id, register_type(to)))
    }

    /// The unsigned integer with the same bits.
    pub fn bits(self) -> Self {
        let to = unsigned(self.width());
        if self.is_float() { self.convert(Convert::Bitcast, to) } else { self.cast(to) }
    }

    /// Reinterprets an integer's low bits as a `to`.
    pub fn reinterpret(self, to: Primitive) -> Self {
        match to {
            F32 => self.cast(U32).convert(Convert::Bitcast, to),
            F64 => self.cast(U64).convert(Convert::Bitcast, to),
            _ => self.cast(to),
        }
    }

    /// The word that `DeviceCopy::to_words` gives.
    pub fn word(self) -> Self {
        if self.is_float() { self.bits() } else { self }.cast(U64)
    }
}
