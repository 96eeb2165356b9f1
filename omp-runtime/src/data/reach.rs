//! Follows the references, boxes, vectors and options in a value of any type, and brings the
//! present arrays that it reaches up to date.
//!
//! An array that is reached only through owners and `&mut` is updated in place. One behind a `&` is
//! mirrored, and the pointers on the way to it are redirected, in copies where they are shared.

use super::host_code::{change, for_host_code, mirrored};
use super::part::{HostPart, HostPartMut};
use super::shortcut::{self, Permission};
use super::type_names::{self, Layer, size_of_named};
use super::{Lender, coherence, mirror, region};
use crate::error::Error;
use std::any::type_name;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::{ptr, slice};

/// How far pointers are followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    /// To a single element. An array is left as it is.
    Element,
    /// To an element or an array, but not to the rows of an array of arrays.
    Array,
    Everything,
}

/// What happens to the arrays that may be written.
#[derive(Clone, Copy)]
pub(super) enum Exclusive<'l> {
    Lent(&'l Lender),
    /// They change at once, and a vector may get other storage.
    Resized,
    /// Like `Resized`, for a value that is replaced. That leaves what it borrows alone.
    Replaced,
}

/// The memory that a pointer leads to: `count` values of the named type.
#[derive(Clone, Copy)]
struct Target {
    start: *mut u8,
    element: &'static str,
    size: usize,
    count: usize,
    is_array: bool,
}

impl Target {
    fn of<T: ?Sized>(start: *mut u8, bytes: usize) -> Option<Self> {
        let name = type_name::<T>();
        let element = if let Layer::Slice(element) = Layer::of(name) { element } else { name };
        let size =
            type_names::may_reach_present(name).then(|| size_of_named(element, start.addr()))??;
        let (count, is_array) = (bytes.checked_div(size)?, element != name);
        (count * size == bytes && (is_array || count == 1)).then_some(Self {
            start,
            element,
            size,
            count,
            is_array,
        })
    }

    /// Where the pointer in `slot` leads, unless it is `None` or no pointer.
    ///
    /// The layouts of std's pointers don't depend on a sized element type, so they are read as
    /// pointers to bytes. A test pins that.
    ///
    /// # Safety
    /// `slot` holds a valid value of the named type, whose innermost layer is sized.
    unsafe fn behind(slot: *mut u8, name: &'static str) -> Option<Self> {
        let layer = Layer::of_pointer(name);
        let (start, element, count) = match layer {
            Layer::Vector(element) => {
                // SAFETY: the slot holds a vector or an `Option` of one, which have one layout.
                let vector = unsafe { &*slot.cast::<Option<Vec<u8>>>() }.as_ref()?;
                (vector.as_ptr().cast_mut(), element, Some(vector.len()))
            }
            Layer::Shared(target) | Layer::Mutable(target) | Layer::Boxed(target) => {
                if let Layer::Slice(element) = Layer::of(target) {
                    // SAFETY: the slot holds a pointer to a slice, or an `Option` of one.
                    let slice = unsafe { slot.cast::<Option<ptr::NonNull<[u8]>>>().read() }?;
                    (slice.as_ptr().cast(), element, Some(slice.len()))
                } else {
                    // SAFETY: the slot holds a thin pointer, or an `Option` of one.
                    let value = unsafe { slot.cast::<Option<ptr::NonNull<u8>>>().read() }?;
                    (value.as_ptr(), target, None)
                }
            }
            Layer::Iterator(element, _) => {
                size_of_named(element, 0).filter(|&size| size > 0)?;
                // SAFETY: the slot holds an iterator over elements that have a size, so it is a
                // pair of pointers. They are copied, which keeps any permission to write.
                let [start, end] = unsafe { slot.cast::<[*mut u8; 2]>().read() };
                let (start, end) = (start.min(end), start.max(end));
                let size = size_of_named(element, start.addr())?;
                (start, element, Some((end.addr() - start.addr()) / size))
            }
            _ => return None,
        };
        let (size, is_array) = (size_of_named(element, start.addr())?, count.is_some());
        Some(Self { start, element, size, count: count.unwrap_or(1), is_array })
    }

    /// The same memory, with arrays of a fixed size taken apart.
    fn flattened(mut self) -> Self {
        while let Layer::Array(element, len) = Layer::of(self.element)
            && len > 0
        {
            let (size, count) = (self.size / len, self.count * len);
            self = Self { element, size, count, is_array: true, ..self };
        }
        self
    }

    fn addresses(self) -> Range<usize> {
        self.start.addr()..self.start.addr() + self.size * self.count
    }

    fn has_pointers(self) -> bool {
        Layer::of(self.element) != Layer::Other
    }

    fn refers_to_elements(self) -> bool {
        match Layer::of(self.element) {
            Layer::Shared(target) | Layer::Mutable(target) => Layer::of(target) == Layer::Other,
            _ => false,
        }
    }

    fn is_within(self, depth: Depth) -> bool {
        !self.addresses().is_empty()
            && match depth {
                Depth::Element => !self.is_array,
                Depth::Array => {
                    !(self.is_array && self.has_pointers()) || self.refers_to_elements()
                }
                Depth::Everything => true,
            }
    }

    /// Whether the memory may be treated as these values, which hold no pointers.
    ///
    /// Two types may have one name, as in two versions of a crate, so a struct's size is only a
    /// guess. It is certain if the first value lies in a present array of that type. Otherwise the
    /// addresses may run into another array, which must not be read or written.
    ///
    /// # Panics
    /// If the size is not certain, and they may be stale. With `is_written` also if they have a
    /// mirror, since a write would free it while the other array may still be borrowed.
    #[track_caller]
    fn may_be_used(self, is_written: bool) -> bool {
        if !self.element.contains("::") {
            return true;
        }
        let holders = coherence::holders_of_named(&self.addresses(), self.element);
        if holders.is_empty() {
            return false;
        }
        let is_certain =
            holders.iter().any(|it| it.extent.addresses().contains(&self.start.addr()));
        let is_stale = || holders.iter().any(|it| it.has_results_in(&self.addresses()));
        if !is_certain && (is_stale() || is_written && coherence::is_mirrored(&self.addresses())) {
            Error::Stale.raise();
        }
        true
    }

    fn slots(self) -> impl Iterator<Item = *mut u8> {
        (0..self.count).map(move |position| self.start.wrapping_add(position * self.size))
    }
}

/// Brings up to date what `value` leads to. The value's own bytes are taken to be current.
#[inline(never)]
#[track_caller]
pub(super) fn update<T: ?Sized>(value: &mut T, depth: Depth, exclusive: Exclusive<'_>) {
    let bytes = size_of_val(value);
    let value = Target::of::<T>(ptr::from_mut(value).cast(), bytes).map(Target::flattened);
    if let Some(value) = value.filter(|it| it.has_pointers() && it.is_within(depth)) {
        // SAFETY: `value` describes the memory of a live `&mut`.
        unsafe { update_pointers(value, depth, exclusive) }
    }
}

/// A copy of `value` that leads to current values, and lasts as long as `value` is borrowed.
/// Returns `None` if nothing that `value` leads to is stale.
#[inline(never)]
#[track_caller]
pub(super) fn current<T: ?Sized>(value: &T, depth: Depth) -> Option<*const u8> {
    let value = Target::of::<T>(ptr::from_ref(value).cast_mut().cast(), size_of_val(value))?;
    let value = Some(value.flattened()).filter(|it| it.has_pointers() && it.is_within(depth))?;
    // SAFETY: `value` describes the memory of a live `&`.
    unsafe { redirected(value, depth) }.map(|(copy, _)| copy)
}

/// The addresses of all elements that `value` is or leads to, unless it may own or borrow others.
#[inline(never)]
pub(super) fn arrays<T: ?Sized>(value: &T) -> Option<Vec<Range<usize>>> {
    let start = Target::of::<T>(ptr::from_ref(value).cast_mut().cast(), size_of_val(value));
    if start.is_none() && !type_names::leads_to_numbers(type_name::<T>()) {
        return None;
    }
    let (mut open, mut found) = (Vec::from_iter(start), Vec::new());
    while let Some(target) = open.pop().map(Target::flattened) {
        if target.has_pointers() {
            // SAFETY: each slot holds a valid value of that type, which `value` keeps borrowed.
            let behind = |slot| unsafe { Target::behind(slot, target.element) };
            open.extend(target.slots().filter_map(behind));
        } else {
            found.push(target.addresses());
        }
    }
    Some(found)
}

/// # Safety
/// `pointers` are valid, and borrowed mutably.
#[track_caller]
unsafe fn update_pointers(pointers: Target, depth: Depth, exclusive: Exclusive<'_>) {
    let layer = Layer::of_pointer(pointers.element);
    for slot in pointers.slots() {
        // SAFETY: the slot holds a valid value of that type.
        let target = unsafe { Target::behind(slot, pointers.element) }.map(Target::flattened);
        let Some(target) = target.filter(|it| it.is_within(depth)) else { continue };
        let is_shared = matches!(layer, Layer::Shared(_) | Layer::Iterator(_, false));
        let is_owner = matches!(layer, Layer::Vector(_) | Layer::Boxed(_));
        match (layer, exclusive) {
            (Layer::Mutable(_) | Layer::Iterator(..), Exclusive::Replaced) => {}
            (_, Exclusive::Resized | Exclusive::Replaced) if is_shared => {}
            // SAFETY: the slot may be written, and holds a `&` to `target`.
            _ if is_shared => _ = unsafe { redirect(slot, layer, target, depth) },
            // SAFETY: the slot is borrowed mutably, and owns `target` or holds a `&mut` to it.
            _ if target.has_pointers() => unsafe { update_pointers(target, depth, exclusive) },
            (_, Exclusive::Lent(_)) if !target.may_be_used(true) => {}
            (_, Exclusive::Resized | Exclusive::Replaced) if !target.may_be_used(true) => {
                if is_owner {
                    region::forget_storage_of(&target.addresses(), target.element)
                }
            }
            _ => {
                let (addresses, name) = (target.addresses(), target.element);
                // SAFETY: the slot is borrowed mutably, and owns `target` or holds a `&mut` to it.
                let mut part =
                    unsafe { HostPartMut::of_named(target.start, addresses.len(), name) };
                match exclusive {
                    Exclusive::Lent(_) if coherence::is_absent(&addresses) => {}
                    Exclusive::Lent(lender) => for_host_code(|| lender.lend(&mut part)),
                    Exclusive::Resized | Exclusive::Replaced => {
                        change(&mut part);
                        if is_owner {
                            region::forget_storage(&addresses);
                        }
                    }
                }
            }
        }
    }
}

/// Points `slot` at a current copy of `target` if that is stale, and then returns the addresses of
/// a stale array that it leads to.
///
/// # Safety
/// `slot` may be written, and holds a pointer of this kind to `target`, which is borrowed. Unless
/// it is a `&`, it is a bitwise copy that is only read and never dropped.
#[track_caller]
unsafe fn redirect(
    slot: *mut u8,
    layer: Layer,
    target: Target,
    depth: Depth,
) -> Option<Range<usize>> {
    let (copy, stale) = if target.has_pointers() {
        // SAFETY: our caller guarantees that `target` is borrowed.
        unsafe { redirected(target, depth) }?
    } else {
        let addresses = target.addresses();
        // SAFETY: our caller guarantees that `target` is borrowed.
        let part = unsafe { HostPart::of_named(target.start, addresses.len(), target.element) };
        if shortcut::is_known(&addresses, Permission::Current) || !target.may_be_used(false) {
            return None;
        }
        (mirrored(&part)?, addresses)
    };
    let copy = copy.cast_mut();
    match layer {
        // SAFETY: the slot holds a vector. The new one has as many elements, and is never changed.
        Layer::Vector(_) => unsafe {
            let len = (*slot.cast::<Vec<u8>>()).len();
            slot.cast::<Vec<u8>>().write(Vec::from_raw_parts(copy, len, len));
        },
        Layer::Shared(to) | Layer::Mutable(to) | Layer::Boxed(to)
            if matches!(Layer::of(to), Layer::Slice(_)) =>
        {
            let slot = slot.cast::<*mut [u8]>();
            // SAFETY: the slot holds a pointer to a slice, and the copy has as many elements.
            unsafe { slot.write(ptr::slice_from_raw_parts_mut(copy, slot.read().len())) }
        }
        Layer::Iterator(..) => {
            let (slot, len) = (slot.cast::<[*mut u8; 2]>(), target.addresses().len());
            let moved = |old| if old == target.start { copy } else { copy.wrapping_add(len) };
            // SAFETY: the slot holds the two ends of `target`, and the copy is as long.
            unsafe { slot.write(slot.read().map(moved)) }
        }
        // SAFETY: the slot holds a thin pointer.
        _ => unsafe { slot.cast::<*mut u8>().write(copy) },
    }
    Some(stale)
}

/// Copied pointers, and the addresses that they lead to, by which two copies are compared.
struct CopiedPointers {
    words: Vec<MaybeUninit<*mut u8>>,
    name: &'static str,
    targets: Vec<Option<Range<usize>>>,
}

// SAFETY: other threads only compare or free a copy, and never follow its pointers.
unsafe impl Send for CopiedPointers {}

/// A copy of `pointers` that leads to current values, with the addresses of a stale array among
/// them. Returns `None` if none is stale.
///
/// # Safety
/// `pointers` are valid, and borrowed.
#[track_caller]
unsafe fn redirected(pointers: Target, depth: Depth) -> Option<(*const u8, Range<usize>)> {
    let layer = Layer::of_pointer(pointers.element);
    let len = pointers.addresses().len() / size_of::<*mut u8>();
    // SAFETY: pointers consist of aligned words, which our caller has borrowed.
    let words = unsafe { slice::from_raw_parts(pointers.start.cast(), len) };
    let mut words: Vec<MaybeUninit<*mut u8>> = words.to_vec();
    let (copy, mut stale) = (Target { start: words.as_mut_ptr().cast(), ..pointers }, None);
    // SAFETY: each slot is a bitwise copy of a valid value of that type.
    let behind = |slot| unsafe { Target::behind(slot, copy.element) }.map(Target::flattened);
    for slot in copy.slots() {
        if let Some(target) = behind(slot).filter(|it| it.is_within(depth)) {
            // SAFETY: the slot is our own bitwise copy, of a pointer that is borrowed.
            stale = unsafe { redirect(slot, layer, target, depth) }.or(stale);
        }
    }
    let stale = stale?;
    let targets = copy.slots().map(|slot| behind(slot).map(Target::addresses)).collect();
    // The stale array can't be borrowed mutably while the pointers that lead to it are borrowed.
    let copy = CopiedPointers { words, name: pointers.element, targets };
    let kept = mirror::retain_copy(stale.clone(), copy, |a, b| {
        (a.name, &a.targets) == (b.name, &b.targets)
    });
    // SAFETY: `retain_copy` keeps the copy for as long as the stale array is borrowed.
    Some((unsafe { (*kept).words.as_ptr() }.cast(), stale))
}
