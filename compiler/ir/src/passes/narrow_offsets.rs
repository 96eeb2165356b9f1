//! Computes offsets in 32 bits, where that saves a 64-bit product.

use crate::*;
use rustc_hash::FxHashMap;
use std::mem;

/// How far back from an access its arithmetic is followed.
const DEPTH: u32 = 10;

/// Computes the offsets into `small` buffers in 32 bits. Every executed access to such a buffer
/// must have an offset below 2^32. Intermediate values may be larger, since the low half of a sum
/// or a product depends only on the low halves of its operands. An offset that is an earlier
/// access's plus a constant, as [`share_addresses`](super::share_addresses()) leaves it, stays so.
///
/// Gives whether anything changed. The unused 64-bit values are left for
/// [`optimize`](super::optimize()) to remove.
pub fn narrow_offsets(kernel: &mut Kernel, small: impl Fn(Buffer) -> bool) -> bool {
    let (mut body, before) = (mem::take(&mut kernel.body), kernel.values.len());
    Narrower { kernel, small: &small, definitions: FxHashMap::default(), narrowed: Vec::new() }
        .block(&mut body);
    kernel.body = body;
    kernel.values.len() > before
}

struct Narrower<'a> {
    kernel: &'a mut Kernel,
    small: &'a dyn Fn(Buffer) -> bool,
    definitions: FxHashMap<Value, Op>,
    /// The offsets of the accesses in scope that have been narrowed, before and after.
    narrowed: Vec<(Value, Value)>,
}

impl Narrower<'_> {
    fn block(&mut self, block: &mut Block) {
        let outer = self.narrowed.len();
        for mut statement in mem::take(block) {
            statement.blocks_mut().for_each(|inner| self.block(inner));
            if let Statement::Let(value, op) = statement {
                self.definitions.insert(value, op);
            }
            if let Some(Address::Buffer { buffer, offset, .. }) = statement.address_mut()
                && (self.small)(*buffer)
                && self.has_product(*offset, DEPTH)
            {
                *offset = self.narrow(*offset, block);
            }
            block.push(statement);
        }
        self.narrowed.truncate(outer);
    }

    fn narrow(&mut self, offset: Value, out: &mut Block) -> Value {
        if let Op::Binary(Binary::Add, anchor, distance) = self.definitions[&offset]
            && let Op::Constant(_) = self.definitions[&distance]
            && let Some(&(_, anchor)) = self.narrowed.iter().rfind(|it| it.0 == anchor)
        {
            return self.kernel.define(Op::Binary(Binary::Add, anchor, distance), out);
        }
        let low = self.low_half(offset, DEPTH, &mut FxHashMap::default(), out);
        let narrow = self.kernel.define(Op::Convert(Convert::ZeroExtend, low, Type::I64), out);
        self.narrowed.push_mut((offset, narrow)).1
    }

    /// The operation that gives `value`, if it can be done on low halves.
    fn narrowable(&self, value: Value, depth: u32) -> Option<(Binary, Value, Value)> {
        let Op::Binary(op, a, b) = self.definitions[&value] else { return None };
        let suits = match op {
            Binary::Shl => matches!(self.definitions[&b], Op::Constant(count) if count.bits < 32),
            _ => matches!(op, Binary::Add | Binary::Sub | Binary::Mul),
        };
        (suits && depth > 0).then_some((op, a, b))
    }

    fn has_product(&self, value: Value, depth: u32) -> bool {
        self.narrowable(value, depth).is_some_and(|(op, a, b)| {
            // A product of two 32-bit numbers is one instruction as it is.
            let is_short = |it| {
                matches!(
                    self.definitions[&it],
                    Op::Constant(_) | Op::Convert(Convert::ZeroExtend, ..)
                )
            };
            (op == Binary::Mul && !(is_short(a) && is_short(b)))
                || self.has_product(a, depth - 1)
                || self.has_product(b, depth - 1)
        })
    }

    fn low_half(
        &mut self,
        value: Value,
        depth: u32,
        known: &mut FxHashMap<Value, Value>,
        out: &mut Block,
    ) -> Value {
        if let Some(&low) = known.get(&value) {
            return low;
        }
        let op = match self.narrowable(value, depth) {
            Some((op, a, b)) => {
                let a = self.low_half(a, depth - 1, known, out);
                let b = if op == Binary::Shl { b } else { self.low_half(b, depth - 1, known, out) };
                Op::Binary(op, a, b)
            }
            None => Op::Convert(Convert::Truncate, value, Type::I32),
        };
        *known.entry(value).or_insert(self.kernel.define(op, out))
    }
}
