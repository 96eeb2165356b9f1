//! Borrows of host arrays, with the element type erased.

use super::mirror;
use super::part::{self, HostPart, HostPartMut};
use omp_backend::Bytes;
use omp_front::{DeviceCopy, Type};
use std::any::{TypeId, type_name};
use std::ops::Range;

/// The address, length and element type of a host array. It gives no access to the memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HostExtent {
    pub(crate) address: usize,
    pub(crate) len: usize,
    pub(crate) element_size: usize,
    pub(crate) type_name: &'static str,
    pub(super) align: usize,
    pub(super) element: fn() -> Type,
    /// The element's type without array nesting.
    innermost: TypeId,
}

impl HostExtent {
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

    /// An extent of this type that counts the bytes at `addresses`, which may reach past this
    /// array.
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

    /// Whether both extents are the same array. Empty arrays of one type count as the same, since
    /// their addresses mean nothing.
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

    /// Returns `self`, after asserting that `copy` has the same type and size.
    fn copied_by(self, copy: Self) -> Self {
        assert!(self.has_type_of(copy) && self.addresses().len() == copy.addresses().len());
        self
    }
}

/// A type-erased `&[T]`. If the slice lies in a mirror, its extent has the original's addresses.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct HostSlice<'a> {
    bytes: &'a Bytes,
    extent: HostExtent,
}

/// A type-erased `&mut [T]`.
#[doc(hidden)]
pub struct HostSliceMut<'a> {
    bytes: &'a mut Bytes,
    extent: HostExtent,
}

impl<'a, T: DeviceCopy> From<&'a [T]> for HostSlice<'a> {
    fn from(slice: &'a [T]) -> Self {
        // SAFETY: the bytes are those of `slice`, with its lifetime. Any byte, even padding, is a
        // valid `MaybeUninit<u8>`, and a `Copy` type has no interior mutability.
        let bytes =
            unsafe { std::slice::from_raw_parts(slice.as_ptr().cast(), size_of_val(slice)) };
        let extent = HostExtent::of(slice);
        Self { bytes, extent: HostExtent { address: mirror::origin_of(extent.address), ..extent } }
    }
}

impl<'a, T: DeviceCopy> From<&'a mut [T]> for HostSliceMut<'a> {
    fn from(slice: &'a mut [T]) -> Self {
        let (extent, len) = (HostExtent::of(slice), size_of_val(slice));
        // SAFETY: the bytes are those of `slice`, with its lifetime. They are written only through
        // `bytes_mut`, whose callers must leave valid values.
        let bytes = unsafe { std::slice::from_raw_parts_mut(slice.as_mut_ptr().cast(), len) };
        Self { bytes, extent }
    }
}

impl<'a> HostSlice<'a> {
    /// The part of `array` that starts at `address`, or a copy of it.
    ///
    /// # Safety
    /// `bytes` hold valid values for the part of `array` that starts at `address`.
    pub(super) unsafe fn of_part(array: HostExtent, address: usize, bytes: &'a Bytes) -> Self {
        Self { bytes, extent: array.at(&(address..address + bytes.len())) }
    }

    pub(super) fn part(self) -> HostPart<'a> {
        HostPart::of_array(self.extent, self.bytes)
    }

    /// Whether the bytes are a copy, such as a mirror, of the array that the extent describes.
    pub(super) fn is_copy(self) -> bool {
        self.bytes.as_ptr().addr() != self.extent.address
    }

    pub(crate) fn extent(self) -> HostExtent {
        self.extent
    }

    pub(crate) fn all_bytes(self) -> &'a Bytes {
        self.bytes
    }

    pub(crate) fn bytes(self, addresses: &Range<usize>) -> &'a Bytes {
        &self.bytes[self.extent.offsets(addresses)]
    }

    /// Relabels this copy of `original` with the original's addresses.
    pub(super) fn standing_for(self, original: HostExtent) -> Self {
        Self { extent: original.copied_by(self.extent), ..self }
    }
}

impl<'a> HostSliceMut<'a> {
    /// # Safety
    /// Any valid values of that part of `array` may be written to `bytes`.
    pub(super) unsafe fn of_part(array: HostExtent, address: usize, bytes: &'a mut Bytes) -> Self {
        Self { extent: array.at(&(address..address + bytes.len())), bytes }
    }

    pub(super) fn part(&mut self) -> HostPartMut<'_> {
        HostPartMut::of_array(self.extent, self.bytes)
    }

    pub(crate) fn extent(&self) -> HostExtent {
        self.extent
    }

    pub(crate) fn as_shared(&self) -> HostSlice<'_> {
        HostSlice { bytes: self.bytes, extent: self.extent }
    }

    pub(super) fn reborrowed(&mut self) -> HostSliceMut<'_> {
        HostSliceMut { bytes: self.bytes, extent: self.extent }
    }

    pub(super) fn as_mut_ptr(&mut self) -> *mut u8 {
        self.bytes.as_mut_ptr().cast()
    }

    /// # Safety
    /// The caller leaves valid values of the element type in the bytes.
    pub(crate) unsafe fn bytes_mut(&mut self, addresses: &Range<usize>) -> &mut Bytes {
        &mut self.bytes[self.extent.offsets(addresses)]
    }

    /// Relabels this copy of `original` with the original's addresses.
    pub(super) fn standing_for(self, original: HostExtent) -> Self {
        Self { extent: original.copied_by(self.extent), ..self }
    }
}
