//! Marks that carry what lowering knows about addresses through the optimizer, for the race check.
//!
//! A mark is a pair of atomics, which no pass removes, merges or sees through. Code with marks in
//! it is only ever analysed.

use super::{Code, Flow};
use crate::number::{Scalar, U64};
use omp_ir::{Address, Atomic, Block, Buffer, Cell, Op, Value, Variable};
use omp_plan::AccessKind;

/// What a mark says of its three operands.
#[derive(Clone, Copy)]
pub enum Mark {
    /// It stands for the trip of the shared loop's axis with this number.
    Axis(usize),
    /// It stands for a counter that is at least the first operand, and below the second.
    Counter,
    /// It stands for `first + index * stride`, where the operands are `first`, `index` and a length
    /// that the index is below. That is an element's offset, or else that of a slice's start.
    Step { stride: usize, is_slice: bool },
    /// Shared memory is accessed, at the offset that the first operand gives.
    Access { memory: MemoryId, size: usize, kind: AccessKind },
}

/// Memory that overlaps no other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemoryId {
    Buffer(Buffer),
    /// By the address of its region.
    Team(usize),
}

/// The marks so far, and the buffer that their atomics name.
pub struct Marks {
    buffer: Buffer,
    meanings: Vec<Mark>,
    /// How many variables there were before the marked code.
    variables: usize,
}

impl Marks {
    /// An address that only marked code uses.
    pub fn address(&self, offset: Value) -> Address {
        Address::Buffer { buffer: self.buffer, offset, cell: Cell::I64 }
    }

    /// Whether `variable` is older than the marked code.
    pub fn predates(&self, variable: Variable) -> bool {
        variable.index() < self.variables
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

    /// The kinds of the accesses to shared memory among them.
    pub fn accesses(&self) -> impl Iterator<Item = AccessKind> {
        let kind =
            |mark: &Mark| if let Mark::Access { kind, .. } = *mark { Some(kind) } else { None };
        self.meanings.iter().filter_map(kind)
    }
}

impl Code {
    /// The block that `fill` writes, with marks. The code must exchange nothing else in `buffer`.
    pub fn marked(&self, buffer: Buffer, fill: impl FnOnce() -> Flow<()>) -> Flow<(Block, Marks)> {
        let variables = self.builder.borrow().kernel.variables.len();
        self.marks.replace(Some(Marks { buffer, meanings: Vec::new(), variables }));
        let block = self.nested(fill);
        let marks = self.marks.take().expect("they were begun above");
        Ok((block?, marks))
    }

    /// Leaves the marks out of what `fill` writes.
    pub fn unmarked<T>(&self, fill: impl FnOnce() -> T) -> T {
        let marks = self.marks.take();
        let result = fill();
        self.marks.replace(marks);
        result
    }

    /// The `u64` that the mark stands for, or `None` where no marks are being written.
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
