//! Regroups the terms of an address, so that those which a loop doesn't change are added outside
//! it, and accesses that differ by a constant share their registers.

use super::Builder;
use crate::ir::*;
use omp_ir::Binary;

/// How many operations deep a sum is taken apart.
const DEPTH: u32 = 10;
/// The largest displacement. It leaves room for the offsets of a vector's parts.
const MAX_DISPLACEMENT: i64 = 1 << 30;

/// A wrapping sum of `I64` values, each times a factor, and of a constant.
#[derive(Default)]
pub struct Sum {
    terms: Vec<(Value, i64)>,
    constant: i64,
}

impl Sum {
    /// Adds `value * factor`.
    pub fn add(&mut self, function: &Function, value: Value, factor: i64) {
        self.collect(function, value, factor, DEPTH);
    }

    pub fn terms(&self) -> &[(Value, i64)] {
        &self.terms
    }

    /// `to - from`, if that is a constant.
    pub fn distance(function: &Function, from: Value, to: Value) -> Option<i64> {
        let mut difference = Self::default();
        difference.add(function, to, 1);
        difference.add(function, from, -1);
        difference.terms.iter().all(|term| term.1 == 0).then_some(difference.constant)
    }

    /// The sum as `rest + constant`, if `rest` is one value.
    pub fn split(function: &Function, value: Value) -> (Option<Value>, i64) {
        match function.op(value) {
            Op::Binary(Binary::Add, rest, last) if let Some(it) = function.constant(last) => {
                (Some(rest), it.signed())
            }
            _ => function.constant(value).map_or((Some(value), 0), |it| (None, it.signed())),
        }
    }

    fn collect(&mut self, function: &Function, value: Value, factor: i64, depth: u32) {
        let mut part =
            |part, by: i64| self.collect(function, part, factor.wrapping_mul(by), depth - 1);
        match function.op(value) {
            Op::Constant(bits) => {
                self.constant = self.constant.wrapping_add(factor.wrapping_mul(bits as i64));
            }
            Op::Binary(op @ (Binary::Add | Binary::Sub), a, b) if depth > 0 => {
                part(a, 1);
                part(b, if op == Binary::Add { 1 } else { -1 });
            }
            _ if let Some((a, by)) = function.multiple(value).filter(|_| depth > 0) => part(a, by),
            _ => match self.terms.iter_mut().find(|(term, _)| *term == value) {
                Some((_, known)) => *known = known.wrapping_add(factor),
                None => self.terms.push((value, factor)),
            },
        }
    }
}

impl Function {
    /// The value and the factor, if `value` is a constant multiple of another.
    pub fn multiple(&self, value: Value) -> Option<(Value, i64)> {
        let Op::Binary(op, a, b) = self.op(value) else { return None };
        match (op, self.constant(b)?) {
            (Binary::Mul, factor) => Some((a, factor.signed())),
            (Binary::Shl, count) => Some((a, 1i64.wrapping_shl(count.bits as u32))),
            _ => None,
        }
    }
}

impl Builder {
    /// The address `base + sum`, whose index holds the terms of the innermost loop.
    pub fn address(&mut self, base: Value, mut sum: Sum) -> Address {
        let innermost = sum.terms.iter().map(|&(term, _)| self.depth(term)).max();
        let is_inner = |it: &mut (Value, i64)| Some(self.depth(it.0)) == innermost;
        let inner: Vec<_> = sum.terms.extract_if(.., is_inner).collect();
        let address = self.address_without_index(base, sum);
        let shift = inner.iter().map(|(_, factor)| factor.trailing_zeros()).fold(3, u32::min);
        let zero = self.i64(0);
        let index =
            self.total(zero, inner.into_iter().map(|(term, by)| (term, by >> shift)).collect());
        if index == zero { address } else { address.indexed(index, 1 << shift) }
    }

    pub fn address_without_index(&mut self, base: Value, Sum { terms, constant }: Sum) -> Address {
        let displacement = constant % MAX_DISPLACEMENT;
        let base = self.binary_with(Binary::Add, base, (constant - displacement) as u64);
        Address::at(self.total(base, terms), displacement as i32)
    }

    fn total(&mut self, first: Value, mut terms: Vec<(Value, i64)>) -> Value {
        terms.sort_by_key(|&(term, _)| (self.depth(term), term.index()));
        terms.into_iter().fold(first, |sum, (term, factor)| {
            let product = self.binary_with(Binary::Mul, term, factor as u64);
            self.add(sum, product)
        })
    }
}
