//! Borrows of host arrays, with the element type erased.

use super::mirror;
use super::part::{self, Part, PartMut};
use omp_backend::Bytes;
use omp_front::{DeviceCopy, Type};
use std::any::{TypeId, type_name};
use std::ops::Range;

/// Where an array lies and what it holds. It gives no access to the array.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) address: usize,
    pub(crate) len: usize,
    pub(crate) element_size: usize,
    pub(crate) type_name: &'static str,
    pub(super) align: usize,
    pub(super) element: fn() -> Type,
    /// The element's type without array nesting.
    innermost: TypeId,
}

impl Extent {
    fn of<T: DeviceCopy>(slice: &[T]) -> Self {
        Self {
            address: slice.as_ptr().addr(),
            len: slice.len(),
            element_size: size_of::<T>(),
            type_name: type_name::<T>(),
            align: align_of::<T>(),
            element: T::device_type,
            innermost: T::innermost(),
        }
    }

    /// The addresses of its bytes.
    pub(crate) fn addresses(self) -> Range<usize> {
        self.address..self.address + self.len * self.element_size
    }

    /// Whether it has no bytes.
    pub(crate) fn is_empty(self) -> bool {
        self.addresses().is_empty()
    }

    /// The part that holds `elements`. An empty range need not be in bounds.
    pub(crate) fn section(self, elements: &Range<usize>) -> Self {
        if elements.is_empty() {
            return Self { len: 0, ..self };
        }
        assert!(elements.end <= self.len, "elements {elements:?} of an array of {}", self.len);
        Self {
            address: self.address + elements.start * self.element_size,
            len: elements.len(),
            ..self
        }
    }

    /// The bytes at `addresses`, taken as a part of this array or of one that goes on from it.
    pub(super) fn at(self, addresses: &Range<usize>) -> Self {
        Self { address: addresses.start, len: addresses.len(), element_size: 1, ..self }
    }

    /// The element's type without array nesting.
    pub(crate) fn innermost_type(self) -> Type {
        let mut ty = (self.element)();
        while let Type::Array(element, _) = ty {
            ty = (*element).clone();
        }
        ty
    }

    pub(super) fn has_type_of(self, other: Self) -> bool {
        self.innermost == other.innermost
    }

    /// Whether both are one array. Those without bytes have no address to tell them apart.
    pub(super) fn is_same_storage(self, other: Self) -> bool {
        let same = self.addresses() == other.addresses() || self.is_empty() && other.is_empty();
        same && self.has_type_of(other)
    }

    /// Whether the bytes that two non-empty arrays share are valid values for both. A freed
    /// array's memory can be reused for the same type at any offset, so the type is not enough.
    pub(crate) fn lines_up_with(self, other: Self) -> bool {
        let (mut common, mut rest) = (self.element_size, other.element_size);
        while rest != 0 {
            (common, rest) = (rest, common % rest);
        }
        if self.has_type_of(other) {
            return self.address.abs_diff(other.address).is_multiple_of(common);
        }
        self.has_field(other) || other.has_field(self)
    }

    /// Whether `other` is a field of one of the elements, or a part of such a field.
    fn has_field(self, other: Self) -> bool {
        let Some(offset) = other.address.checked_sub(self.address) else { return false };
        part::holds(&self.innermost_type(), offset, other.addresses().len(), other.type_name)
    }

    /// Host addresses as offsets from the array's start.
    fn offsets(self, addresses: &Range<usize>) -> Range<usize> {
        addresses.start - self.address..addresses.end - self.address
    }

    /// The extent of an array, once it is known that `copy` can stand for it.
    fn copied_by(self, copy: Self) -> Self {
        assert!(self.has_type_of(copy) && self.addresses().len() == copy.addresses().len());
        self
    }
}

/// A `&[T]`. One that lies in a mirror is known by the addresses of its original.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct HostSlice<'a> {
    bytes: &'a Bytes,
    extent: Extent,
}

/// A `&mut [T]`.
#[doc(hidden)]
pub struct HostSliceMut<'a> {
    bytes: &'a mut Bytes,
    extent: Extent,
}

impl<'a, T: DeviceCopy> From<&'a [T]> for HostSlice<'a> {
    fn from(slice: &'a [T]) -> Self {
        // SAFETY: the same memory under the same borrow. Any byte, padding too, is a valid
        // `MaybeUninit<u8>`, and a `Copy` type has no interior mutability.
        let bytes =
            unsafe { std::slice::from_raw_parts(slice.as_ptr().cast(), size_of_val(slice)) };
        let extent = Extent::of(slice);
        Self { bytes, extent: Extent { address: mirror::origin_of(extent.address), ..extent } }
    }
}

impl<'a, T: DeviceCopy> From<&'a mut [T]> for HostSliceMut<'a> {
    fn from(slice: &'a mut [T]) -> Self {
        let (extent, len) = (Extent::of(slice), size_of_val(slice));
        // SAFETY: the same memory under the same borrow. Only `bytes_mut` writes through it, and
        // its callers leave valid values.
        let bytes = unsafe { std::slice::from_raw_parts_mut(slice.as_mut_ptr().cast(), len) };
        Self { bytes, extent }
    }
}

impl<'a> HostSlice<'a> {
    /// The part of `array` that starts at `address`, or a copy of it.
    ///
    /// # Safety
    /// `bytes` are valid as that part of such an array.
    pub(super) unsafe fn of_part(array: Extent, address: usize, bytes: &'a Bytes) -> Self {
        Self { bytes, extent: array.at(&(address..address + bytes.len())) }
    }

    pub(super) fn part(self) -> Part<'a> {
        Part::of_array(self.extent, self.bytes)
    }

    /// Whether it is a copy that stands for an array at other addresses.
    pub(super) fn is_stand_in(self) -> bool {
        self.bytes.as_ptr().addr() != self.extent.address
    }

    pub(crate) fn extent(self) -> Extent {
        self.extent
    }

    pub(crate) fn all_bytes(self) -> &'a Bytes {
        self.bytes
    }

    pub(crate) fn bytes(self, addresses: &Range<usize>) -> &'a Bytes {
        &self.bytes[self.extent.offsets(addresses)]
    }

    /// This copy of `original`, known by the original's addresses.
    pub(super) fn standing_for(self, original: Extent) -> Self {
        Self { extent: original.copied_by(self.extent), ..self }
    }
}

impl<'a> HostSliceMut<'a> {
    /// # Safety
    /// Any valid values of that part of `array` may be written to `bytes`.
    pub(super) unsafe fn of_part(array: Extent, address: usize, bytes: &'a mut Bytes) -> Self {
        Self { extent: array.at(&(address..address + bytes.len())), bytes }
    }

    pub(super) fn part(&mut self) -> PartMut<'_> {
        PartMut::of_array(self.extent, self.bytes)
    }

    pub(crate) fn extent(&self) -> Extent {
        self.extent
    }

    pub(crate) fn as_shared(&self) -> HostSlice<'_> {
        HostSlice { bytes: self.bytes, extent: self.extent }
    }

    /// # Safety
    /// The caller leaves valid values of the element type in the bytes.
    pub(crate) unsafe fn bytes_mut(&mut self, addresses: &Range<usize>) -> &mut Bytes {
        &mut self.bytes[self.extent.offsets(addresses)]
    }

    /// This copy of `original`, known by the original's addresses.
    pub(super) fn standing_for(self, original: Extent) -> Self {
        Self { extent: original.copied_by(self.extent), ..self }
    }
}
