//! A borrow of host memory of any type, which may or may not lie in a present array.
//!
//! Generic host code has no trait bound that describes its types, so they are identified by
//! `type_name`. Memory counts as part of an entry only if the entry's element type has a value of
//! that name at that offset, because a mapped array may have been freed and its addresses reused.

use super::entry::PresentEntry;
use super::type_names::without_arrays;
use super::{HostExtent, HostSlice, HostSliceMut};
use crate::range_set::{encloses, intersection};
use omp_backend::Bytes;
use omp_front::{Primitive, RecordKind, Type};
use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Range;
use std::{ptr, slice};

/// A type-erased `&T`.
#[derive(Clone)]
pub(super) struct HostPart<'a> {
    /// The addresses under which the part is looked up. For a copy, they are the original's.
    pub(super) addresses: Range<usize>,
    pub(super) align: usize,
    start: *mut u8,
    pub(super) type_name: &'static str,
    /// The array that the part is cut from, if its type is known to be `DeviceCopy`.
    array: Option<HostExtent>,
    borrow: PhantomData<&'a ()>,
}

/// A type-erased `&mut T`.
pub(super) struct HostPartMut<'a>(HostPart<'a>);

impl<'a> HostPart<'a> {
    pub(super) fn of<T: ?Sized>(value: &'a T) -> Self {
        let start = ptr::from_ref(value).cast::<u8>().cast_mut();
        let addresses = start.addr()..start.addr() + size_of_val(value);
        let (align, type_name) = (align_of_val(value), type_name::<T>());
        Self { addresses, align, start, type_name, array: None, borrow: PhantomData }
    }

    /// # Safety
    /// The `len` bytes at `start` are values of the named type, and are borrowed for `'a`.
    pub(super) unsafe fn of_named(start: *mut u8, len: usize, type_name: &'static str) -> Self {
        let addresses = start.addr()..start.addr() + len;
        // The type's alignment divides both numbers.
        let align = 1 << (start.addr() | len).trailing_zeros();
        Self { addresses, align, start, type_name, array: None, borrow: PhantomData }
    }

    pub(super) fn of_array(array: HostExtent, bytes: &'a Bytes) -> Self {
        let HostExtent { align, type_name, .. } = array;
        let addresses = array.addresses();
        Self { addresses, align, type_name, array: Some(array), ..Self::of(bytes) }
    }

    /// The sub-range at `addresses`, which must cover whole values.
    pub(super) fn section(&self, addresses: &Range<usize>) -> Self {
        let addresses = intersection(&self.addresses, addresses);
        let start = self.start.wrapping_add(addresses.start - self.addresses.start);
        Self { addresses, start, ..self.clone() }
    }

    #[inline]
    pub(super) fn is_array(&self) -> bool {
        self.type_name.starts_with('[')
    }

    pub(super) fn lies_in(&self, entry: &PresentEntry) -> bool {
        encloses(&entry.extent.addresses(), &self.addresses)
    }

    /// Whether the bytes that it shares with the entry are valid values for both.
    pub(super) fn agrees_with(&self, entry: &PresentEntry) -> bool {
        has_values_of(entry, &self.addresses, self.type_name)
            || self.array.is_some_and(|array| array.lines_up_with(entry.extent))
    }

    /// The part's bytes. Agreeing with `entry` proves that they have no interior mutability.
    ///
    /// # Panics
    /// If the part's type doesn't agree with the entry's.
    pub(super) fn bytes(&self, entry: &PresentEntry) -> &'a Bytes {
        assert!(self.agrees_with(entry));
        // SAFETY: the memory is borrowed, and its type is one of an entry's, so it is `Copy`.
        unsafe { slice::from_raw_parts(self.start.cast(), self.addresses.len()) }
    }

    /// The overlap with `entry`, as a slice of the entry's type. The two types must agree.
    pub(super) fn within(&self, entry: &PresentEntry) -> HostSlice<'a> {
        let part = self.section(&entry.extent.addresses());
        // SAFETY: `bytes` checks that these are valid values of the entry's type.
        unsafe { HostSlice::of_part(entry.extent, part.addresses.start, part.bytes(entry)) }
    }

    /// A part whose bytes are at `copy`, but which is looked up under this part's addresses.
    ///
    /// # Safety
    /// `copy` points at as many bytes as this part has, and nothing else uses them for `'c`.
    pub(super) unsafe fn copied_to<'c>(&self, copy: *mut u8) -> HostPartMut<'c> {
        let Self { align, type_name, array, .. } = *self;
        let addresses = self.addresses.clone();
        HostPartMut(HostPart {
            addresses,
            align,
            start: copy,
            type_name,
            array,
            borrow: PhantomData,
        })
    }
}

impl<'a> HostPartMut<'a> {
    pub(super) fn of<T: ?Sized>(value: &'a mut T) -> Self {
        let HostPart { addresses, align, type_name, .. } = HostPart::of(&*value);
        let start = ptr::from_mut(value).cast();
        Self(HostPart { addresses, align, start, type_name, array: None, borrow: PhantomData })
    }

    /// # Safety
    /// `value` points at an initialized `T`, perhaps unaligned, which nothing else uses for `'a`.
    pub(super) unsafe fn of_unaligned<T>(value: *mut T) -> Self {
        let (start, addresses) = (value.cast(), value.addr()..value.addr() + size_of::<T>());
        let (align, type_name) = (1, type_name::<T>());
        Self(HostPart { addresses, align, start, type_name, array: None, borrow: PhantomData })
    }

    /// # Safety
    /// The `len` bytes at `start` are values of the named type, which nothing else uses for `'a`.
    pub(super) unsafe fn of_named(start: *mut u8, len: usize, type_name: &'static str) -> Self {
        // SAFETY: our caller guarantees more than a shared borrow.
        Self(unsafe { HostPart::of_named(start, len, type_name) })
    }

    pub(super) fn of_array(array: HostExtent, bytes: &'a mut Bytes) -> Self {
        let Self(HostPart { start, borrow, .. }) = Self::of(bytes);
        let (HostExtent { align, type_name, .. }, addresses) = (array, array.addresses());
        Self(HostPart { addresses, align, start, type_name, array: Some(array), borrow })
    }

    /// # Safety
    /// `start` points at a copy of `array`, which nothing else uses for `'a`.
    pub(super) unsafe fn of_copy(array: HostExtent, start: *mut u8) -> Self {
        // SAFETY: our caller guarantees exclusive access to a copy of `array`, which has this
        // length.
        let bytes = unsafe { slice::from_raw_parts_mut(start.cast(), array.addresses().len()) };
        Self::of_array(array, bytes)
    }

    /// Relabels this copy with the address of its original, `origin`.
    pub(super) fn copied_from(self, origin: usize) -> Self {
        Self(HostPart { addresses: origin..origin + self.0.addresses.len(), ..self.0 })
    }

    #[inline]
    pub(super) fn as_shared(&self) -> &HostPart<'_> {
        &self.0
    }

    pub(super) fn section(&mut self, addresses: &Range<usize>) -> HostPartMut<'_> {
        HostPartMut(self.0.section(addresses))
    }

    /// The overlap with `entry`, as a slice of the entry's type. The two types must agree.
    pub(super) fn within(&mut self, entry: &PresentEntry) -> HostSliceMut<'_> {
        assert!(self.0.agrees_with(entry));
        let HostPart { addresses, start, .. } = self.0.section(&entry.extent.addresses());
        // SAFETY: the section lies in this part, which holds a mutable borrow of the memory.
        let bytes = unsafe { slice::from_raw_parts_mut(start.cast(), addresses.len()) };
        // SAFETY: the assertion shows that values of the entry's type are valid in these bytes.
        unsafe { HostSliceMut::of_part(entry.extent, addresses.start, bytes) }
    }
}

/// Whether `entry` has values of the named type where it overlaps `addresses`.
pub(super) fn has_values_of(
    entry: &PresentEntry,
    addresses: &Range<usize>,
    type_name: &'static str,
) -> bool {
    let shared = entry.clip(addresses);
    holds(entry.innermost_type(), shared.start - entry.extent.address, shared.len(), type_name)
}

/// Whether an array of `ty` has values of the named type in the `len` bytes at `offset`.
pub(super) fn holds(ty: &Type, offset: usize, len: usize, type_name: &'static str) -> bool {
    let Some(offset) = offset.checked_rem(ty.bytes()) else { return false };
    let name = without_arrays(type_name);
    match ty {
        Type::Primitive(primitive) => offset == 0 && is_named(*primitive, name),
        Type::Array(element, _) => holds(element, offset, len, name),
        Type::Record(record) | Type::Option(_, record) if record.name == name => offset == 0,
        Type::Record(record)
            if !matches!(record.kind, RecordKind::Enum(_) | RecordKind::Variants(_)) =>
        {
            record.fields.iter().any(|field| {
                encloses(&(field.offset..field.offset + field.ty.bytes()), &(offset..offset + len))
                    && holds(&field.ty, offset - field.offset, len, name)
            })
        }
        _ => false,
    }
}

pub(super) fn is_named(primitive: Primitive, name: &str) -> bool {
    match primitive {
        Primitive::Bool => name == "bool",
        Primitive::F32 => name == "f32",
        Primitive::F64 => name == "f64",
        Primitive::Int { bits, signed } => {
            name.strip_prefix(if signed { 'i' } else { 'u' }).is_some_and(|width| {
                width.parse() == Ok(bits) || (width, bits) == ("size", usize::BITS)
            })
        }
    }
}
