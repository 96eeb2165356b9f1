//! PTX virtual registers, and the type suffixes of instructions.

use omp_ir::{Kernel, Type, Value, Variable};
use std::fmt;
use std::ops::Index;

const TYPES: [Type; 5] = [Type::Bool, Type::I32, Type::I64, Type::F32, Type::F64];

/// A register, which prints as its name.
#[derive(Clone, Copy)]
pub struct PtxRegister {
    pub ty: Type,
    number: u32,
}

/// A register for each value and variable of a kernel.
pub struct RegisterMap {
    values: Vec<PtxRegister>,
    variables: Vec<PtxRegister>,
    counts: [u32; TYPES.len()],
}

impl RegisterMap {
    pub fn new(kernel: &Kernel) -> Self {
        let mut counts = [0; TYPES.len()];
        let mut next = |ty: Type| {
            counts[ty as usize] += 1;
            PtxRegister { ty, number: counts[ty as usize] - 1 }
        };
        let variables = kernel.variables.iter().map(|(_, info)| next(info.0)).collect();
        let values = kernel.values.iter().map(|(_, info)| next(info.0)).collect();
        Self { values, variables, counts }
    }

    pub fn declarations(&self) -> impl Iterator<Item = String> {
        TYPES.into_iter().filter_map(|ty| {
            let count = self.counts[ty as usize];
            (count > 0).then(|| format!(".reg .{} {}<{count}>", unsigned(ty), prefix(ty)))
        })
    }
}

impl Index<Value> for RegisterMap {
    type Output = PtxRegister;

    fn index(&self, value: Value) -> &PtxRegister {
        &self.values[value.index()]
    }
}

impl Index<Variable> for RegisterMap {
    type Output = PtxRegister;

    fn index(&self, variable: Variable) -> &PtxRegister {
        &self.variables[variable.index()]
    }
}

impl fmt::Display for PtxRegister {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", prefix(self.ty), self.number)
    }
}

fn prefix(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "%p",
        Type::I32 => "%r",
        Type::I64 => "%rd",
        Type::F32 => "%f",
        Type::F64 => "%fd",
    }
}

/// The type suffix for an instruction that only moves or combines bits.
pub fn bits(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "pred",
        Type::I32 | Type::F32 => "b32",
        Type::I64 | Type::F64 => "b64",
    }
}

/// The type suffix for arithmetic, with integers read as unsigned.
pub fn unsigned(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "pred",
        Type::I32 => "u32",
        Type::I64 => "u64",
        Type::F32 => "f32",
        Type::F64 => "f64",
    }
}

/// The type suffix for arithmetic, with integers read as signed.
pub fn signed(ty: Type) -> &'static str {
    match ty {
        Type::I32 => "s32",
        Type::I64 => "s64",
        _ => unsigned(ty),
    }
}

/// The size of an array's element.
pub fn element_bytes(ty: Type) -> u32 {
    if matches!(ty, Type::I64 | Type::F64) { 8 } else { 4 }
}
