//! Rust's numbers in the IR's five register types.

mod bits;
mod cast;
pub mod character;
mod combine;
mod float;
mod integer;
mod scalar;
mod wide;

pub use combine::Combine;
pub use integer::{IntegerOp, Overflowed};
pub use scalar::Scalar;
pub use wide::Wide;

use omp_front::Primitive;
use omp_ir::Type;

pub const U8: Primitive = unsigned(8);
pub const U32: Primitive = unsigned(32);
pub const U64: Primitive = unsigned(64);
pub const I32: Primitive = Primitive::Int { bits: 32, signed: true };

pub const fn unsigned(bits: u32) -> Primitive {
    Primitive::Int { bits, signed: false }
}

/// The IR type that holds a primitive. An integer of under 32 bits is kept sign- or zero-extended.
pub fn register_type(ty: Primitive) -> Type {
    match ty {
        Primitive::Bool => Type::Bool,
        Primitive::Int { bits: 64, .. } => Type::I64,
        Primitive::Int { .. } => Type::I32,
        Primitive::F32 => Type::F32,
        Primitive::F64 => Type::F64,
    }
}
