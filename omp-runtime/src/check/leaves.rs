//! Walks an array as a sequence of leaves: the numbers, `bool`s and enums in its elements. Values
//! are compared leaf by leaf, since padding may be uninitialized.

use crate::data::{HostExtent, HostSlice, HostSliceMut};
use omp_backend::Bytes;
use omp_front::freeze;
use omp_front::{Primitive, RecordKind, Type};
use std::mem::MaybeUninit;
use std::ops::Range;

/// Poison overwrites stale host values so that reading them is noticed. These are quiet NaNs with a
/// distinctive payload, and an integer that is far from any index or count.
const F32_POISON: u64 = 0x7FDE_AD0C;
const F64_POISON: u64 = 0x7FFD_EAD0_DEAD_0C0C;
const INTEGER_POISON: u64 = 0xDEAD_0C0C_DEAD_0C0C;

/// One primitive value in an array.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    /// The offset in the element for a leaf of the pattern, and the host address for any other.
    pub(crate) at: usize,
    pub(crate) size: usize,
    /// The leaf's poison value. A `bool` or an enum has no bit pattern to spare, and so has none.
    pub(super) poison: Option<u64>,
}

/// The leaves of one array, numbered in the order of their addresses.
pub(crate) struct ArrayLeaves {
    extent: HostExtent,
    /// The size of the innermost element type, after which the pattern repeats.
    stride: usize,
    /// The leaves of one innermost element, by offset.
    pattern: Vec<Leaf>,
}

impl Leaf {
    /// `bytes` starts at the host address `start`. Those of an enum with data may be padding.
    fn read(self, bytes: &Bytes, start: usize) -> u64 {
        let mut word = [MaybeUninit::new(0); 8];
        word[..self.size].copy_from_slice(&bytes[self.at - start..][..self.size]);
        u64::from_le_bytes(freeze(&mut word).try_into().expect("it has 8 bytes"))
    }

    pub(super) fn write(self, bytes: &mut Bytes, start: usize, value: u64) {
        bytes[self.at - start..][..self.size]
            .write_copy_of_slice(&value.to_le_bytes()[..self.size]);
    }
}

impl ArrayLeaves {
    /// The leaves of a non-empty array.
    pub(crate) fn of(extent: HostExtent) -> Self {
        let (ty, mut pattern) = (extent.innermost_type(), Vec::new());
        collect(&ty, 0, &mut pattern);
        pattern.sort_by_key(|leaf| leaf.at);
        Self { extent, stride: ty.bytes(), pattern }
    }

    pub(crate) fn len(&self) -> usize {
        self.numbers(&self.extent.addresses()).end
    }

    /// The indices of the leaves that start in `addresses`.
    pub(crate) fn numbers(&self, addresses: &Range<usize>) -> Range<usize> {
        let before = |address: usize| {
            let offset = address.clamp(self.extent.address, self.extent.addresses().end)
                - self.extent.address;
            let within = self.pattern.partition_point(|leaf| leaf.at < offset % self.stride);
            offset / self.stride * self.pattern.len() + within
        };
        before(addresses.start)..before(addresses.end)
    }

    /// The leaves that start in `addresses`, each with its host address.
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

    /// The leaves that start in `addresses`, each with its value in `slice`.
    pub(crate) fn read(
        &self,
        slice: HostSlice<'_>,
        addresses: &Range<usize>,
    ) -> impl Iterator<Item = (Leaf, u64)> {
        assert!(self.extent.lines_up_with(slice.extent()));
        let (bytes, start) = (slice.all_bytes(), slice.extent().address);
        self.at(addresses).map(move |leaf| (leaf, leaf.read(bytes, start)))
    }

    /// The value of each primitive of `slice`.
    pub(crate) fn values(slice: HostSlice<'_>) -> Vec<u64> {
        if slice.extent().is_empty() {
            return Vec::new();
        }
        let leaves = Self::of(slice.extent());
        leaves.read(slice, &slice.extent().addresses()).map(|(_, value)| value).collect()
    }

    /// Whether all the leaves in `addresses` are zero in `slice`.
    pub(crate) fn are_zero(&self, slice: HostSlice<'_>, addresses: &Range<usize>) -> bool {
        let numbers = self.pattern.iter().filter(|leaf| leaf.poison.is_some());
        if numbers.map(|leaf| leaf.size).sum::<usize>() < self.stride {
            return self.read(slice, addresses).all(|(_, value)| value == 0);
        }
        assert!(self.extent.lines_up_with(slice.extent()));
        // SAFETY: the slice holds valid values of a type that has no padding.
        let bytes = unsafe { slice.bytes(addresses).assume_init_ref() };
        static ZEROS: [u8; 4096] = [0; 4096];
        bytes.chunks(ZEROS.len()).all(|chunk| *chunk == ZEROS[..chunk.len()])
    }

    /// Calls `new` with each leaf in `addresses` and its value, and stores the result if the leaf
    /// is a number.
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
            let old = leaf.read(bytes, addresses.start);
            let new = new(leaf, old);
            if new != old && leaf.poison.is_some() {
                leaf.write(bytes, addresses.start, new);
            }
        }
    }
}

/// Appends the leaves of a value of type `ty` that lies at the offset `at`.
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
        Type::Record(record) if matches!(record.kind, RecordKind::Enum(_) | RecordKind::Char) => {
            leaves.push(Leaf { at, size, poison: None });
        }
        // Its bytes mean something else in each variant.
        Type::Record(record) | Type::Option(_, record)
            if matches!(record.kind, RecordKind::Variants(_)) =>
        {
            leaves.extend((at..at + size).map(|at| Leaf { at, size: 1, poison: None }));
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
