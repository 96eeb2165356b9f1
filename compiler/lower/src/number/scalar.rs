//! One number in a register, and the operations on it that can't fail.

use super::{U32, register_type};
use crate::code::Code;
use omp_front::Primitive;
use omp_ir::{self as ir, Binary, Compare, Constant, Op, Unary};
use std::ops;

/// A `bool` or a number in the kernel. Its operators append IR, and integer arithmetic wraps.
#[derive(Clone, Copy)]
pub struct Scalar<'a> {
    pub code: &'a Code,
    pub ty: Primitive,
    pub id: ir::Value,
}

/// A scalar, or a literal that takes the other operand's type.
pub trait IntoScalar<'a> {
    fn beside(self, other: Scalar<'a>) -> Scalar<'a>;
}

impl<'a> IntoScalar<'a> for Scalar<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a> IntoScalar<'a> for i64 {
    fn beside(self, other: Scalar<'a>) -> Scalar<'a> {
        if other.is_float() { other.float(self as f64) } else { other.with_bits(self as u64) }
    }
}

impl<'a> Scalar<'a> {
    pub fn is_float(self) -> bool {
        matches!(self.ty, Primitive::F32 | Primitive::F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self.ty, Primitive::Int { signed: true, .. })
    }

    pub fn width(self) -> u32 {
        8 * self.ty.bytes() as u32
    }

    /// A constant of the same type.
    pub fn with_bits(self, bits: u64) -> Self {
        self.code.constant(self.ty, bits)
    }

    /// A constant of the same type.
    pub fn like(self, number: i64) -> Self {
        number.beside(self)
    }

    /// A constant of the same float type.
    pub fn float(self, number: f64) -> Self {
        self.with_bits(Constant::from_float(register_type(self.ty), number).bits)
    }

    /// The `MIN` of an integer's type.
    pub fn least(self) -> Self {
        self.with_bits(u64::from(self.is_signed()) << (self.width() - 1))
    }

    /// The `MAX` of an integer's type.
    pub fn greatest(self) -> Self {
        self.with_bits(u64::MAX >> (64 - self.width() + u32::from(self.is_signed())))
    }

    pub fn unary(self, op: Unary) -> Self {
        self.code.op(self.ty, Op::Unary(op, self.id))
    }

    /// Applies `op` to whole registers. The result may lie outside a narrow type's range; see
    /// `wrapped`.
    pub fn binary(self, op: Binary, other: impl IntoScalar<'a>) -> Self {
        self.code.op(self.ty, Op::Binary(op, self.id, other.beside(self).id))
    }

    /// Wraps a register's value into a narrow type.
    pub fn wrapped(self) -> Self {
        match self.ty {
            Primitive::Int { bits: bits @ ..32, signed: true } => {
                let spare = self.code.constant(U32, (32 - bits).into());
                self.binary(Binary::Shl, spare).binary(Binary::ShrS, spare)
            }
            Primitive::Int { bits: ..32, .. } => self & self.greatest(),
            _ => self,
        }
    }

    fn compare(self, [unsigned, signed, float]: [Compare; 3], other: impl IntoScalar<'a>) -> Self {
        let other = other.beside(self);
        let (op, a, b) = match self.ty {
            Primitive::Bool => (unsigned, self.cast(U32), other.cast(U32)),
            Primitive::Int { signed: false, .. } => (unsigned, self, other),
            Primitive::Int { signed: true, .. } => (signed, self, other),
            Primitive::F32 | Primitive::F64 => (float, self, other),
        };
        self.code.op(Primitive::Bool, Op::Compare(op, a.id, b.id))
    }

    pub fn equals(self, other: impl IntoScalar<'a>) -> Self {
        self.compare([Compare::Eq, Compare::Eq, Compare::FEq], other)
    }

    pub fn differs(self, other: impl IntoScalar<'a>) -> Self {
        self.compare([Compare::Ne, Compare::Ne, Compare::FNe], other)
    }

    pub fn below(self, other: impl IntoScalar<'a>) -> Self {
        self.compare([Compare::LtU, Compare::LtS, Compare::FLt], other)
    }

    pub fn at_most(self, other: impl IntoScalar<'a>) -> Self {
        self.compare([Compare::LeU, Compare::LeS, Compare::FLe], other)
    }

    pub fn above(self, other: impl IntoScalar<'a>) -> Self {
        other.beside(self).below(self)
    }

    pub fn at_least(self, other: impl IntoScalar<'a>) -> Self {
        other.beside(self).at_most(self)
    }

    /// Whether a range with these bounds contains it.
    pub fn is_within(self, low: Option<Self>, high: Option<Self>, inclusive: bool) -> Self {
        let under = |high| if inclusive { self.at_most(high) } else { self.below(high) };
        let tests = low.map(|low| self.at_least(low)).into_iter().chain(high.map(under));
        tests.fold(self.code.bool(true), |all, test| all & test)
    }

    /// `if self { then } else { otherwise }`.
    pub fn select(self, then: Self, otherwise: impl IntoScalar<'a>) -> Self {
        self.code.op(then.ty, Op::Select(self.id, then.id, otherwise.beside(then).id))
    }

    pub fn min(self, other: Self) -> Self {
        match self.is_float() {
            true => self.binary(Binary::FMin, other),
            false => other.below(self).select(other, self),
        }
    }

    pub fn max(self, other: Self) -> Self {
        match self.is_float() {
            true => self.binary(Binary::FMax, other),
            false => other.below(self).select(self, other),
        }
    }

    pub fn abs(self) -> Self {
        if self.is_float() { self.unary(Unary::FAbs) } else { self.below(0).select(-self, self) }
    }

    fn arithmetic(self, integer: Binary, float: Binary, other: impl IntoScalar<'a>) -> Self {
        self.binary(if self.is_float() { float } else { integer }, other).wrapped()
    }

    /// Shifts by the count's low bits, as `wrapping_shl` does.
    fn shift(self, op: Binary, count: Self) -> Self {
        self.binary(op, count.cast(U32) & i64::from(self.width() - 1))
    }
}

macro_rules! operators {
    ($($operator:ident $name:ident($a:ident, $b:ident) = $result:expr;)*) => {$(
        impl<'a, O: IntoScalar<'a>> ops::$operator<O> for Scalar<'a> {
            type Output = Self;

            fn $name(self, other: O) -> Self {
                let ($a, $b) = (self, other.beside(self));
                $result
            }
        }
    )*};
}

operators! {
    Add add(a, b) = a.arithmetic(Binary::Add, Binary::FAdd, b);
    Sub sub(a, b) = a.arithmetic(Binary::Sub, Binary::FSub, b);
    Mul mul(a, b) = a.arithmetic(Binary::Mul, Binary::FMul, b);
    BitAnd bitand(a, b) = a.binary(Binary::And, b);
    BitOr bitor(a, b) = a.binary(Binary::Or, b);
    BitXor bitxor(a, b) = a.binary(Binary::Xor, b);
    Shl shl(a, b) = a.shift(Binary::Shl, b).wrapped();
    Shr shr(a, b) = a.shift(if a.is_signed() { Binary::ShrS } else { Binary::ShrU }, b);
}

impl ops::Not for Scalar<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Unary::Not).wrapped()
    }
}

impl ops::Neg for Scalar<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.is_float() { self.unary(Unary::FNeg) } else { self.like(0) - self }
    }
}
