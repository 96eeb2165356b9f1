//! Slices, arrays, vectors and pointers to them, whose elements host code can be given up to date.

use super::current;
use crate::data::mirror;
use crate::data::part::HostPart;
use std::cell::{Ref, RefMut};
use std::mem::ManuallyDrop;
use std::ptr;
use std::rc::Rc;
use std::sync::{Arc, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

/// A type whose methods are those of a slice. `Mapped` is left out, since it keeps itself coherent.
pub trait SliceLike {
    type Element;
    /// The type that is indexed, behind any pointers.
    type Array: ?Sized;
    /// Whether the storage stays the same whatever is done through a `&mut Self`.
    const IS_FIXED: bool;

    fn elements(&self) -> &[Self::Element];

    /// The elements, or `None` if they are behind a shared pointer.
    fn elements_mut(&mut self) -> Option<&mut [Self::Element]>;

    /// The array with its current values.
    #[track_caller]
    fn current(&self) -> &Self::Array;
}

macro_rules! arrays {
    ($([$($generics:tt)*] $ty:ty, $is_fixed:literal, $current:ident;)*) => {$(
        impl<$($generics)*> SliceLike for $ty {
            type Element = T;
            type Array = Self;
            const IS_FIXED: bool = $is_fixed;

            #[inline(always)]
            fn elements(&self) -> &[T] {
                self
            }

            #[inline(always)]
            fn elements_mut(&mut self) -> Option<&mut [T]> {
                Some(self)
            }

            #[inline(always)]
            fn current(&self) -> &Self {
                $current(self)
            }
        }
    )*};
}

arrays! {
    [T] [T], true, current;
    [T, const N: usize] [T; N], true, current;
    [T] Vec<T>, false, current_vector;
}

macro_rules! pointers {
    ($($ty:ty, $is_fixed:expr, |$this:pat_param| $mutable:expr;)*) => {$(
        impl<P: SliceLike + ?Sized> SliceLike for $ty {
            type Element = P::Element;
            type Array = P::Array;
            const IS_FIXED: bool = $is_fixed;

            #[inline(always)]
            fn elements(&self) -> &[P::Element] {
                P::elements(self)
            }

            #[inline(always)]
            fn elements_mut(&mut self) -> Option<&mut [P::Element]> {
                let $this = self;
                $mutable
            }

            #[inline(always)]
            fn current(&self) -> &P::Array {
                P::current(self)
            }
        }
    )*};
}

pointers! {
    &mut P, P::IS_FIXED, |it| P::elements_mut(it);
    Box<P>, false, |it| P::elements_mut(it);
    &P, true, |_| None;
    Arc<P>, false, |_| None;
    Rc<P>, false, |_| None;
    Ref<'_, P>, false, |_| None;
    RefMut<'_, P>, false, |it| P::elements_mut(it);
    MutexGuard<'_, P>, false, |it| P::elements_mut(it);
    RwLockReadGuard<'_, P>, false, |_| None;
    RwLockWriteGuard<'_, P>, false, |it| P::elements_mut(it);
}

#[inline(always)]
#[track_caller]
fn current_vector<T>(vector: &Vec<T>) -> &Vec<T> {
    let elements = current(vector.as_slice());
    if ptr::eq(elements, vector.as_slice()) { vector } else { vector_of(vector, elements) }
}

/// A vector of the mirrored `elements`, which lasts as long as they do.
#[cold]
fn vector_of<'a, T>(original: &'a [T], elements: &'a [T]) -> &'a Vec<T> {
    let (start, len) = (elements.as_ptr().cast_mut(), elements.len());
    // SAFETY: `start` points at `len` valid elements. The vector is only ever used through `&`, and
    // is never dropped, so nothing writes, grows or frees its buffer.
    let vector = ManuallyDrop::new(unsafe { Vec::from_raw_parts(start, len, len) });
    kept::<_, ManuallyDrop<Vec<T>>>(original, vector)
}

/// Stores `pointer`, a reference or a vector header that points at a copy of `original`, for as
/// long as `original` is borrowed. The destructor of `P` never runs.
pub(super) fn kept<T, P>(original: &[T], pointer: P) -> &P {
    const {
        assert!(
            size_of::<P>() <= size_of::<ErasedPointer>()
                && align_of::<P>() == align_of::<ErasedPointer>()
        )
    };
    let mut words = ErasedPointer([ptr::null(); 3]);
    // SAFETY: the assertion checks size and alignment, and raw pointers may hold any word of a
    // reference or a vector.
    unsafe { (&raw mut words).cast::<P>().write(pointer) };
    let kept = mirror::retain_copy(HostPart::of(original).addresses, words, |a, b| a.0 == b.0);
    // SAFETY: the retained words equal those of `pointer`, so they are a valid `P`, and
    // `retain_copy` keeps them for as long as `original` is borrowed.
    unsafe { &*kept.cast() }
}

/// A pointer whose type, which may have lifetimes, has been erased.
#[repr(transparent)]
struct ErasedPointer([*const (); 3]);

// SAFETY: other threads only compare or free the words, and never dereference them.
unsafe impl Send for ErasedPointer {}
