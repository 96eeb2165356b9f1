//! The memory through which the lanes of a group work together on one accumulator.

use crate::code::Flow;
use crate::language::Frame;
use crate::memory::{AtomicOp, MemoryPlace, MemoryRegion, Place};
use crate::number::{Scalar, U32, U64};
use crate::{BufferRole, REDUCTION_LANES};
use omp_front::{Primitive, Type};
use omp_ir::{Capabilities, Query};

/// Rows with a word for each lane. Narrower numbers are packed at the start of their row.
pub struct Scratch<'a> {
    words: MemoryPlace<'a>,
    /// This iteration's position in each row.
    pub lane: Scalar<'a>,
}

impl<'a> Scratch<'a> {
    pub fn new(frame: &Frame<'a>, accumulator: usize, rows: usize) -> Self {
        let role = BufferRole::Scratch { accumulator, words: rows * REDUCTION_LANES };
        let region = MemoryRegion::Buffer(frame.kernel.inputs.buffer(role, "scratch", true));
        let words = MemoryPlace::start(frame.code, region, Type::Primitive(U64));
        Self { words, lane: super::lane_of(frame.code.query(Query::Team)) }
    }

    fn cell(&self, row: usize, position: Scalar<'a>, ty: Primitive) -> MemoryPlace<'a> {
        let start = self.words.advanced(position.code.usize(row * REDUCTION_LANES));
        MemoryPlace { ty: Type::Primitive(ty), ..start }.advanced(position)
    }

    pub fn read(&self, row: usize, position: Scalar<'a>, ty: Primitive) -> Scalar<'a> {
        self.cell(row, position, widened(ty)).read(widened(ty)).cast(ty)
    }

    pub fn write(&self, row: usize, position: Scalar<'a>, value: Scalar<'a>) -> Flow<()> {
        self.cell(row, position, widened(value.ty)).write(value.cast(widened(value.ty)))
    }

    /// Adds each lane's term to the first number of a row, and gives what the lane found there.
    pub fn add_in_order(&self, row: usize, term: Scalar<'a>) -> Flow<Scalar<'a>> {
        let first = Place::Memory(self.cell(row, term.code.usize(0), term.ty));
        first.atomically(AtomicOp::Add(term), &Capabilities::FULL)
    }
}

/// Vectors store nothing under 32 bits with a mask.
fn widened(ty: Primitive) -> Primitive {
    if ty.bytes() < 4 { U32 } else { ty }
}
