//! Operations, and exactly what each means.
//!
//! Where an operation *needs* something of its operands, the kernel makes sure of it before the
//! operation executes. Float operations round to nearest even, keep infinities, NaN and signed
//! zeros, and are never fused or reassociated. NaN payloads are unspecified, and a device may flush
//! subnormals.

use crate::{Address, Buffer, Type, Value, Variable};

/// The right-hand side of a [`Let`](crate::Statement::Let).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Op {
    Constant(Constant),
    /// The kernel's argument word at this position, as an `I64`.
    Argument(u32),
    Query(Query),
    /// The buffer's base address modulo 4, as an `I32`.
    Misalignment(Buffer),
    /// The variable's current value.
    Get(Variable),
    Load(Address),
    Unary(Unary, Value),
    Binary(Binary, Value, Value),
    Compare(Compare, Value, Value),
    /// `a * b + c` on floats.
    MulAdd(Fusion, Value, Value, Value),
    /// The second operand if the first, a `Bool`, is true, else the third.
    Select(Value, Value, Value),
    /// A conversion to the given type.
    Convert(Convert, Value, Type),
    /// Updates a number in a buffer or a team array, and gives the old value. It is atomic across
    /// the whole device, with relaxed ordering.
    Atomic(Atomic, Address, Value),
    /// Like `Atomic`, on an integer: stores `new` if the old value equals `expected`. It never
    /// fails spuriously.
    CompareExchange {
        address: Address,
        expected: Value,
        new: Value,
    },
    /// The `I32` that the lane numbered `lane ^ mask` passes. All lanes of the subgroup execute it
    /// together, and `mask` is less than the subgroup's size.
    ShuffleXor {
        value: Value,
        mask: u32,
    },
}

/// A literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    /// Its type.
    pub ty: Type,
    /// Its bits, extended with zeros. A `Bool` is 0 or 1.
    pub bits: u64,
}

/// A thread's place in the launch, as an `I32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// The thread's number in its team.
    Thread,
    /// The team's number.
    Team,
    /// The number of teams.
    Teams,
    /// The thread's number in its subgroup (warp, wavefront).
    Lane,
    /// The subgroup's number in its team.
    Subgroup,
    /// Lanes per subgroup: a power of two, at most 128. Every subgroup is full.
    SubgroupSize,
}

/// An operation whose result has its operand's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Unary {
    /// On `Bool` and integers.
    Not,
    /// On `I32` only.
    CountOnes,
    /// On `I32` only. It gives 32 for zero.
    LeadingZeros,
    /// On `I32` only.
    ReverseBits,
    FNeg,
    FAbs,
    Floor,
    Ceil,
    Trunc,
    RoundEven,
    /// Correctly rounded. Needs [`exact_sqrt`](crate::Capabilities::exact_sqrt).
    Sqrt,
    /// The hardware's quick square root, good to about 21 bits or more for normal numbers.
    ApproxSqrt,
    /// The hardware's instruction, on `F32` only.
    ApproxExp2,
    /// The hardware's instruction, on `F32` only.
    ApproxLog2,
    /// The hardware's instruction, on `F32` only, in radians.
    ApproxSin,
    /// The hardware's instruction, on `F32` only, in radians.
    ApproxCos,
}

/// An operation whose operands and result have one type, except for a shift's count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Binary {
    /// Wraps, as do `Sub` and `Mul`.
    Add,
    Sub,
    Mul,
    /// The high half of the unsigned product.
    MulHighU,
    /// Needs a divisor other than zero, as do `RemU` and `DivS`.
    DivU,
    RemU,
    /// Rounds towards zero, and needs operands other than `MIN / -1`. There is no signed
    /// remainder, since drivers disagree about it.
    DivS,
    /// On `Bool` and integers, as are `Or` and `Xor`.
    And,
    Or,
    Xor,
    /// Every shift needs an `I32` count that is less than the width.
    Shl,
    ShrU,
    ShrS,
    FAdd,
    FSub,
    FMul,
    /// Correctly rounded. Needs [`exact_division`](crate::Capabilities::exact_division).
    FDiv,
    /// The hardware's quick division, good to about 21 bits or more at moderate magnitudes.
    ApproxDiv,
    /// Gives the other operand if one is NaN, and either of two zeros, as does `FMax`.
    FMin,
    FMax,
}

/// A comparison of two operands of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Compare {
    /// On integers, as are all up to `LeS`.
    Eq,
    Ne,
    LtU,
    LeU,
    LtS,
    LeS,
    /// False with a NaN, as are `FLt` and `FLe`.
    FEq,
    /// True with a NaN.
    FNe,
    FLt,
    FLe,
}

/// How [`Op::MulAdd`] rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fusion {
    /// Once. Needs [`fused_mul_add`](crate::Capabilities::fused_mul_add).
    Fused,
    /// Once or twice, whichever is faster.
    Either,
}

/// A change of type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convert {
    /// `I32` to `I64`.
    ZeroExtend,
    /// `I32` to `I64`.
    SignExtend,
    /// `I64` to `I32`.
    Truncate,
    /// Any integer to any float.
    SignedToFloat,
    /// Any integer to any float.
    UnsignedToFloat,
    /// Any float to any integer, towards zero. Needs a value that fits.
    FloatToSigned,
    /// Any float to any integer, towards zero. Needs a value that fits.
    FloatToUnsigned,
    /// `F32` to `F64`, or back.
    FloatToFloat,
    /// `F32` to the bits of a 16-bit IEEE float, as an `I32`. A NaN gives any NaN. Needs
    /// [`half_conversions`](crate::Capabilities::half_conversions), as does `HalfToFloat`.
    FloatToHalf,
    /// The 16-bit float in the low bits of an `I32` to `F32`. Neither direction flushes subnormals.
    HalfToFloat,
    /// Between an integer and the float of its width.
    Bitcast,
}

/// The update that [`Op::Atomic`] makes. All but `FAdd` take an `I32` or an `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Atomic {
    Add,
    And,
    Or,
    Xor,
    MinU,
    MaxU,
    MinS,
    MaxS,
    Exchange,
    /// On a float in a buffer. It may flush an `F32`'s subnormals, even where nothing else does.
    /// Needs [`atomic_fadd`](crate::Capabilities::atomic_fadd).
    FAdd,
}
