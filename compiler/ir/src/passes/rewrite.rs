//! The walk that passes share which replace single operations by sequences.

use crate::*;
use rustc_hash::FxHashMap;
use std::mem;
use std::ops::{Deref, DerefMut};

/// A [`Builder`] at the place of the operation that is being replaced.
pub(super) struct Rewriter {
    builder: Builder,
    definitions: FxHashMap<Value, Op>,
    replacements: FxHashMap<Value, Value>,
}

/// Offers each operation to `replace`, which may append others and give the value to use instead.
/// Gives whether it ever did.
pub(super) fn replace_operations(
    kernel: &mut Kernel,
    mut replace: impl FnMut(&mut Rewriter, Op) -> Option<Value>,
) -> bool {
    let body = mem::take(&mut kernel.body);
    let mut rewriter = Rewriter {
        builder: Builder::resume(kernel.clone()),
        definitions: FxHashMap::default(),
        replacements: FxHashMap::default(),
    };
    rewriter.rewrite(body, &mut replace);
    *kernel = rewriter.builder.finish();
    !rewriter.replacements.is_empty()
}

impl Rewriter {
    fn rewrite(&mut self, block: Block, replace: &mut dyn FnMut(&mut Self, Op) -> Option<Value>) {
        for mut statement in block {
            statement.map_operands(|it| self.replacements.get(&it).copied().unwrap_or(it));
            for inner in statement.blocks_mut() {
                self.open();
                self.rewrite(mem::take(inner), replace);
                *inner = self.close();
            }
            let start = self.kernel.body.len();
            match statement {
                Statement::Let(old, op) if let Some(new) = replace(self, op) => {
                    self.replacements.insert(old, new);
                }
                _ => self.push(statement),
            }
            for statement in &self.builder.kernel.body[start..] {
                if let Statement::Let(value, op) = *statement {
                    self.definitions.insert(value, op);
                }
            }
        }
    }

    /// The operation that gives `value`, which an earlier statement defined.
    pub fn definition(&self, value: Value) -> Op {
        self.definitions[&value]
    }
}

impl Deref for Rewriter {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Rewriter {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl Builder {
    /// The low and the high half of an `I64`.
    pub(super) fn halves(&mut self, value: Value) -> [Value; 2] {
        let shifted = self.binary_with(Binary::ShrU, value, 32);
        [value, shifted].map(|it| self.convert(Convert::Truncate, it, Type::I32))
    }

    /// An `I32` as an unsigned `I64`.
    pub(super) fn widened(&mut self, value: Value) -> Value {
        self.convert(Convert::ZeroExtend, value, Type::I64)
    }

    /// `a / b` for signed integers, given a way to divide their magnitudes.
    pub(super) fn signed_quotient(
        &mut self,
        operands: [Value; 2],
        divide: impl FnOnce(&mut Self, [Value; 2]) -> Value,
    ) -> Value {
        let top = u64::from(self.kernel.type_of(operands[0]).bits()) - 1;
        let signs = operands.map(|it| self.binary_with(Binary::ShrS, it, top));
        let magnitudes = [0, 1].map(|it| self.with_sign(operands[it], signs[it]));
        let (quotient, sign) = (divide(self, magnitudes), self.binary(Binary::Xor, signs[0], signs[1]));
        self.with_sign(quotient, sign)
    }

    /// Negates `value` if `sign` is all ones, and keeps it if `sign` is zero.
    fn with_sign(&mut self, value: Value, sign: Value) -> Value {
        let flipped = self.binary(Binary::Xor, value, sign);
        self.binary(Binary::Sub, flipped, sign)
    }

    /// The result of the division `op`, given a way to find an unsigned quotient.
    pub(super) fn division(
        &mut self,
        op: Binary,
        [a, b]: [Value; 2],
        divide: impl FnOnce(&mut Self, [Value; 2]) -> Value,
    ) -> Value {
        match op {
            Binary::DivS => self.signed_quotient([a, b], divide),
            Binary::DivU => divide(self, [a, b]),
            _ => {
                let quotient = divide(self, [a, b]);
                let product = self.binary(Binary::Mul, quotient, b);
                self.binary(Binary::Sub, a, product)
            }
        }
    }
}
