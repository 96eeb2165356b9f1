//! Writes arithmetic and conversions, with constants folded and identities applied.

use super::Builder;
use crate::ir::*;
use omp_ir::{Binary, Constant, Convert, Handle, Type, Unary, evaluate};

/// How many operations deep the bits of an integer are followed.
pub(super) const BITS_DEPTH: u32 = 4;

impl Builder {
    /// The constant that a kernel IR operation gives, if `operands` are constants.
    pub(super) fn fold<const N: usize>(
        &mut self,
        ty: Ty,
        operands: [Value; N],
        op: impl FnOnce([omp_ir::Value; N]) -> omp_ir::Op,
    ) -> Option<Value> {
        let constants = operands.map(|operand| self.constant(operand));
        if constants.contains(&None) {
            return None;
        }
        let op = op(std::array::from_fn(Handle::new));
        let result = evaluate(&op, |it| constants[it.index()].expect("all are constants"))?;
        Some(self.literal(ty, result.ok()?.bits))
    }

    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        let ty = self.ty(a);
        match (op, self.op(a)) {
            (Unary::Not, Op::Unary(Unary::Not, original)) => original,
            (Unary::ApproxSqrt, _) => self.unary(Unary::Sqrt, a),
            _ => (self.fold(ty, [a], |[a]| omp_ir::Op::Unary(op, a)))
                .or_else(|| self.expand_unary(op, a))
                .unwrap_or_else(|| self.pure(ty, Op::Unary(op, a))),
        }
    }

    /// Any operation but a division; see [`Self::divide`].
    pub fn binary(&mut self, op: Binary, mut a: Value, mut b: Value) -> Value {
        use Binary::*;
        if self.ty(a).bits != self.ty(b).bits {
            debug_assert!(self.ty(a).is_mask());
            [a, b] = [a, b].map(|mask| self.resize(mask, self.mask_bits));
        }
        debug_assert_eq!(self.ty(a), self.ty(b), "{op:?}");
        let rank = |it: Value| (self.constant(it).is_some(), it.index());
        if matches!(op, Add | Mul | MulHighU | And | Or | Xor | FAdd | FMul) && rank(a) > rank(b) {
            (a, b) = (b, a);
        }
        let (ty, op) = (self.ty(a), if op == ApproxDiv { FDiv } else { op });
        (self.fold(ty, [a, b], |[a, b]| omp_ir::Op::Binary(op, a, b)))
            .or_else(|| self.identity(op, a, b))
            .or_else(|| self.expand_binary(op, a, b))
            .unwrap_or_else(|| self.pure(ty, Op::Binary(op, a, b)))
    }

    pub fn binary_with(&mut self, op: Binary, a: Value, bits: u64) -> Value {
        let b = self.like(a, bits);
        self.binary(op, a, b)
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Add, a, b)
    }

    pub fn sub(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Sub, a, b)
    }

    pub fn mul(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Mul, a, b)
    }

    pub fn special(&mut self, op: Special, a: Value, b: Value) -> Value {
        self.pure(self.ty(a), Op::Special(op, a, b))
    }

    fn identity(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        use Binary::*;
        let Some(Constant { ty, bits }) = self.constant(b) else {
            return match (op, self.op(a), self.op(b)) {
                (And | Or, ..) if a == b => Some(a),
                (Sub | Xor, ..) if a == b => Some(self.like(a, 0)),
                (Sub, Op::Binary(Add, x, y), _) if x == b || y == b => {
                    Some(if x == b { y } else { x })
                }
                (And, Op::Unary(Unary::Not, off), _) if self.ty(a).is_vector() => {
                    Some(self.special(Special::AndNot, off, b))
                }
                (And, _, Op::Unary(Unary::Not, off)) if self.ty(a).is_vector() => {
                    Some(self.special(Special::AndNot, off, a))
                }
                _ => None,
            };
        };
        let ones = Constant::new(ty, u64::MAX).bits;
        Some(match (op, self.op(a)) {
            (Add | Sub | Or | Xor | Shl | ShrU | ShrS, _) if bits == 0 => a,
            (Mul | MulHighU | And, _) if bits == 0 => b,
            (And, _) if self.possible_bits(a, BITS_DEPTH) & !bits == 0 => a,
            (Or, _) if bits == ones => b,
            (Xor, _) if bits == ones => self.not(a),
            (Sub, _) => self.binary_with(Add, a, bits.wrapping_neg()),
            (Mul, _) if bits.is_power_of_two() => self.binary_with(Shl, a, bits.ilog2().into()),
            (Mul, _) if bits.count_ones() == 2 && self.ty(a).is_vector() => {
                let [low, high] = [bits.trailing_zeros(), bits.ilog2()]
                    .map(|it| self.binary_with(Shl, a, it.into()));
                self.add(low, high)
            }
            (Add, Op::Binary(Add, rest, earlier)) => {
                self.binary_with(Add, rest, bits.wrapping_add(self.constant(earlier)?.bits))
            }
            _ => return None,
        })
    }

    /// The bits of an integer that may be set, as far as `depth` operations show.
    pub(super) fn possible_bits(&self, a: Value, depth: u32) -> u64 {
        let of = |it| self.possible_bits(it, depth - 1);
        let count = |it| self.constant(it).map(|it| it.bits as u32);
        let possible = match self.op(a) {
            Op::Constant(bits) => bits,
            Op::Load(access) => u64::MAX >> (64 - 8 * access.bytes),
            _ if depth == 0 => u64::MAX,
            Op::Splat(x) | Op::Convert(Convert::ZeroExtend, x) => of(x),
            Op::Binary(Binary::And, x, y) => of(x) & of(y),
            Op::Binary(Binary::Or, x, y) | Op::Select(_, x, y) => of(x) | of(y),
            Op::Binary(Binary::Shl, x, y) if let Some(it) = count(y) => of(x).wrapping_shl(it),
            Op::Binary(Binary::ShrU, x, y) if let Some(it) = count(y) => of(x).wrapping_shr(it),
            _ => u64::MAX,
        };
        possible & u64::MAX >> (64 - self.element(a).bits())
    }

    pub fn convert(&mut self, op: Convert, a: Value, to: Type) -> Value {
        use Convert::*;
        let ty = self.ty(a).of(to);
        match (op, self.op(a)) {
            (Truncate, Op::Convert(ZeroExtend | SignExtend, original))
            | (Bitcast, Op::Convert(Bitcast, original)) => original,
            (Truncate, Op::Series(stride)) => self.series(ty, stride),
            (Truncate | ZeroExtend | SignExtend, Op::Splat(scalar)) => {
                let converted = self.convert(op, scalar, to);
                self.splat(converted, ty.lanes)
            }
            _ => (self.fold(ty, [a], |[a]| omp_ir::Op::Convert(op, a, to)))
                .or_else(|| self.expand_conversion(op, a, to))
                .unwrap_or_else(|| self.pure(ty, Op::Convert(op, a))),
        }
    }

    /// An integer as one of type `to`, extended with zeros or truncated.
    pub fn cast(&mut self, a: Value, to: Type) -> Value {
        match (self.element(a), to) {
            (Type::I32, Type::I64) => self.convert(Convert::ZeroExtend, a, to),
            (Type::I64, Type::I32) => self.convert(Convert::Truncate, a, to),
            _ => a,
        }
    }

    /// Each lane's number times `stride`.
    pub fn series(&mut self, ty: Ty, stride: i64) -> Value {
        self.pure(ty, Op::Series(Constant::new(ty.element, stride as u64).signed()))
    }

    /// A scalar in each of `lanes` lanes. A vector stays as it is.
    pub fn splat(&mut self, a: Value, lanes: u8) -> Value {
        let scalar = self.ty(a);
        if scalar.lanes == lanes {
            return a;
        }
        let bits = if scalar.element == Type::Bool { self.mask_bits } else { scalar.bits };
        let ty = Ty { lanes, bits, ..scalar };
        match self.op(a) {
            Op::Constant(bits) => self.literal(ty, bits),
            _ => self.pure(ty, Op::Splat(a)),
        }
    }
}
