//! The instructions that only compute, with the types that the manual allows for each.

use super::lanes::{Lanes, Scalar, map};
use super::types::*;
use half::f16;

/// An instruction's meaning, and the types of its operands.
pub struct Operation {
    pub lanes: Lanes,
    pub result: Type,
    pub sources: &'static [Type],
}

/// An operation on numbers. After `raw`, it is on the registers' bits instead.
macro_rules! op {
    (raw $($source:ident: $ty:ident),+ => $result:ident, $body:expr) => {
        Operation {
            lanes: |file, rows, mask| map(file, rows, mask, |[$($source,)+ ..]| $body),
            result: $result,
            sources: &[$($ty),+],
        }
    };
    ($($source:ident: $ty:ident),+ => $result:ident, $body:expr) => {
        op!(raw $($source: $ty),+ => $result, {
            $(let $source = <$ty>::decode($source);)+
            <$result>::encode($body)
        })
    };
}

/// `$value` with `T` standing for `$ty`, if that is one of the listed types.
macro_rules! over {
    ($ty:expr, [$($name:ident)+], $value:expr) => {
        match $ty {
            $($name => {
                #[allow(dead_code)]
                type T = $name;
                #[allow(dead_code)]
                const T: Type = $name;
                Some($value)
            })+
            _ => None,
        }
    };
}

/// The instruction whose name is `stem`, a dot and `ty`.
pub fn operation(stem: &str, ty: Type) -> Option<Operation> {
    [data, integer, logic, float, comparison, conversion].iter().find_map(|table| table(stem, ty))
}

/// `mov.b64` from a pair of registers.
pub fn join_halves() -> Lanes {
    op!(low: U32, high: U32 => U64, u64::from(high) << 32 | u64::from(low)).lanes
}

/// `mov.b64` to a pair of registers, the low one first.
pub fn halves() -> [Lanes; 2] {
    [op!(a: U64 => U32, a as u32).lanes, op!(a: U64 => U32, (a >> 32) as u32).lanes]
}

fn data(stem: &str, ty: Type) -> Option<Operation> {
    match stem {
        "mov" => over!(ty, [P B32 B64 U32 U64 S32 S64 F32 F64], op!(raw a: T => T, a)),
        "selp" => over!(ty, [B32 B64 U32 U64 S32 S64 F32 F64],
            op!(raw a: T, b: T, c: P => T, if c & 1 != 0 { a } else { b })),
        // The generic address of global memory is its global address.
        "cvta.to.global" => over!(ty, [U64], op!(raw a: T => T, a)),
        _ => None,
    }
}

fn integer(stem: &str, ty: Type) -> Option<Operation> {
    macro_rules! binary {
        (|$a:ident, $b:ident| $body:expr) => {
            over!(ty, [U32 U64 S32 S64], op!($a: T, $b: T => T, $body))
        };
    }
    match stem {
        "add" => binary!(|a, b| a.wrapping_add(b)),
        "sub" => binary!(|a, b| a.wrapping_sub(b)),
        "mul.lo" => binary!(|a, b| a.wrapping_mul(b)),
        "mul.hi" => binary!(|a, b| ((a as i128).wrapping_mul(b as i128) >> T::BITS) as T),
        // Dividing by zero gives an unspecified value, and no fault.
        "div" => binary!(|a, b| a.checked_div(b).unwrap_or(!0)),
        "rem" => over!(ty, [U32 U64], op!(a: T, b: T => T, a.checked_rem(b).unwrap_or(!0))),
        "mad.lo" => {
            over!(ty, [U32 S32], op!(a: T, b: T, c: T => T, a.wrapping_mul(b).wrapping_add(c)))
        }
        "mul.wide" => over!(ty, [U32], op!(a: T, b: T => U64, a as u64 * b as u64)),
        "bfe" => over!(
            ty,
            [U32],
            op!(a: T, start: T, len: T => T,
            a.unbounded_shr(start & 0xFF) & !T::MAX.unbounded_shl(len & 0xFF))
        ),
        "mad.wide" => {
            over!(ty, [U32 S32], op!(a: T, b: T, c: U64 => U64,
                (a as u64).wrapping_mul(b as u64).wrapping_add(c)))
        }
        "popc" => over!(ty, [B32 B64], op!(a: T => U32, a.count_ones())),
        "clz" => over!(ty, [B32 B64], op!(a: T => U32, a.leading_zeros())),
        "brev" => over!(ty, [B32 B64], op!(a: T => T, a.reverse_bits())),
        _ => None,
    }
}

fn logic(stem: &str, ty: Type) -> Option<Operation> {
    match stem {
        "and" => over!(ty, [P B32 B64], op!(a: T, b: T => T, a & b)),
        "or" => over!(ty, [P B32 B64], op!(a: T, b: T => T, a | b)),
        "xor" => over!(ty, [P B32 B64], op!(a: T, b: T => T, a ^ b)),
        "not" => over!(ty, [P B32 B64], op!(a: T => T, !a)),
        // A count is clamped to the width, not wrapped.
        "shl" => over!(ty, [B32 B64], op!(a: T, b: U32 => T, a.unbounded_shl(b))),
        "shr" => over!(ty, [B32 B64 U32 U64 S32 S64], op!(a: T, b: U32 => T, a.unbounded_shr(b))),
        _ => None,
    }
}

fn float(stem: &str, ty: Type) -> Option<Operation> {
    macro_rules! exact {
        (|$($source:ident),+| $body:expr) => {
            over!(ty, [F32 F64], op!($($source: T),+ => T, $body))
        };
    }
    macro_rules! approximate {
        (|$($source:ident),+| $body:expr) => {
            over!(ty, [F32], op!($($source: T),+ => T, T::from_bits(T::to_bits($body) & !1)))
        };
    }
    match stem {
        "add.rn" => exact!(|a, b| a + b),
        "sub.rn" => exact!(|a, b| a - b),
        "mul.rn" => exact!(|a, b| a * b),
        "div.rn" => exact!(|a, b| a / b),
        "fma.rn" => exact!(|a, b, c| a.mul_add(b, c)),
        "sqrt.rn" => exact!(|a| a.sqrt()),
        "neg" => exact!(|a| -a),
        "abs" => exact!(|a| a.abs()),
        // A NaN loses to a number, and +0 is greater than -0.
        "min" => {
            exact!(|a, b| if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_lt() { a } else { b })
        }
        "max" => {
            exact!(|a, b| if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_gt() { a } else { b })
        }
        // It multiplies by a reciprocal, which is zero beyond 2^126.
        "div.approx" => approximate!(|a, b| if b.abs() > 1.0 / T::MIN_POSITIVE {
            a * T::copysign(0.0, b)
        } else {
            a / b
        }),
        "sqrt.approx" => approximate!(|a| a.sqrt()),
        "ex2.approx" => approximate!(|a| a.exp2()),
        "lg2.approx" => approximate!(|a| a.log2()),
        "sin.approx" => approximate!(|a| a.sin()),
        "cos.approx" => approximate!(|a| a.cos()),
        _ => None,
    }
}

fn comparison(stem: &str, ty: Type) -> Option<Operation> {
    macro_rules! test {
        ($types:tt, |$a:ident, $b:ident| $body:expr) => {
            over!(ty, $types, op!($a: T, $b: T => P, $body))
        };
    }
    match stem.strip_prefix("setp.")? {
        "eq" => test!([B32 B64 U32 U64 S32 S64 F32 F64], |a, b| a == b),
        // Only the unordered `neu` is true with a NaN.
        "ne" => test!([B32 B64 U32 U64 S32 S64], |a, b| a != b)
            .or(test!([F32 F64], |a, b| a != b && !a.is_nan() && !b.is_nan())),
        "neu" => test!([F32 F64], |a, b| a != b),
        "gtu" => test!([F32 F64], |a, b| a > b || a.is_nan() || b.is_nan()),
        "lt" => test!([U32 U64 S32 S64 F32 F64], |a, b| a < b),
        "le" => test!([U32 U64 S32 S64 F32 F64], |a, b| a <= b),
        "gt" => test!([U32 U64 S32 S64 F32 F64], |a, b| a > b),
        "ge" => test!([U32 U64 S32 S64 F32 F64], |a, b| a >= b),
        "lo" => test!([U32 U64], |a, b| a < b),
        "ls" => test!([U32 U64], |a, b| a <= b),
        "hi" => test!([U32 U64], |a, b| a > b),
        "hs" => test!([U32 U64], |a, b| a >= b),
        _ => None,
    }
}

/// A rounding is required wherever a conversion may be inexact, and is illegal elsewhere.
fn conversion(stem: &str, ty: Type) -> Option<Operation> {
    macro_rules! cast {
        ($from:tt => $to:ident) => { over!(ty, $from, op!(a: T => $to, a as $to)) };
    }
    // It saturates. A NaN gives zero only between 32-bit types, and else the top bit alone.
    macro_rules! truncate {
        ($to:ident) => {
            over!(ty, [F32 F64], op!(a: T => $to, {
                let narrow = T.bits() == 32 && $to.bits() == 32;
                if a.is_nan() && !narrow { 1 << ($to.bits() - 1) } else { a as $to }
            }))
        };
    }
    let (rounding, to) = stem.strip_prefix("cvt")?.rsplit_once('.')?;
    match (rounding, Type::parse(to)?) {
        ("", U32) if ty == U16 => Some(op!(raw a: U16 => U32, a)),
        ("", U16) => over!(ty, [U32], op!(raw a: T => U16, a & 0xffff)),
        ("", F32) if ty == F16 => {
            Some(op!(raw a: F16 => F32, f16::from_bits(a as u16).to_f32().encode()))
        }
        // Every NaN gives the same one.
        (".rn", F16) => over!(
            ty,
            [F32],
            op!(raw a: T => F16, match T::decode(a) {
                nan if nan.is_nan() => 0x7fff,
                number => f16::from_f32(number).to_bits().into(),
            })
        ),
        ("", U32) => cast!([U32 U64 S32 S64] => U32),
        ("", U64) => cast!([U32 U64 S32 S64] => U64),
        ("", S32) => cast!([U32 U64 S32 S64] => S32),
        ("", S64) => cast!([U32 U64 S32 S64] => S64),
        ("", F64) => cast!([F32] => F64),
        (".rn", F32) => cast!([U32 U64 S32 S64 F64] => F32),
        (".rn", F64) => cast!([U32 U64 S32 S64] => F64),
        (".rzi", U32) => truncate!(U32),
        (".rzi", U64) => truncate!(U64),
        (".rzi", S32) => truncate!(S32),
        (".rzi", S64) => truncate!(S64),
        (_, to) if to != ty => None,
        (".rni", _) => over!(ty, [F32 F64], op!(a: T => T, a.round_ties_even())),
        (".rzi", _) => over!(ty, [F32 F64], op!(a: T => T, a.trunc())),
        (".rmi", _) => over!(ty, [F32 F64], op!(a: T => T, a.floor())),
        (".rpi", _) => over!(ty, [F32 F64], op!(a: T => T, a.ceil())),
        _ => None,
    }
}

/// The value that `atom` stores, from the old one and the operands `b` and `c`.
pub fn atomic(name: &str, ty: Type) -> Option<fn(u64, u64, u64) -> u64> {
    macro_rules! update {
        ($types:tt, $combine:expr) => {
            over!(ty, $types, |old, b, _| T::encode($combine(T::decode(old), T::decode(b))))
        };
    }
    match name {
        // In global memory, the hardware flushes its operands and its result.
        "add" if ty == F32 => Some(|old, b, _| {
            let flush = |x: f32| if x.is_subnormal() { 0f32.copysign(x) } else { x };
            flush(flush(f32::decode(old)) + flush(f32::decode(b))).encode()
        }),
        "add" if ty == F64 => Some(|old, b, _| (f64::decode(old) + f64::decode(b)).encode()),
        "add" => update!([U32 S32 U64], T::wrapping_add),
        "min" => update!([U32 S32 U64 S64], T::min),
        "max" => update!([U32 S32 U64 S64], T::max),
        "and" => over!(ty, [B32 B64], |old, b, _| old & b),
        "or" => over!(ty, [B32 B64], |old, b, _| old | b),
        "xor" => over!(ty, [B32 B64], |old, b, _| old ^ b),
        "exch" => over!(ty, [B32 B64], |_, b, _| b),
        "cas" => over!(ty, [B32 B64], |old, b, c| if old == b { c } else { old }),
        _ => None,
    }
}
