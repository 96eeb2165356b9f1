//! Arrays that the body indexes and doesn't write.

use super::probe::AsSlice;
use super::value::Borrowed;
use super::{Level, Offloadable, View};
use crate::launch::{Gathered, Staging};
use omp_front::Capture;
use std::mem;
use std::ops::Index;
use std::slice::SliceIndex;

/// A slice, a vector or the like, with its elements at hand.
pub struct ReadArray<'a, P: AsSlice + ?Sized> {
    whole: Borrowed<'a, P>,
    elements: &'a [P::Element],
}

impl<P: AsSlice + ?Sized> Clone for ReadArray<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: AsSlice + ?Sized> Copy for ReadArray<'_, P> {}

impl<'a, P: AsSlice + ?Sized> ReadArray<'a, P> {
    #[inline(always)]
    pub(super) fn new(whole: &'a P) -> Self {
        Self { whole: Borrowed(whole), elements: whole.elements() }
    }

    #[inline(always)]
    pub fn get(&self) -> &'a P {
        self.whole.0
    }

    /// What a subscript applies to.
    ///
    /// # Safety
    /// Unless `checked`, each subscript of the result is in bounds.
    #[inline(always)]
    pub unsafe fn subscripts(&self, checked: bool) -> Subscripts<'a, P::Element> {
        Subscripts { elements: self.elements, checked }
    }

    #[inline(always)]
    pub fn shape(&self) -> Level<P::Element> {
        Level::outermost(self.elements.len())
    }

    #[inline(always)]
    pub fn offloadable(&mut self) -> Offloadable<'_>
    where
        P: Capture + Sized,
    {
        Offloadable { ty: P::device_type, view: self }
    }
}

impl<P: AsSlice + Capture> View for ReadArray<'_, P> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        self.whole.gather(gathered);
    }

    unsafe fn restage(&mut self, staging: &mut Staging) {
        // SAFETY: the contract is the same.
        unsafe { self.whole.restage(staging) };
        *self = Self::new(self.whole.0);
    }
}

/// A slice whose bounds checks may have been done by the launch.
pub struct Subscripts<'a, T> {
    elements: &'a [T],
    checked: bool,
}

impl<T> Subscripts<'_, T> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }
}

impl<T, I: SliceIndex<[T]>> Index<I> for Subscripts<'_, T> {
    type Output = I::Output;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: I) -> &I::Output {
        if self.checked {
            &self.elements[index]
        } else if const { size_of::<&I::Output>() == size_of::<&T>() } {
            // `get_unchecked` tells the optimizer the bound, which then costs vector instructions.
            // SAFETY: only a `usize` gives an element and no slice, and it is vouched for as below.
            unsafe {
                let element = self.elements.as_ptr().add(mem::transmute_copy(&index));
                mem::transmute_copy::<&T, &I::Output>(&&*element)
            }
        } else {
            // SAFETY: whoever made `self` unchecked vouches for the bounds.
            unsafe { self.elements.get_unchecked(index) }
        }
    }
}
