//! Describes `half::f16` and `half::bf16`, and lists the functions that kernels can call.

use super::{companions, foreign_type};
use crate::{DoubleRounding, Field, Foreign, Visibility};
use half::{bf16, f16};

/// Finds how `f16::from_f64` rounds on this processor, from two numbers just above a tie.
fn double_rounding() -> DoubleRounding {
    let rounds_up = |excess: u64| {
        let tie = 1.0 + f16::EPSILON.to_f64() / 2.0;
        f16::from_f64(f64::from_bits(tie.to_bits() | excess)) != f16::ONE
    };
    match (rounds_up(1), rounds_up(1 << 31)) {
        (true, _) => DoubleRounding::Exact,
        (false, true) => DoubleRounding::ThroughSingle,
        (false, false) => DoubleRounding::HighWord,
    }
}

macro_rules! floats {
    ($($ty:ty)*) => {$(
        foreign_type! {
            $ty: Foreign::Half(double_rounding()),
            vec![Field {
                visibility: Visibility::Restricted { module: "half", path: &[] },
                ..Field::public("0", 0, u16::device_type())
            }],
            |value| value.to_bits(),
            |bits| Self::from_bits(bits)
        }
    )*};
}

floats!(f16 bf16);

companions! {
    Floats for [f16, bf16] {
        none: from_bits from_f32 from_f32_const from_f64 from_f64_const from_le_bytes from_be_bytes
            from_ne_bytes;
        value: to_bits to_f32 to_f32_const to_f64 to_f64_const to_le_bytes to_be_bytes to_ne_bytes
            is_nan is_infinite is_finite is_normal is_sign_positive is_sign_negative signum copysign
            min max clamp;
        reference: total_cmp partial_cmp;
    }
}
