//! The primitives of an array, which are what the checker compares. Padding is never looked at.

use crate::data::{Extent, HostSlice, HostSliceMut};
use omp_backend::Bytes;
use omp_front::{Primitive, RecordKind, Type};
use std::ops::Range;

/// Quiet NaNs with a payload of their own, and integers that are far from any index or count.
const F32_POISON: u64 = 0x7FDE_AD0C;
const F64_POISON: u64 = 0x7FFD_EAD0_DEAD_0C0C;
const INTEGER_POISON: u64 = 0xDEAD_0C0C_DEAD_0C0C;

/// One primitive.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    /// In its element, or else a host address.
    pub(crate) at: usize,
    pub(crate) size: usize,
    /// Only a number has one. A `bool` or an enum has no value to spare.
    pub(super) poison: Option<u64>,
}

/// Those of one array, numbered in the order of their addresses.
pub(crate) struct Leaves {
    extent: Extent,
    /// The size of the type inside any nesting of arrays, and its leaves.
    stride: usize,
    pattern: Vec<Leaf>,
}

impl Leaf {
    /// # Safety
    /// `bytes` starts at the host address `start`, and holds a value where this leaf is.
    unsafe fn read(self, bytes: &Bytes, start: usize) -> u64 {
        let at = bytes[self.at - start..self.at - start + self.size].as_ptr();
        // SAFETY: the bytes are in bounds, and those of a primitive are initialized.
        unsafe {
            match self.size {
                1 => at.cast::<u8>().read().into(),
                2 => at.cast::<u16>().read_unaligned().into(),
                4 => at.cast::<u32>().read_unaligned().into(),
                _ => at.cast::<u64>().read_unaligned(),
            }
        }
    }

    pub(super) fn write(self, bytes: &mut Bytes, start: usize, value: u64) {
        bytes[self.at - start..][..self.size]
            .write_copy_of_slice(&value.to_le_bytes()[..self.size]);
    }
}

impl Leaves {
    /// The array has bytes.
    pub(crate) fn of(extent: Extent) -> Self {
        let (ty, mut pattern) = (extent.innermost_type(), Vec::new());
        collect(&ty, 0, &mut pattern);
        pattern.sort_by_key(|leaf| leaf.at);
        Self { extent, stride: ty.bytes(), pattern }
    }

    pub(crate) fn len(&self) -> usize {
        self.numbers(&self.extent.addresses()).end
    }

    /// The numbers of those that start at these addresses of the array.
    pub(crate) fn numbers(&self, addresses: &Range<usize>) -> Range<usize> {
        let before = |address: usize| {
            let offset = address.clamp(self.extent.address, self.extent.addresses().end)
                - self.extent.address;
            let within = self.pattern.partition_point(|leaf| leaf.at < offset % self.stride);
            offset / self.stride * self.pattern.len() + within
        };
        before(addresses.start)..before(addresses.end)
    }

    /// The same leaves, each with its host address.
    pub(crate) fn at(&self, addresses: &Range<usize>) -> impl Iterator<Item = Leaf> {
        let (numbers, period) = (self.numbers(addresses), self.pattern.len().max(1));
        let mut base = self.extent.address + numbers.start / period * self.stride;
        let mut position = numbers.start % period;
        numbers.map(move |_| {
            if position == period {
                (base, position) = (base + self.stride, 0);
            }
            let leaf = self.pattern[position];
            position += 1;
            Leaf { at: base + leaf.at, ..leaf }
        })
    }

    /// Those at `addresses`, with the values that they have in `slice`.
    pub(crate) fn read(
        &self,
        slice: HostSlice<'_>,
        addresses: &Range<usize>,
    ) -> impl Iterator<Item = (Leaf, u64)> {
        assert!(self.extent.lines_up_with(slice.extent()));
        let (bytes, start) = (slice.all_bytes(), slice.extent().address);
        // SAFETY: the slice holds valid values, which are laid out as this array's.
        self.at(addresses).map(move |leaf| (leaf, unsafe { leaf.read(bytes, start) }))
    }

    /// The value of each primitive of `slice`.
    pub(crate) fn values(slice: HostSlice<'_>) -> Vec<u64> {
        if slice.extent().is_empty() {
            return Vec::new();
        }
        let leaves = Self::of(slice.extent());
        leaves.read(slice, &slice.extent().addresses()).map(|(_, value)| value).collect()
    }

    /// Whether all those at `addresses` are zero in `slice`.
    pub(crate) fn are_zero(&self, slice: HostSlice<'_>, addresses: &Range<usize>) -> bool {
        if self.pattern.iter().map(|leaf| leaf.size).sum::<usize>() < self.stride {
            return self.read(slice, addresses).all(|(_, value)| value == 0);
        }
        assert!(self.extent.lines_up_with(slice.extent()));
        // SAFETY: the slice holds valid values of a type that has no padding.
        let bytes = unsafe { slice.bytes(addresses).assume_init_ref() };
        static ZEROS: [u8; 4096] = [0; 4096];
        bytes.chunks(ZEROS.len()).all(|chunk| *chunk == ZEROS[..chunk.len()])
    }

    /// Shows `new` each leaf at `addresses` and its value. A number takes the value that it gives.
    pub(super) fn update(
        &self,
        slice: &mut HostSliceMut<'_>,
        addresses: &Range<usize>,
        mut new: impl FnMut(Leaf, u64) -> u64,
    ) {
        assert!(self.extent.lines_up_with(slice.extent()));
        // SAFETY: only numbers are written, for which any bits are valid.
        let bytes = unsafe { slice.bytes_mut(addresses) };
        for leaf in self.at(addresses) {
            // SAFETY: as in `read`.
            let old = unsafe { leaf.read(bytes, addresses.start) };
            let new = new(leaf, old);
            if new != old && leaf.poison.is_some() {
                leaf.write(bytes, addresses.start, new);
            }
        }
    }
}

fn collect(ty: &Type, at: usize, leaves: &mut Vec<Leaf>) {
    let size = ty.bytes();
    match ty {
        Type::Primitive(primitive) => {
            let poison = match primitive {
                Primitive::Bool => None,
                Primitive::Int { bits, .. } => Some(INTEGER_POISON >> (u64::BITS - bits)),
                Primitive::F32 => Some(F32_POISON),
                Primitive::F64 => Some(F64_POISON),
            };
            leaves.push(Leaf { at, size, poison });
        }
        _ if size == 0 => {}
        Type::Record(record) if matches!(record.kind, RecordKind::Enum(_)) => {
            leaves.push(Leaf { at, size, poison: None });
        }
        Type::Record(record) => {
            record.fields.iter().for_each(|field| collect(&field.ty, at + field.offset, leaves));
        }
        Type::Array(element, len) => {
            (0..*len).for_each(|index| collect(element, at + index * element.bytes(), leaves));
        }
        _ => {}
    }
}
