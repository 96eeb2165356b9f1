//! The walk that passes share which replace single operations by sequences.

use super::bounds::upper_bound;
use super::hoist_invariants::is_invariant;
use crate::*;
use rustc_hash::FxHashMap;
use std::mem;
use std::ops::{Deref, DerefMut};

/// A [`Builder`] at the place of the operation that is being replaced.
pub(super) struct Rewriter {
    builder: Builder,
    facts: FxHashMap<Value, ValueFacts>,
    replacements: FxHashMap<Value, Value>,
    current: Option<Value>,
}

/// What is known of a value from its definition.
#[derive(Clone, Copy)]
pub(super) struct ValueFacts {
    pub op: Op,
    /// An upper bound, if it is read as unsigned.
    pub max: u64,
    /// Whether the host can compute it from the launch's arguments.
    pub is_invariant: bool,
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
        facts: FxHashMap::default(),
        current: None,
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
            self.current =
                if let Statement::Let(value, _) = statement { Some(value) } else { None };
            match statement {
                Statement::Let(old, op) if let Some(new) = replace(self, op) => {
                    self.replacements.insert(old, new);
                }
                _ => self.push(statement),
            }
            for statement in &self.builder.kernel.body[start..] {
                if let Statement::Let(value, op) = *statement {
                    let facts = |it| self.facts[&it];
                    let max =
                        upper_bound(&self.builder.kernel, op, |it| (facts(it).op, facts(it).max));
                    let is_invariant = is_invariant(op, |it| facts(it).is_invariant);
                    self.facts.insert(value, ValueFacts { op, max, is_invariant });
                }
            }
        }
    }

    /// The facts of a value that an earlier statement has defined.
    pub fn facts(&self, value: Value) -> ValueFacts {
        self.facts[&value]
    }

    /// The value that the offered operation defines.
    pub fn current(&self) -> Value {
        self.current.expect("an operation is on offer")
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
    fn signed_quotient(
        &mut self,
        operands: [Value; 2],
        divide: impl FnOnce(&mut Self, [Value; 2]) -> Value,
    ) -> Value {
        let top = u64::from(self.kernel.type_of(operands[0]).bits()) - 1;
        let signs = operands.map(|it| self.binary_with(Binary::ShrS, it, top));
        let magnitudes = [0, 1].map(|it| self.with_sign(operands[it], signs[it]));
        let (quotient, sign) =
            (divide(self, magnitudes), self.binary(Binary::Xor, signs[0], signs[1]));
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
