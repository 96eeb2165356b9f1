//! The float operations whose GLSL.std.450 instructions are undefined for NaN, infinities or the
//! sign of zero. `SignedZeroInfNanPreserve` covers none of those instructions.

use super::Emitter;
use omp_ir::{Binary, Type, Unary, Value};
use rspirv::spirv::{GlslStd450Op as Glsl, Op, Word};

/// The integer type of a float's bits, and its sign bit.
fn integer_of(ty: Type) -> (Type, u64) {
    (if ty == Type::F64 { Type::I64 } else { Type::I32 }, 1 << (ty.bits() - 1))
}

impl Emitter<'_> {
    pub(super) fn absolute(&mut self, ty: Type, x: Word) -> Word {
        let magnitude = self.masked(ty, x, integer_of(ty).1 - 1);
        self.module.op(Op::Bitcast, ty, &[magnitude])
    }

    /// `FMin` or `FMax`. If one operand is NaN, the result is the other.
    pub(super) fn extreme(&mut self, op: Binary, ty: Type, [a, b]: [Value; 2]) -> Word {
        let ordered = self.operands(if op == Binary::FMin { [a, b] } else { [b, a] });
        let is_better = self.module.op(Op::FOrdLessThan, Type::Bool, &ordered);
        let twice = self.operands([b, b]);
        let is_alone = self.module.op(Op::FUnordNotEqual, Type::Bool, &twice);
        let wins = self.module.op(Op::LogicalOr, Type::Bool, &[is_better, is_alone]);
        let [a, b] = self.operands([a, b]);
        self.module.op(Op::Select, ty, &[wins, a, b])
    }

    /// A rounding to a whole number. It keeps the sign of `x`, and all of an `x` that is too large to
    /// have a fraction.
    pub(super) fn rounded(&mut self, op: Unary, ty: Type, x: Word) -> Word {
        let whole = match op {
            Unary::Floor => self.module.glsl(Glsl::Floor, ty, &[x]),
            Unary::Ceil => self.module.glsl(Glsl::Ceil, ty, &[x]),
            _ if ty == Type::F64 => self.round_double(op, x),
            Unary::Trunc => self.module.glsl(Glsl::Trunc, ty, &[x]),
            _ => self.module.glsl(Glsl::RoundEven, ty, &[x]),
        };
        let (integer, sign) = integer_of(ty);
        let (mut size, mut least_whole) =
            (self.masked(ty, x, sign - 1), f32::EPSILON.recip().to_bits());
        if ty == Type::F64 {
            // The high halves decide, and NVIDIA's driver gets some comparisons of 64 bits wrong.
            let operands = [size, self.module.i32(32)];
            let high = self.module.op(Op::ShiftRightLogical, integer, &operands);
            size = self.module.op(Op::UConvert, Type::I32, &[high]);
            least_whole = (f64::EPSILON.recip().to_bits() >> 32) as u32;
        }
        let sizes = [size, self.module.i32(least_whole)];
        let has_fraction = self.module.op(Op::ULessThan, Type::Bool, &sizes);
        let parts = [self.masked(ty, whole, sign - 1), self.masked(ty, x, sign)];
        let signed = self.module.op(Op::BitwiseOr, integer, &parts);
        let signed = self.module.op(Op::Bitcast, ty, &[signed]);
        self.module.op(Op::Select, ty, &[has_fraction, signed, x])
    }

    /// `Trunc` or `RoundEven` of an `f64`, as a choice between the floor and the ceiling. The
    /// built-ins won't do: without AVX-512, lavapipe 22.3 rounds a double through a 32-bit integer.
    fn round_double(&mut self, op: Unary, x: Word) -> Word {
        let [zero, half] = [0.0, 0.5].map(|it: f64| self.module.constant(Type::F64, it.to_bits()));
        let [floor, ceiling] =
            [Glsl::Floor, Glsl::Ceil].map(|it| self.module.glsl(it, Type::F64, &[x]));
        let goes_up = if op == Unary::Trunc {
            self.module.op(Op::FOrdLessThan, Type::Bool, &[x, zero])
        } else {
            let fraction = self.exact(Op::FSub, Type::F64, &[x, floor]);
            let halved = self.exact(Op::FMul, Type::F64, &[floor, half]);
            let whole_halves = self.module.glsl(Glsl::Floor, Type::F64, &[halved]);
            let is_odd = self.module.op(Op::FOrdLessThan, Type::Bool, &[whole_halves, halved]);
            let [from_half, past_half] = [Op::FOrdLessThanEqual, Op::FOrdLessThan]
                .map(|test| self.module.op(test, Type::Bool, &[half, fraction]));
            self.module.op(Op::Select, Type::Bool, &[is_odd, from_half, past_half])
        };
        self.module.op(Op::Select, Type::F64, &[goes_up, ceiling, floor])
    }

    /// The bits of the float `x` that are in `mask`.
    fn masked(&mut self, ty: Type, x: Word, mask: u64) -> Word {
        let integer = integer_of(ty).0;
        let operands =
            [self.module.op(Op::Bitcast, integer, &[x]), self.module.constant(integer, mask)];
        self.module.op(Op::BitwiseAnd, integer, &operands)
    }
}
