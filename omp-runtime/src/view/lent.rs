//! Arrays whose elements receive a method that may or may not take `&mut self`.
//!
//! The macro can't tell, so it asks for a mutable view. Behind a shared reference there is none to
//! be had, and the method can only be one that reads.

use super::prediction::Prediction;
use super::probe::AsSlice;
use super::subscript::SliceSubscript;
use super::{ArrayLevel, Gathered, Offloadable, StagedArrays, View};
use crate::data::{Lender, current};
use omp_front::{DeviceCopy, Stager, Visitor};
use std::sync::Arc;

/// Stands in for [`Writable`](super::Writable), which method lookup would reach later.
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

    /// Its elements are shared in any case.
    #[inline(always)]
    pub fn share_elements(&self) {}

    /// # Safety
    /// Unless `checked`, the predicted index is in bounds. Nothing is written through the result.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at<I: SliceSubscript<T>>(
        &self,
        index: I,
        checked: bool,
        [predicted]: [Prediction; 1],
    ) -> *const I::Part {
        // SAFETY: the view borrows all of the array, and the caller vouches for the prediction.
        unsafe { index.claim(self.0.as_ptr().cast_mut(), 0..self.0.len(), checked, predicted) }
    }

    #[inline(always)]
    pub fn offloadable(&mut self) -> Offloadable<'_>
    where
        T: DeviceCopy,
    {
        Offloadable::new(self)
    }
}

impl<T: DeviceCopy> View for SharedArray<'_, T> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        gathered.array(self.0);
    }

    unsafe fn restage(&mut self, staging: &mut StagedArrays) {
        if let Some(copy) = staging.stage(self.0) {
            // SAFETY: the copy lives as long as `staging`, and the caller stops using it before then.
            self.0 = unsafe { &*copy };
        }
    }
}

/// The address of an element, which is lent as mutably as its array allows.
pub trait Lend<'a> {
    type Reference;

    /// # Safety
    /// The element is valid for `'a`, and no other iteration touches it if it is mutable.
    unsafe fn lend(self) -> Self::Reference;
}

impl<'a, T: ?Sized + 'a> Lend<'a> for *const T {
    type Reference = &'a T;

    #[inline(always)]
    unsafe fn lend(self) -> &'a T {
        // SAFETY: the caller vouches for it.
        unsafe { &*self }
    }
}

impl<'a, T: ?Sized + 'a> Lend<'a> for *mut T {
    type Reference = &'a mut T;

    #[inline(always)]
    unsafe fn lend(self) -> &'a mut T {
        // SAFETY: the caller vouches for it.
        unsafe { &mut *self }
    }
}
