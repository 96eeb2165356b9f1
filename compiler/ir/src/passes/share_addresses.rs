//! Has an access reuse the address of an earlier one that is a constant distance away, as for the
//! fields of a struct or the steps of an unrolled loop. The distance then costs no instruction.

use crate::*;
use rustc_hash::FxHashMap;
use std::mem;

/// The most terms in a sum that is followed.
const MOST_TERMS: usize = 8;

/// Gives each such access the operand `earlier + distance`. An earlier access is one that has run
/// by then, so its operand is in bounds.
///
/// The unused values are left for [`optimize`](super::optimize()) to remove.
pub fn share_addresses(kernel: &mut Kernel) {
    let mut body = mem::take(&mut kernel.body);
    Sharer { kernel, sums: FxHashMap::default(), anchors: FxHashMap::default() }.block(&mut body);
    kernel.body = body;
}

/// A constant plus multiples of values, modulo the width of the value that it describes.
#[derive(Clone)]
struct Sum {
    terms: Terms,
    constant: u64,
}

type Terms = Vec<(Value, u64)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Memory {
    Buffer(Buffer),
    Array(Array),
}

struct Sharer<'a> {
    kernel: &'a mut Kernel,
    sums: FxHashMap<Value, Sum>,
    /// The operand of the first access in scope that has these terms, and its constant.
    anchors: FxHashMap<(Memory, Terms), (Value, u64)>,
}

impl Sharer<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut own_anchors = Vec::new();
        for mut statement in mem::take(block) {
            statement.blocks_mut().for_each(|inner| self.block(inner));
            if let Statement::Let(value, op) = statement
                && let Some(sum) = self.sum_of(op)
            {
                self.sums.insert(value, sum);
            }
            if let Some(address) = statement.address_mut() {
                let (memory, operand) = match address {
                    Address::Buffer { buffer, offset, .. } => (Memory::Buffer(*buffer), offset),
                    Address::Array { array, index } => (Memory::Array(*array), index),
                };
                let Sum { terms, constant } = self.sum(*operand);
                match self.anchors.get(&(memory, terms.clone())) {
                    _ if terms.is_empty() => {}
                    Some(&(anchor, start)) => {
                        let ty = self.kernel.type_of(anchor);
                        let distance = Constant::new(ty, constant.wrapping_sub(start));
                        let distance = self.kernel.define(Op::Constant(distance), block);
                        *operand =
                            self.kernel.define(Op::Binary(Binary::Add, anchor, distance), block);
                    }
                    None => {
                        self.anchors.insert((memory, terms.clone()), (*operand, constant));
                        own_anchors.push((memory, terms));
                    }
                }
            }
            block.push(statement);
        }
        own_anchors.iter().for_each(|key| _ = self.anchors.remove(key));
    }

    fn sum(&self, value: Value) -> Sum {
        let whole = || Sum { terms: vec![(value, 1)], constant: 0 };
        self.sums.get(&value).cloned().unwrap_or_else(whole)
    }

    fn sum_of(&self, op: Op) -> Option<Sum> {
        let literal =
            |value| Some(self.sums.get(&value).filter(|it| it.terms.is_empty())?.constant);
        match op {
            Op::Constant(it) if it.ty.is_integer() => {
                Some(Sum { terms: Vec::new(), constant: it.bits })
            }
            Op::Convert(Convert::Truncate, a, _) => Some(self.sum(a)),
            Op::Binary(Binary::Add, a, b) => self.sum(a).plus(self.sum(b)),
            Op::Binary(Binary::Sub, a, b) => self.sum(a).plus(self.sum(b).times(u64::MAX)),
            Op::Binary(Binary::Mul, a, b) => Some(self.sum(a).times(literal(b)?)),
            Op::Binary(Binary::Shl, a, b) => {
                Some(self.sum(a).times(1_u64.checked_shl(literal(b)? as u32)?))
            }
            _ => None,
        }
    }
}

impl Sum {
    fn times(mut self, factor: u64) -> Self {
        self.terms.iter_mut().for_each(|term| term.1 = term.1.wrapping_mul(factor));
        Self { constant: self.constant.wrapping_mul(factor), ..self }
    }

    fn plus(mut self, other: Self) -> Option<Self> {
        for (value, factor) in other.terms {
            match self.terms.binary_search_by_key(&value.index(), |term| term.0.index()) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(factor),
                Err(at) => self.terms.insert(at, (value, factor)),
            }
        }
        self.constant = self.constant.wrapping_add(other.constant);
        (self.terms.len() <= MOST_TERMS).then_some(self)
    }
}
