//! The types that operations take, and the capabilities that they need.

use crate::*;

impl Type {
    /// Its width in bits.
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 => 64,
        }
    }

    /// Whether it is `I32` or `I64`.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }

    /// Whether it is `F32` or `F64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

impl Unary {
    /// Whether it takes an operand of this type.
    pub fn accepts(self, ty: Type) -> bool {
        use Unary::*;
        match self {
            Not => !ty.is_float(),
            CountOnes | LeadingZeros | ReverseBits => ty == Type::I32,
            FNeg | FAbs | Floor | Ceil | Trunc | RoundEven | Sqrt | ApproxSqrt => ty.is_float(),
            ApproxExp2 | ApproxLog2 | ApproxSin | ApproxCos => ty == Type::F32,
        }
    }
}

impl Binary {
    /// Whether it takes a first operand of this type.
    pub fn accepts(self, ty: Type) -> bool {
        use Binary::*;
        match self {
            Add | Sub | Mul | MulHighU | DivU | RemU | DivS | Shl | ShrU | ShrS => ty.is_integer(),
            And | Or | Xor => !ty.is_float(),
            FAdd | FSub | FMul | FDiv | ApproxDiv | FMin | FMax => ty.is_float(),
        }
    }

    /// The type of the second operand, given that of the first.
    pub fn second_operand(self, first: Type) -> Type {
        if matches!(self, Self::Shl | Self::ShrU | Self::ShrS) { Type::I32 } else { first }
    }
}

impl Compare {
    /// Whether it takes operands of this type.
    pub fn accepts(self, ty: Type) -> bool {
        use Compare::*;
        match self {
            Eq | Ne | LtU | LeU | LtS | LeS => ty.is_integer(),
            FEq | FNe | FLt | FLe => ty.is_float(),
        }
    }
}

impl Convert {
    /// Whether it converts between these types.
    pub fn accepts(self, from: Type, to: Type) -> bool {
        use Convert::*;
        match self {
            ZeroExtend | SignExtend => (from, to) == (Type::I32, Type::I64),
            Truncate => (from, to) == (Type::I64, Type::I32),
            SignedToFloat | UnsignedToFloat => from.is_integer() && to.is_float(),
            FloatToSigned | FloatToUnsigned => from.is_float() && to.is_integer(),
            FloatToFloat => from.is_float() && to.is_float() && from != to,
            FloatToHalf => (from, to) == (Type::F32, Type::I32),
            HalfToFloat => (from, to) == (Type::I32, Type::F32),
            Bitcast => from.bits() == to.bits() && from != to,
        }
    }
}

impl Atomic {
    /// Whether it takes an operand of this type.
    pub fn accepts(self, ty: Type) -> bool {
        if self == Self::FAdd { ty.is_float() } else { ty.is_integer() }
    }
}

impl Op {
    /// Whether devices may differ in its result by more than the choice of a NaN or a zero.
    pub fn is_approximate(&self) -> bool {
        use Unary::*;
        matches!(
            self,
            Self::Unary(ApproxSqrt | ApproxExp2 | ApproxLog2 | ApproxSin | ApproxCos, _)
                | Self::Binary(Binary::ApproxDiv, ..)
                | Self::MulAdd(Fusion::Either, ..)
        )
    }
}

impl Capabilities {
    /// The name of a capability that `op` needs and the device lacks. It ignores what `op`'s types
    /// and memory cells need.
    pub fn missing_for(&self, op: &Op) -> Option<&'static str> {
        let (present, name) = match op {
            Op::Binary(Binary::FDiv, ..) => (self.exact_division, "exact_division"),
            Op::Unary(Unary::Sqrt, _) => (self.exact_sqrt, "exact_sqrt"),
            Op::Unary(
                Unary::ApproxExp2 | Unary::ApproxLog2 | Unary::ApproxSin | Unary::ApproxCos,
                _,
            ) => (self.approximate_functions, "approximate_functions"),
            Op::Convert(Convert::FloatToHalf | Convert::HalfToFloat, ..) => {
                (self.half_conversions, "half_conversions")
            }
            Op::MulAdd(Fusion::Fused, ..) => (self.fused_mul_add, "fused_mul_add"),
            Op::Atomic(Atomic::FAdd, Address::Buffer { cell, .. }, _) => {
                (self.atomic_fadd[usize::from(*cell == Cell::F64)], "atomic_fadd")
            }
            Op::ShuffleXor { .. }
            | Op::Query(Query::Lane | Query::Subgroup | Query::SubgroupSize) => {
                (self.subgroups, "subgroups")
            }
            _ => return None,
        };
        (!present).then_some(name)
    }
}
