//! The types whose methods are those of a slice.

use super::current;
use crate::data::mirror;
use crate::data::part::Part;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::Arc;

/// `Mapped` is none, since it looks after itself.
pub trait Elements {
    type Element;
    /// What a subscript applies to.
    type Array: ?Sized;
    /// Whether a `&mut` to it can't give it other storage.
    const IS_FIXED: bool;

    fn elements(&self) -> &[Self::Element];

    /// `None` if they are shared.
    fn elements_mut(&mut self) -> Option<&mut [Self::Element]>;

    /// The array with its current values.
    #[track_caller]
    fn current(&self) -> &Self::Array;
}

macro_rules! arrays {
    ($([$($generics:tt)*] $ty:ty, $is_fixed:literal, $current:ident;)*) => {$(
        impl<$($generics)*> Elements for $ty {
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
        impl<P: Elements + ?Sized> Elements for $ty {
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
    // SAFETY: it is only read, and never dropped.
    let vector = ManuallyDrop::new(unsafe { Vec::from_raw_parts(start, len, len) });
    kept::<_, ManuallyDrop<Vec<T>>>(original, vector)
}

/// Keeps a pointer to a copy of `original` for as long as that is borrowed. It is never dropped.
pub(super) fn kept<T, P>(original: &[T], pointer: P) -> &P {
    const { assert!(size_of::<P>() <= size_of::<Words>() && align_of::<P>() == align_of::<Words>()) };
    let mut words = Words([ptr::null(); 3]);
    // SAFETY: it fits, and raw pointers may hold any of a reference's or a vector's words.
    unsafe { (&raw mut words).cast::<P>().write(pointer) };
    let kept = mirror::retain_copy(Part::of(original).addresses, words, |a, b| a.0 == b.0);
    // SAFETY: they are that pointer's words, and last as long as the borrow of `original`.
    unsafe { &*kept.cast() }
}

/// A pointer whose type, which may have lifetimes, has been erased.
#[repr(transparent)]
struct Words([*const (); 3]);

// SAFETY: it owns nothing.
unsafe impl Send for Words {}
