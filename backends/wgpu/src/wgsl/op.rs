//! Selects the WGSL expression for each IR operation.
//!
//! An operation with no exact WGSL operator calls a library function, which is named after the
//! operation's IR text and its types, such as `fadd_f32`.

use super::Emitter;
use crate::target::lacks;
use omp_backend::Result;
use omp_ir::{Binary, Compare, Constant, Convert, Op, Query, Type, Unary, Value};

impl Emitter<'_> {
    /// The expression for an `op` that is not atomic.
    pub(super) fn expression(&self, op: Op) -> Result<String> {
        if let Some(capability) = self.target.capabilities.missing_for(&op) {
            return Err(lacks(self.kernel, &capability.replace('_', " ")));
        }
        let ty = |value| self.kernel.type_of(value);
        Ok(match op {
            Op::Constant(constant) => self.literal(constant),
            Op::Argument(n) => format!("join(parameters.argument{n}.x, parameters.argument{n}.y)"),
            Op::Query(query @ (Query::Thread | Query::Team | Query::Teams)) => format!("{query}.x"),
            Op::Misalignment(buffer) => format!("parameters.{buffer}_base & 3u"),
            Op::Get(variable) => variable.to_string(),
            Op::Load(address) => self.load(address),
            Op::Unary(op, a) => unary(op, ty(a), a),
            Op::Binary(op, a, b) => self.binary(op, ty(a), a, b),
            Op::Compare(op, a, b) => self.compare(op, ty(a), a, b),
            Op::MulAdd(fusion, a, b, c) => format!("{fusion}_{}({a}, {b}, {c})", ty(a)),
            Op::Select(condition, a, b) => format!("select({b}, {a}, {condition})"),
            Op::Convert(op, a, to) => convert(op, a, ty(a), to),
            Op::Query(_) | Op::ShuffleXor { .. } => unreachable!("no target has subgroups"),
            Op::Atomic(..) | Op::CompareExchange { .. } => unreachable!("they are statements"),
        })
    }

    /// Prints `value`, or `instead` if `value` is a literal that `is_allowed` rejects, such as a
    /// zero divisor. Such code never runs, but WGSL rejects it at compile time.
    pub(super) fn defined(
        &self,
        value: Value,
        is_allowed: impl Fn(u64) -> bool,
        instead: u64,
    ) -> String {
        match self.literals.get(&value) {
            Some(&bits) if !is_allowed(bits) => {
                self.literal(Constant::new(self.kernel.type_of(value), instead))
            }
            _ => value.to_string(),
        }
    }

    fn literal(&self, Constant { ty, bits }: Constant) -> String {
        match ty {
            Type::Bool => (bits != 0).to_string(),
            Type::I32 => format!("{bits}u"),
            Type::F32 => format!("{bits:#x}u"),
            _ if self.is_pair(ty) => format!("vec2({}u, {}u)", bits as u32, bits >> 32),
            Type::I64 => format!("{bits}lu"),
            Type::F64 => format!("{bits:#x}lu"),
        }
    }

    fn is_pair(&self, ty: Type) -> bool {
        ty.bits() == 64 && !self.target.wide_integers
    }

    fn binary(&self, op: Binary, ty: Type, a: Value, b: Value) -> String {
        use Binary::*;
        let b = match op {
            DivU | RemU | DivS => self.defined(b, |divisor| divisor != 0, 1),
            Shl | ShrU | ShrS => self.defined(b, |count| count < ty.bits().into(), 0),
            _ => b.to_string(),
        };
        let call = || format!("{op}_{ty}({a}, {b})");
        let operator = match op {
            Xor if ty == Type::Bool => "!=",
            And => "&",
            Or => "|",
            Xor => "^",
            _ if self.is_pair(ty) => return call(),
            Add => "+",
            Sub => "-",
            Mul => "*",
            DivU => "/",
            RemU => "%",
            Shl => "<<",
            ShrU => ">>",
            _ => return call(),
        };
        format!("{a} {operator} {b}")
    }

    fn compare(&self, op: Compare, ty: Type, a: Value, b: Value) -> String {
        match op {
            _ if ty.is_float() || self.is_pair(ty) => format!("{op}_{ty}({a}, {b})"),
            Compare::Eq => format!("{a} == {b}"),
            Compare::Ne => format!("{a} != {b}"),
            Compare::LtU => format!("{a} < {b}"),
            Compare::LeU => format!("{a} <= {b}"),
            Compare::LtS => format!("bitcast<{ty}>({a}) < bitcast<{ty}>({b})"),
            _ => format!("bitcast<{ty}>({a}) <= bitcast<{ty}>({b})"),
        }
    }
}

fn unary(op: Unary, ty: Type, a: Value) -> String {
    match op {
        Unary::Not if ty == Type::Bool => format!("!{a}"),
        Unary::Not => format!("~{a}"),
        Unary::CountOnes => format!("countOneBits({a})"),
        Unary::LeadingZeros => format!("countLeadingZeros({a})"),
        Unary::ReverseBits => format!("reverseBits({a})"),
        _ => format!("{op}_{ty}({a})"),
    }
}

fn convert(op: Convert, a: Value, from: Type, to: Type) -> String {
    match op {
        Convert::ZeroExtend => format!("join({a}, 0u)"),
        Convert::SignExtend => format!("join({a}, shr_s_i32({a}, 31u))"),
        Convert::Truncate => format!("low({a})"),
        Convert::Bitcast if to.is_float() => a.to_string(),
        Convert::Bitcast => format!("hide_{from}({a})"),
        _ => format!("{op}_{from}_{to}({a})"),
    }
}
