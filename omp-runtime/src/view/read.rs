//! Arrays that the body indexes and doesn't write.

use super::prediction::{Agreement, Prediction};
use super::probe::AsSlice;
use super::subscript::SliceSubscript;
use super::value::Borrowed;
use super::{ArrayLevel, Gathered, StagedArrays, View};
use crate::data::{Lender, current};
use omp_front::Capture;
use std::ops::Index;

/// A slice, a vector or the like. It caches the slice, so that the body needn't load it again.
pub struct ReadArray<'a, P: AsSlice + ?Sized> {
    whole: Borrowed<'a, P>,
    pub(super) elements: &'a [P::Element],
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

    #[inline(always)]
    pub fn original(&self) -> &'a P {
        self.whole.0
    }

    /// The receiver for `len` and `is_empty`.
    #[inline(always)]
    pub fn measured(&self) -> &'a P::Measured {
        self.whole.0.measured(self.elements)
    }

    /// The base of the body's subscripts, with or without bounds checks.
    ///
    /// # Safety
    /// Unless `checked`, each prediction that is passed to the result must be in bounds.
    #[inline(always)]
    pub unsafe fn subscripts(&self, checked: bool) -> Subscripts<'a, P> {
        Subscripts { array: *self, checked }
    }

    /// Points at the current values, for a loop of a `#[parallel]` function.
    #[inline(always)]
    #[track_caller]
    pub fn on_host(&mut self, _: &Lender) {
        self.elements = current(self.elements);
    }

    #[inline(always)]
    pub fn shape(&self) -> ArrayLevel<P::Element> {
        ArrayLevel::outermost(self.elements.len())
    }
}

impl<P: AsSlice + Capture> View for ReadArray<'_, P> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        self.whole.gather(gathered);
    }

    unsafe fn restage(&mut self, staging: &mut StagedArrays) {
        // SAFETY: our caller stops using this view, and so `whole`, before it drops `staging`.
        unsafe { self.whole.restage(staging) };
        *self = Self::new(self.whole.0);
    }
}

/// An array whose bounds checks may have been done by the launch.
pub struct Subscripts<'a, P: AsSlice + ?Sized> {
    array: ReadArray<'a, P>,
    checked: bool,
}

impl<P: AsSlice + ?Sized> Clone for Subscripts<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

/// `Copy`, so that a `move` closure in the body copies it, as it would the original reference.
impl<P: AsSlice + ?Sized> Copy for Subscripts<'_, P> {}

impl<'a, P: AsSlice + ?Sized> Subscripts<'a, P> {
    #[inline(always)]
    pub fn at<I>(&self, index: I) -> Subscripted<'a, P, I> {
        Subscripted { array: self.array, checked: self.checked, index }
    }
}

/// An array and its subscript. `resolve` gives a base and an index for the body to apply `[]` to,
/// so that a subscript of a user's type still reaches that type's `Index`.
pub struct Subscripted<'a, P: AsSlice + ?Sized, I> {
    array: ReadArray<'a, P>,
    checked: bool,
    index: I,
}

impl<'a, P: AsSlice + ?Sized, I: SliceSubscript<P::Element>> Subscripted<'a, P, I> {
    #[inline(always)]
    #[track_caller]
    pub fn resolve(self, predicted: Prediction) -> (&'a Found<I::Part>, ()) {
        let elements = self.array.elements;
        let is_proven = matches!(predicted.compare(self.index.span()), Agreement::Confirmed);
        let (start, checked) = (elements.as_ptr().cast_mut(), self.checked || !is_proven);
        // SAFETY: the index is checked, or it equals a prediction that the caller of `subscripts`
        // guarantees to be in bounds.
        let part = unsafe { self.index.locate(start, 0..elements.len(), checked) };
        // SAFETY: the part is in the borrowed array, and `Found` is transparent.
        (unsafe { &*(part as *const Found<I::Part>) }, ())
    }
}

/// The fallback `resolve`, for a subscript type that slices don't take.
pub trait OwnSubscript {
    type Pair;

    fn resolve(self, predicted: Prediction) -> Self::Pair;
}

impl<'a, P: AsSlice + ?Sized, I> OwnSubscript for Subscripted<'a, P, I> {
    type Pair = (&'a P, I);

    #[inline(always)]
    fn resolve(self, _: Prediction) -> (&'a P, I) {
        (self.array.get(), self.index)
    }
}

/// A capture that is not an array does its own indexing.
impl<T: ?Sized, I> OwnSubscript for (&T, I) {
    type Pair = Self;

    #[inline(always)]
    fn resolve(self, _: Prediction) -> Self {
        self
    }
}

/// The element or range that a subscript has located. Indexing it by `()` gives that part.
#[repr(transparent)]
pub struct Found<T: ?Sized>(T);

impl<T: ?Sized> Index<()> for Found<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, (): ()) -> &T {
        &self.0
    }
}
