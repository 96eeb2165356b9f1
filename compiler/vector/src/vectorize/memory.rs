//! Finds the addresses of a group's accesses, and writes its loads.
//!
//! A private array has each element's lanes side by side, so a uniform index is a plain access.

use super::Vectorizer;
use crate::analysis::{Range, Shape};
use crate::build::Sum;
use crate::ir::*;
use crate::{Cost, frame};
use omp_ir::Type::{I32, I64};
use omp_ir::{Binary, Convert};

/// How many operations deep an offset is searched for a 32-bit index.
const DEPTH: usize = 8;
/// The indices that 32-bit lanes hold, with room to round one to a word.
const NARROW_INDEX: Range = Range { hi: Range::I32.hi - 3, ..Range::I32 };

impl Vectorizer<'_> {
    /// The memory of all lanes, whether they are on or not.
    pub fn access(&mut self, Location { memory, offset, cell }: Location) -> Access {
        let bytes = cell.bytes() as u8;
        let (address, layout) = match memory {
            Memory::Buffer(buffer) => {
                let base = self.out.word(frame::BUFFERS + buffer.index());
                self.in_buffer(base, offset, bytes)
            }
            Memory::Array(array) => {
                let start = self.out.frame(self.arrays[array.index()]);
                self.in_array(start, offset, bytes, self.source.is_shared[array.index()])
            }
        };
        Access { address, bytes, layout, mask: None }
    }

    fn in_buffer(&mut self, base: Value, offset: Value, bytes: u8) -> (Address, Layout) {
        let Some(stride) = self.shape(offset).stride() else {
            return (self.scattered(base, offset, bytes), Layout::Scattered);
        };
        let (mut sum, first) = (Sum::default(), self.held(offset));
        sum.add(&self.out, first, 1);
        (
            self.out.address(base, sum),
            if stride == 0 { Layout::Single } else { Layout::Strided(stride as i32) },
        )
    }

    /// Takes the uniform terms and the constant factors off a varying offset, for as long as that
    /// leaves an index that fits 32 bits.
    fn scattered(&mut self, base: Value, offset: Value, bytes: u8) -> Address {
        // The index of a narrow cell counts bytes; see `gather_narrow`.
        let shift_for = |factor: i64| if bytes < 4 { 0 } else { factor.trailing_zeros().min(3) };
        let (mut index, mut range, mut factor) = (offset, self.range(offset), 1i64);
        let (mut terms, mut best) = (Vec::new(), None);
        for _ in 0..DEPTH {
            let scale = 1 << shift_for(factor);
            let scaled = Range::binary(Binary::Mul, I64, range, Range::of(factor / scale));
            let is_narrow = scaled.is_some_and(|it| it.is_within(NARROW_INDEX));
            if is_narrow
                || best.is_none_or(|(_, _, _, was_narrow): (_, _, _, bool)| {
                    !was_narrow && factor == scale
                })
            {
                best = Some((index, factor, terms.len(), is_narrow));
            }
            let [x, y, _] = self.analysis.ranges.operands(index);
            let is_uniform = |it| self.shape(it) == Shape::Uniform;
            (index, range) = match self.function.op(index) {
                _ if self.shape(index) != Shape::Varying => break,
                _ if let Some((a, by)) = self.function.multiple(index) => {
                    let Some(product) = factor.checked_mul(by).filter(|&it| it > 0) else { break };
                    factor = product;
                    (a, x)
                }
                Op::Binary(op @ (Binary::Add | Binary::Sub), a, b) if is_uniform(b) => {
                    terms.push((b, if op == Binary::Add { factor } else { -factor }));
                    (a, x)
                }
                Op::Binary(Binary::Add, a, b) if is_uniform(a) => {
                    terms.push((a, factor));
                    (b, y)
                }
                _ => break,
            };
        }
        let (index, factor, count, is_narrow) = best.expect("the offset itself is an index");
        let mut sum = Sum::default();
        for &(term, factor) in &terms[..count] {
            let term = self.held(term);
            sum.add(&self.out, term, factor);
        }
        let (index, shift) =
            (self.vector_as(index, if is_narrow { I32 } else { I64 }), shift_for(factor));
        let index = self.out.binary_with(Binary::Mul, index, (factor >> shift) as u64);
        self.out.address_without_index(base, sum).indexed(index, 1 << shift)
    }

    fn in_array(
        &mut self,
        start: Address,
        index: Value,
        bytes: u8,
        is_shared: bool,
    ) -> (Address, Layout) {
        let copies = if is_shared { 1 } else { self.lanes };
        let stride = self.shape(index).stride().filter(|&it| it == 0 || is_shared);
        if let Some(stride) = stride.and_then(|it| i32::try_from(it * i64::from(bytes)).ok()) {
            let (mut sum, first) = (Sum::default(), self.held(index));
            let first = self.out.convert(Convert::SignExtend, first, I64);
            sum.add(&self.out, first, i64::from(bytes) * i64::from(copies));
            let layout = match stride {
                _ if copies > 1 => Layout::Strided(bytes.into()),
                0 => Layout::Single,
                _ => Layout::Strided(stride),
            };
            return (self.out.address(start.base, sum).plus(start.displacement), layout);
        }
        let mut index = self.vector(index);
        if !is_shared {
            let (row, lane) = (
                self.out.binary_with(Binary::Mul, index, copies.into()),
                self.out.series(self.vector_of(I32), 1),
            );
            index = self.out.add(row, lane);
        }
        (start.indexed(index, bytes), Layout::Scattered)
    }

    /// The same memory, with an index for each lane.
    pub fn as_scattered(&mut self, access: Access) -> Access {
        let Layout::Strided(stride) = access.layout else { return access };
        let Address { mut base, index, scale, displacement } = access.address;
        if let Some(index) = index {
            let offset = self.out.binary_with(Binary::Mul, index, scale.into());
            base = self.out.add(base, offset);
        }
        let index = self.out.series(self.vector_of(I32), stride.into());
        Access {
            address: Address::at(base, displacement).indexed(index, 1),
            layout: Layout::Scattered,
            ..access
        }
    }

    /// Whether lanes that are off may touch their own part of this memory, and put it back.
    pub fn is_private(&self, memory: Memory) -> bool {
        matches!(memory, Memory::Array(array) if !self.source.is_shared[array.index()])
    }

    pub fn read(&mut self, location: Location) -> Value {
        self.flush_stores_to(location);
        let (access, element) = (self.access(location), location.cell.register());
        let (ty, bytes, instructions) =
            (self.vector_of(element), access.bytes, self.out.instructions);
        let (stride, mask) = match access.layout {
            Layout::Single => return self.out.load(Ty::scalar(element), access),
            Layout::Strided(_) if self.is_private(location.memory) => {
                return self.out.load(ty, access);
            }
            Layout::Strided(stride) => (Some(stride), self.partial_mask()),
            Layout::Scattered => (None, self.partial_mask()),
        };
        let mask = mask.map(|mask| self.out.resize(mask, ty.bits));
        let is_direct = match mask {
            None => {
                access.is_consecutive()
                    || stride.is_some_and(|it| instructions.can_stride(bytes, it))
            }
            Some(_) => access.is_consecutive() && instructions.can_mask(bytes),
        };
        if is_direct {
            return self.out.load(ty, Access { mask, ..access });
        }
        self.remark(Cost::Gather, Some(location.memory));
        let access = Access { mask, ..self.as_scattered(access) };
        if bytes >= 4 { self.out.load(ty, access) } else { self.gather_narrow(access) }
    }

    /// Gathers the aligned words that hold the values. Such a word never reaches into another page.
    fn gather_narrow(&mut self, access: Access) -> Value {
        let Address { base, index, displacement, .. } = access.address;
        let start = self.out.binary_with(Binary::Add, base, i64::from(displacement) as u64);
        let [aligned, excess] = [!3, 3].map(|mask| self.out.binary_with(Binary::And, start, mask));
        let index = index.expect("a gather has an index");
        let excess = self.out.cast(excess, self.out.element(index));
        let excess = self.out.splat(excess, self.lanes);
        let position = self.out.add(index, excess);
        let address =
            Address::at(aligned, 0).indexed(self.out.binary_with(Binary::And, position, !3), 1);
        let words = self.out.load(self.vector_of(I32), Access { address, bytes: 4, ..access });
        let position = self.out.cast(position, I32);
        let byte = self.out.binary_with(Binary::And, position, 3);
        let shift = self.out.binary_with(Binary::Mul, byte, 8);
        let shifted = self.out.binary(Binary::ShrU, words, shift);
        self.out.binary_with(Binary::And, shifted, (1 << (8 * access.bytes)) - 1)
    }
}
