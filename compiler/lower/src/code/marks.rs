//! Marks that carry what lowering knows about addresses through the optimizer, for the race check.
//!
//! A mark is encoded as a pair of atomics, which no pass removes, merges or sees through. Marked
//! code is only analysed, and never becomes part of a kernel.

use super::{Code, Flow};
use crate::number::{Scalar, U64};
use omp_ir::{Address, Array, Atomic, Block, Buffer, Cell, Op, Value, Variable};
use omp_plan::AccessKind;

/// The meaning of a mark and of its three operands.
#[derive(Clone, Copy)]
pub enum Mark {
    /// The result is the trip number of this axis of the inner loop.
    Axis(usize),
    /// The result is a loop counter: at least the first operand, and below the second.
    Counter,
    /// The result is `first + index * stride`: the offset of an element, or of a slice's start. The
    /// operands are `first`, `index`, and a length that `index` is below.
    Step { stride: usize, is_slice: bool },
    /// Shared memory is accessed, at the offset that the first operand gives.
    Access { memory: MemoryId, size: usize, kind: AccessKind },
}

/// Memory that overlaps no other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemoryId {
    Buffer(Buffer),
    /// A buffer, as the host's closure borrows it. These marks cover all its accesses.
    Borrowed(Buffer),
    /// Team memory, identified by the address of its `TeamRegion`.
    Team(usize),
}

/// The marks so far, and the buffer that their atomics name.
pub struct Marks {
    buffer: Buffer,
    meanings: Vec<Mark>,
    /// How many variables and arrays there were before the marked code.
    variables: usize,
    arrays: usize,
}

impl Marks {
    /// An address that only marked code uses.
    pub fn address(&self, offset: Value) -> Address {
        Address::Buffer { buffer: self.buffer, offset, cell: Cell::I64 }
    }

    pub fn is_own(&self, buffer: Buffer) -> bool {
        buffer == self.buffer
    }

    /// Whether `variable` is older than the marked code.
    pub fn predates(&self, variable: Variable) -> bool {
        variable.index() < self.variables
    }

    pub fn predates_array(&self, array: Array) -> bool {
        array.index() < self.arrays
    }

    /// The mark that `op` is, and its operands.
    pub fn read(&self, op: Op, definition: impl Fn(Value) -> Op) -> Option<(Mark, [Value; 3])> {
        let Op::CompareExchange { address, expected, new } = op else { return None };
        let Op::Atomic(Atomic::Exchange, Address::Buffer { buffer, offset, .. }, third) =
            definition(new)
        else {
            return None;
        };
        let Op::Constant(number) = definition(offset) else { return None };
        let meaning = self.meanings.get(number.bits as usize).filter(|_| buffer == self.buffer)?;
        Some((*meaning, [address.operand(), expected, third]))
    }

    /// The buffers that the marked code may change.
    pub fn written(&self) -> impl Iterator<Item = Buffer> {
        self.meanings.iter().filter_map(|mark| match *mark {
            Mark::Access { memory: MemoryId::Buffer(buffer), kind, .. }
                if kind != AccessKind::Read =>
            {
                Some(buffer)
            }
            _ => None,
        })
    }

    /// The kind of each marked access to shared memory.
    pub fn accesses(&self) -> impl Iterator<Item = AccessKind> {
        let kind =
            |mark: &Mark| if let Mark::Access { kind, .. } = *mark { Some(kind) } else { None };
        self.meanings.iter().filter_map(kind)
    }
}

impl Code {
    /// The block that `fill` writes, with marks. The marks' atomics name `buffer`, so `fill` must
    /// make no other atomic exchange on it.
    pub fn marked(&self, buffer: Buffer, fill: impl FnOnce() -> Flow<()>) -> Flow<(Block, Marks)> {
        let variables = self.builder.borrow().kernel.variables.len();
        let arrays = self.builder.borrow().kernel.arrays.len();
        self.marks.replace(Some(Marks { buffer, meanings: Vec::new(), variables, arrays }));
        let block = self.nested(fill);
        let marks = self.marks.take().expect("they were begun above");
        Ok((block?, marks))
    }

    pub fn is_marking(&self) -> bool {
        let marks = self.marks.take();
        let is_marking = marks.is_some();
        self.marks.set(marks);
        is_marking
    }

    /// Leaves the marks out of what `fill` writes.
    pub fn unmarked<T>(&self, fill: impl FnOnce() -> T) -> T {
        let marks = self.marks.take();
        let result = fill();
        self.marks.replace(marks);
        result
    }

    /// Emits a mark and gives its `u64` result, or `None` outside marked code.
    pub fn mark<'a>(&'a self, meaning: Mark, operands: &[Scalar<'a>]) -> Option<Scalar<'a>> {
        let mut marks = self.marks.take()?;
        let [first, expected, third] =
            [0, 1, 2].map(|it| operands.get(it).map_or(self.usize(0), |it| it.cast(U64)).id);
        let tag = marks.address(self.usize(marks.meanings.len()).id);
        let new = self.op(U64, Op::Atomic(Atomic::Exchange, tag, third)).id;
        let mark = Op::CompareExchange { address: marks.address(first), expected, new };
        marks.meanings.push(meaning);
        self.marks.replace(Some(marks));
        Some(self.op(U64, mark))
    }
}
