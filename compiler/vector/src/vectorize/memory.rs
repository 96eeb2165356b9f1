//! Finds the addresses of a group's accesses.
//!
//! A private array has each element's lanes side by side, so a uniform index is a plain access.

use super::Vectorizer;
use crate::analysis::{Range, Shape};
use crate::build::Sum;
use crate::frame;
use crate::ir::*;
use omp_ir::Type::{I32, I64};
use omp_ir::{Binary, Convert};

/// How many operations deep an offset is searched for a 32-bit index.
const DEPTH: usize = 8;
/// The indices that 32-bit lanes hold, with room to round one to a word.
const NARROW_INDEX: Range = Range { hi: Range::I32.hi - 3, ..Range::I32 };

impl Vectorizer<'_> {
    /// The memory of all lanes, whether they are on or not. If it is scattered and `is_masked`, also
    /// gives whether a lane that is off may load from index 0.
    pub fn access(
        &mut self,
        Location { memory, offset, cell }: Location,
        is_masked: bool,
    ) -> (Access, bool) {
        let bytes = cell.bytes() as u8;
        let ((address, layout), can_use_first) = match (memory, self.shape(offset).stride()) {
            (Memory::Buffer(buffer), stride) => {
                let base = self.out.word(frame::BUFFERS + buffer.index());
                match stride {
                    Some(stride) => (self.in_buffer(base, offset, stride), false),
                    None => {
                        let (address, is_natural) = self.scattered(base, offset, bytes, is_masked);
                        (
                            (address, Layout::Scattered),
                            is_masked
                                && is_natural
                                && address.base == base
                                && address.displacement >= 0,
                        )
                    }
                }
            }
            (Memory::Array(array), _) => {
                let start = self.out.frame(self.arrays[array.index()]);
                let found =
                    self.in_array(start, offset, bytes, self.source.is_shared[array.index()]);
                (found, found.1 == Layout::Scattered)
            }
        };
        (Access { address, bytes, layout, mask: None }, can_use_first)
    }

    fn in_buffer(&mut self, base: Value, offset: Value, stride: i64) -> (Address, Layout) {
        let (mut sum, first) = (Sum::default(), self.held(offset));
        sum.add(&self.out, first, 1);
        let layout = if stride == 0 { Layout::Single } else { Layout::Strided(stride as i32) };
        (self.out.address(base, sum), layout)
    }

    /// Takes the uniform terms and the constant factors off a varying offset, for as long as that
    /// leaves an index that fits 32 bits. With `keeps_base`, it takes no terms but constants. Also
    /// gives whether the index is never negative.
    fn scattered(
        &mut self,
        base: Value,
        offset: Value,
        bytes: u8,
        keeps_base: bool,
    ) -> (Address, bool) {
        // The index of a narrow cell counts bytes; see `gather_narrow`.
        let shift_for = |factor: i64| if bytes < 4 { 0 } else { factor.trailing_zeros().min(3) };
        let (mut index, mut range, mut factor) = (offset, self.range(offset), 1i64);
        let (mut terms, mut best) = (Vec::new(), None);
        for _ in 0..DEPTH {
            let scale = 1 << shift_for(factor);
            let scaled = Range::binary(Binary::Mul, I64, range, Range::of(factor / scale));
            let is_narrow = scaled.is_some_and(|it| it.is_within(NARROW_INDEX));
            if is_narrow
                || best.is_none_or(|(_, _, _, was_narrow, _): (_, _, _, bool, _)| {
                    !was_narrow && factor == scale
                })
            {
                best = Some((index, factor, terms.len(), is_narrow, range));
            }
            let [x, y, _] = self.analysis.ranges.operands(index);
            let is_uniform = |it| {
                self.shape(it) == Shape::Uniform
                    && (!keeps_base || self.function.constant(it).is_some())
            };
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
        let (index, factor, count, is_narrow, range) = best.expect("the offset itself is an index");
        let mut sum = Sum::default();
        for &(term, factor) in &terms[..count] {
            let term = self.held(term);
            sum.add(&self.out, term, factor);
        }
        let (index, shift) =
            (self.vector_as(index, if is_narrow { I32 } else { I64 }), shift_for(factor));
        let index = self.out.binary_with(Binary::Mul, index, (factor >> shift) as u64);
        (self.out.address_without_index(base, sum).indexed(index, 1 << shift), range.is_natural())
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
}
