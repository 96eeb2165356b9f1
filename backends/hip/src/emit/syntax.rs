//! The LLVM spellings of types, address spaces and value names.

use omp_ir::{Array, Space, Type, Value, Variable};

/// LLVM's two spellings of a pointer's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointers {
    /// `i32*`, the only form that LLVM 14 reads.
    Typed,
    /// `ptr`: from LLVM 15 on.
    Opaque,
}

/// The address spaces of AMDGPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AddressSpace {
    Global = 1,
    Local = 3,
    Private = 5,
}

impl Pointers {
    /// The type of a pointer to `pointee`.
    pub(super) fn to(self, pointee: &str, space: AddressSpace) -> String {
        match self {
            Self::Typed => format!("{pointee} addrspace({})*", space as u8),
            Self::Opaque => format!("ptr addrspace({})", space as u8),
        }
    }
}

pub fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "i1",
        Type::I32 => "i32",
        Type::I64 => "i64",
        Type::F32 => "float",
        Type::F64 => "double",
    }
}

/// The type suffix in an overloaded intrinsic's name.
pub fn overload(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "f32",
        Type::F64 => "f64",
        Type::Bool | Type::I32 | Type::I64 => type_name(ty),
    }
}

pub fn register(value: Value) -> String {
    format!("%v{}", value.index())
}

pub fn variable_name(variable: Variable) -> String {
    format!("%variable{}", variable.index())
}

/// An array's symbol. Kernel names have no dot, so a team array's global can't clash with one.
pub fn array_name(array: Array, space: Space) -> String {
    match space {
        Space::Private => format!("%private.{}", array.index()),
        Space::Team => format!("@team.{}", array.index()),
    }
}
