//! How the text form spells each type and operation.

use crate::*;
use std::fmt;

macro_rules! mnemonics {
    ($($enum:ident { $($variant:ident $text:literal),* $(,)? })*) => {$(
        impl $enum {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(super) fn from_mnemonic(text: &str) -> Option<Self> {
                match text {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl fmt::Display for $enum {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$variant => $text),* })
            }
        }
    )*};
}

mnemonics! {
    Type { Bool "bool", I32 "i32", I64 "i64", F32 "f32", F64 "f64" }
    Cell { U8 "u8", U16 "u16", I32 "i32", I64 "i64", F32 "f32", F64 "f64" }
    Space { Private "private", Team "team" }
    Query {
        Thread "thread", Team "team", Teams "teams",
        Lane "lane", Subgroup "subgroup", SubgroupSize "subgroup_size",
    }
    Unary {
        Not "not", CountOnes "count_ones", LeadingZeros "leading_zeros", ReverseBits "reverse_bits",
        FNeg "fneg", FAbs "fabs", Floor "floor", Ceil "ceil", Trunc "trunc", RoundEven "round_even",
        Sqrt "sqrt", ApproxSqrt "approx_sqrt", ApproxExp2 "approx_exp2", ApproxLog2 "approx_log2",
        ApproxSin "approx_sin", ApproxCos "approx_cos",
    }
    Binary {
        Add "add", Sub "sub", Mul "mul", MulHighU "mul_high_u",
        DivU "div_u", RemU "rem_u", DivS "div_s",
        And "and", Or "or", Xor "xor", Shl "shl", ShrU "shr_u", ShrS "shr_s",
        FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", ApproxDiv "approx_div",
        FMin "fmin", FMax "fmax",
    }
    Compare {
        Eq "eq", Ne "ne", LtU "lt_u", LeU "le_u", LtS "lt_s", LeS "le_s",
        FEq "feq", FNe "fne", FLt "flt", FLe "fle",
    }
    Fusion { Fused "fused_mul_add", Either "mul_add" }
    Convert {
        ZeroExtend "zero_extend", SignExtend "sign_extend", Truncate "truncate",
        SignedToFloat "signed_to_float", UnsignedToFloat "unsigned_to_float",
        FloatToSigned "float_to_signed", FloatToUnsigned "float_to_unsigned",
        FloatToFloat "float_to_float", Bitcast "bitcast",
        FloatToHalf "float_to_half", HalfToFloat "half_to_float",
    }
    Atomic {
        Add "add", And "and", Or "or", Xor "xor",
        MinU "min_u", MaxU "max_u", MinS "min_s", MaxS "max_s", Exchange "exchange",
        FAdd "fadd",
    }
}
