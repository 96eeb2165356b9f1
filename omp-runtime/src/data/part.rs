//! A borrow of host memory of any type, which may or may not lie in a present array.
//!
//! Generic host code has no bound that describes its types, so they are known by name. Memory is
//! only taken as an entry's if the entry's type has a value of that name at that place, because a
//! mapped array may have been freed and its addresses given to something else.

use super::entry::Entry;
use super::{Extent, HostSlice, HostSliceMut};
use crate::range_set::{encloses, intersection};
use omp_backend::Bytes;
use omp_front::{Primitive, RecordKind, Type};
use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Range;
use std::{ptr, slice};

/// A `&T`.
#[derive(Clone)]
pub(super) struct Part<'a> {
    /// Those that it is known by, which a copy has of its original.
    pub(super) addresses: Range<usize>,
    pub(super) align: usize,
    start: *mut u8,
    pub(super) type_name: &'static str,
    /// The array that it is cut from, if the type is known to be plain.
    array: Option<Extent>,
    borrow: PhantomData<&'a ()>,
}

/// A `&mut T`.
pub(super) struct PartMut<'a>(Part<'a>);

impl<'a> Part<'a> {
    pub(super) fn of<T: ?Sized>(value: &'a T) -> Self {
        let start = ptr::from_ref(value).cast::<u8>().cast_mut();
        let addresses = start.addr()..start.addr() + size_of_val(value);
        let (align, type_name) = (align_of_val(value), type_name::<T>());
        Self { addresses, align, start, type_name, array: None, borrow: PhantomData }
    }

    pub(super) fn of_array(array: Extent, bytes: &'a Bytes) -> Self {
        let Extent { align, type_name, .. } = array;
        let addresses = array.addresses();
        Self { addresses, align, type_name, array: Some(array), ..Self::of(bytes) }
    }

    /// The whole values that it has at `addresses`.
    pub(super) fn section(&self, addresses: &Range<usize>) -> Self {
        let addresses = intersection(&self.addresses, addresses);
        let start = self.start.wrapping_add(addresses.start - self.addresses.start);
        Self { addresses, start, ..self.clone() }
    }

    #[inline]
    pub(super) fn is_array(&self) -> bool {
        self.type_name.starts_with('[')
    }

    pub(super) fn lies_in(&self, entry: &Entry) -> bool {
        encloses(&entry.extent.addresses(), &self.addresses)
    }

    /// Whether the bytes that it shares with the entry are valid values for both.
    pub(super) fn agrees_with(&self, entry: &Entry) -> bool {
        let shared = entry.clip(&self.addresses);
        let offset = shared.start - entry.extent.address;
        holds(entry.innermost_type(), offset, shared.len(), self.type_name)
            || self.array.is_some_and(|array| array.lines_up_with(entry.extent))
    }

    /// Its bytes, which hold nothing that changes behind `&`.
    ///
    /// # Panics
    /// Unless it agrees with the entry.
    pub(super) fn bytes(&self, entry: &Entry) -> &'a Bytes {
        assert!(self.agrees_with(entry));
        // SAFETY: the memory is borrowed, and its type is one of an entry's, so it is `Copy`.
        unsafe { slice::from_raw_parts(self.start.cast(), self.addresses.len()) }
    }

    /// What it shares with an entry that it agrees with.
    pub(super) fn within(&self, entry: &Entry) -> HostSlice<'a> {
        let part = self.section(&entry.extent.addresses());
        // SAFETY: `bytes` checks that these are valid values of the entry's type.
        unsafe { HostSlice::of_part(entry.extent, part.addresses.start, part.bytes(entry)) }
    }

    /// A copy of it, which is known by the same addresses.
    ///
    /// # Safety
    /// `copy` has as many bytes, and nothing else uses them for `'c`.
    pub(super) unsafe fn copied_to<'c>(&self, copy: *mut u8) -> PartMut<'c> {
        let Self { align, type_name, array, .. } = *self;
        let addresses = self.addresses.clone();
        PartMut(Part { addresses, align, start: copy, type_name, array, borrow: PhantomData })
    }
}

impl<'a> PartMut<'a> {
    pub(super) fn of<T: ?Sized>(value: &'a mut T) -> Self {
        let Part { addresses, align, type_name, .. } = Part::of(&*value);
        let start = ptr::from_mut(value).cast();
        Self(Part { addresses, align, start, type_name, array: None, borrow: PhantomData })
    }

    /// # Safety
    /// Nothing else uses the value for `'a`.
    pub(super) unsafe fn of_unaligned<T>(value: *mut T) -> Self {
        let (start, addresses) = (value.cast(), value.addr()..value.addr() + size_of::<T>());
        let (align, type_name) = (1, type_name::<T>());
        Self(Part { addresses, align, start, type_name, array: None, borrow: PhantomData })
    }

    pub(super) fn of_array(array: Extent, bytes: &'a mut Bytes) -> Self {
        let Self(Part { start, borrow, .. }) = Self::of(bytes);
        let (Extent { align, type_name, .. }, addresses) = (array, array.addresses());
        Self(Part { addresses, align, start, type_name, array: Some(array), borrow })
    }

    /// # Safety
    /// `start` points at a copy of `array`, which nothing else uses for `'a`.
    pub(super) unsafe fn of_copy(array: Extent, start: *mut u8) -> Self {
        // SAFETY: the caller vouches for the bytes.
        let bytes = unsafe { slice::from_raw_parts_mut(start.cast(), array.addresses().len()) };
        Self::of_array(array, bytes)
    }

    /// This, known by the addresses of the value that it is a copy of.
    pub(super) fn copied_from(self, origin: usize) -> Self {
        Self(Part { addresses: origin..origin + self.0.addresses.len(), ..self.0 })
    }

    #[inline]
    pub(super) fn as_shared(&self) -> &Part<'_> {
        &self.0
    }

    pub(super) fn section(&mut self, addresses: &Range<usize>) -> PartMut<'_> {
        PartMut(self.0.section(addresses))
    }

    /// What it shares with an entry that it agrees with.
    pub(super) fn within(&mut self, entry: &Entry) -> HostSliceMut<'_> {
        assert!(self.0.agrees_with(entry));
        let Part { addresses, start, .. } = self.0.section(&entry.extent.addresses());
        // SAFETY: the memory is mutably borrowed.
        let bytes = unsafe { slice::from_raw_parts_mut(start.cast(), addresses.len()) };
        // SAFETY: the entry's values are valid there, as was just checked.
        unsafe { HostSliceMut::of_part(entry.extent, addresses.start, bytes) }
    }
}

/// Whether an array of `ty` has values of the named type in the `len` bytes at `offset`.
pub(super) fn holds(ty: &Type, offset: usize, len: usize, type_name: &str) -> bool {
    let Some(offset) = offset.checked_rem(ty.bytes()) else { return false };
    let name = without_arrays(type_name);
    match ty {
        Type::Primitive(primitive) => offset == 0 && is_named(*primitive, name),
        Type::Array(element, _) => holds(element, offset, len, name),
        Type::Record(record) if record.name == name => offset == 0,
        Type::Record(record) if !matches!(record.kind, RecordKind::Enum(_)) => {
            record.fields.iter().any(|field| {
                encloses(&(field.offset..field.offset + field.ty.bytes()), &(offset..offset + len))
                    && holds(&field.ty, offset - field.offset, len, name)
            })
        }
        _ => false,
    }
}

/// `T` of `[T]` and `[T; N]`, at any depth.
fn without_arrays(mut name: &str) -> &str {
    while let Some(inner) = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        let sized = inner.rsplit_once("; ").filter(|(_, len)| len.parse::<usize>().is_ok());
        name = sized.map_or(inner, |(element, _)| element);
    }
    name
}

fn is_named(primitive: Primitive, name: &str) -> bool {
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
