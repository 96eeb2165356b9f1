//! Arrays whose elements receive a method that may or may not take `&mut self`.
//!
//! The macro can't tell, so it asks for a mutable view. If the array is behind a shared reference,
//! it gets a read-only view with the same methods, and rustc refuses a method that writes.

use super::prediction::Prediction;
use super::probe::AsSlice;
use super::subscript::SliceSubscript;
use super::{ArrayLevel, Gathered, StagedArrays, View};
use crate::data::{Lender, current};
use omp_front::Capture;
use std::sync::Arc;

/// Gives a read-only view through `&` or `Arc`. Method lookup finds it before
/// [`Writable`](super::Writable), which would fail to borrow.
pub trait BehindSharedRef {
    type Element;

    fn array_written_by_a_marked_loop(&self) -> SharedArray<'_, Self::Element>;
}

macro_rules! shared {
    ($($ty:ty)*) => {$(
        impl<P: AsSlice + ?Sized> BehindSharedRef for $ty {
            type Element = P::Element;

            #[inline(always)]
            fn array_written_by_a_marked_loop(&self) -> SharedArray<'_, P::Element> {
                SharedArray(self.elements())
            }
        }
    )*};
}

shared!(&P Arc<P>);

/// A slice with the methods of a [`WrittenArray`](super::WrittenArray).
pub struct SharedArray<'a, T>(&'a [T]);

impl<T> Clone for SharedArray<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for SharedArray<'_, T> {}

impl<T> std::ops::Deref for SharedArray<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<T> SharedArray<'_, T> {
    /// Points at the current values, for a loop of a `#[parallel]` function.
    #[inline(always)]
    #[track_caller]
    pub fn on_host(&mut self, _: &Lender) {
        self.0 = current(self.0);
    }

    #[inline(always)]
    pub fn shape(&self) -> ArrayLevel<T> {
        ArrayLevel::outermost(self.0.len())
    }

    /// Checks nothing: sharing this view among threads already needs `T: Sync`.
    #[inline(always)]
    pub fn share_elements(&self) {}

    /// # Safety
    /// Unless `checked`, the predicted index must be in bounds. Nothing may be written through the
    /// result.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at<I: SliceSubscript<T>>(
        &self,
        index: I,
        checked: bool,
        [predicted]: [Prediction; 1],
    ) -> *const I::Part {
        // SAFETY: the view borrows the whole array, and our caller guarantees that an unchecked
        // prediction is in bounds.
        unsafe { index.claim(self.0.as_ptr().cast_mut(), 0..self.0.len(), checked, predicted) }
    }
}

impl<T: Capture> View for SharedArray<'_, T> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        Capture::visit_parts(&self.0, gathered);
    }

    unsafe fn restage(&mut self, staging: &mut StagedArrays) {
        // SAFETY: `staging` owns the copy, and our caller stops using the view before it drops
        // `staging`.
        self.0 = unsafe { *Capture::restaged(&self.0, staging) };
    }
}

/// A pointer to an element, which becomes `&mut` if its array is mutable, and else `&`.
pub trait Lend<'a> {
    type Reference;

    /// # Safety
    /// The element must be valid for `'a`. If it is mutable, no other iteration may touch it.
    unsafe fn lend(self) -> Self::Reference;
}

impl<'a, T: ?Sized + 'a> Lend<'a> for *const T {
    type Reference = &'a T;

    #[inline(always)]
    unsafe fn lend(self) -> &'a T {
        // SAFETY: our caller guarantees that the element is valid for `'a`, and its array is
        // read-only.
        unsafe { &*self }
    }
}

impl<'a, T: ?Sized + 'a> Lend<'a> for *mut T {
    type Reference = &'a mut T;

    #[inline(always)]
    unsafe fn lend(self) -> &'a mut T {
        // SAFETY: our caller guarantees that the element is valid for `'a`, and that no other
        // iteration touches it.
        unsafe { &mut *self }
    }
}
