//! Literals, rich in the values at which an optimizer's identities apply or fail.

use crate::types::Type;
use fastrand::Rng;

const FLOATS: &str = "0.0 1.0 2.0 0.5 0.1 1.5 3.0 255.5 1e-30 1e30 2147483648.0 4294967296.0";
const FLOAT_CONSTANTS: &str = "NAN INFINITY NEG_INFINITY MAX MIN MIN_POSITIVE EPSILON";

/// One of the words of `text`.
pub fn word<'a>(rng: &mut Rng, text: &'a str) -> &'a str {
    rng.choice(text.split(' ').collect::<Vec<_>>()).expect("a text has a word")
}

/// A literal or a constant of a primitive type.
pub fn literal(rng: &mut Rng, ty: &Type) -> String {
    let digits = match rng.u8(..12) {
        _ if !ty.fits('N') => return rng.bool().to_string(),
        0 | 1 if ty.fits('F') => return format!("{ty}::{}", word(rng, FLOAT_CONSTANTS)),
        _ if ty.fits('F') => word(rng, FLOATS).to_owned(),
        0 => return format!("{ty}::{}", word(rng, "MIN MAX")),
        1 | 2 => ((1u64 << rng.u32(..ty.width() - 1)) - rng.u64(..2)).to_string(),
        3 => (rng.u64(..) >> (65 - ty.width())).to_string(),
        4..8 => rng.u8(..3).to_string(),
        _ => rng.u8(1..11).to_string(),
    };
    if !ty.fits('U') && rng.u8(..4) == 0 {
        format!("(-{digits}{ty})")
    } else {
        digits + &ty.to_string()
    }
}

/// A literal of 128 bits. It is often near a power of two, where a half overflows.
pub fn wide_literal(rng: &mut Rng, ty: &Type) -> String {
    let bits = match rng.u8(..4) {
        0 => rng.u128(..) >> rng.u8(..128),
        1 => rng.u128(..9),
        _ => (1u128 << [32, 63, 64, 96, 127][rng.usize(..5)]).wrapping_sub(rng.u128(..2)),
    };
    match ty {
        Type::Wide("i128") => format!("({}{ty})", (bits ^ [0, !0][rng.usize(..2)]).cast_signed()),
        _ => format!("{bits}{ty}"),
    }
}
