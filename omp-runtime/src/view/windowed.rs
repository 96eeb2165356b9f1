//! The view of an output, whose stores may go to an uninitialized streaming buffer.
//!
//! The body gets no reference to an element, only a [`StoreSlot`] to store a whole one in. So it
//! can't read the buffer, and an iteration that stores nothing panics before the buffer is copied
//! out.

use super::prediction::Prediction;
use super::subscript::SliceSubscript;
use omp_host::Window;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Deref;

/// The part of a [`WrittenArray`](super::WrittenArray) that the running iterations write.
pub struct Windowed<T> {
    start: *mut T,
    origin: usize,
    len: usize,
}

impl<T> Windowed<T> {
    #[inline(always)]
    pub(super) fn new(window: Window, len: usize) -> Self {
        Self { start: window.start.cast(), origin: window.origin, len }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The address of `self[index]`.
    ///
    /// # Safety
    /// The predicted index must be this iteration's. Unless `checked`, it must be in bounds.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at<I>(&self, index: I, checked: bool, [predicted]: [Prediction; 1]) -> *mut T
    where
        I: SliceSubscript<T, Part = T>,
    {
        // SAFETY: an iteration's window holds that iteration's element, which our caller guarantees
        // is the predicted one.
        unsafe { index.claim(self.start, self.origin..self.len, checked, predicted) }
    }
}

/// One iteration's view `V` of an output of `T`s, which tracks whether the iteration has stored.
pub struct Replaced<V, T> {
    view: V,
    is_stored: Cell<bool>,
    element: PhantomData<T>,
}

impl<V, T> Replaced<V, T> {
    #[inline(always)]
    pub(super) fn new(view: V) -> Self {
        Self { view, is_stored: Cell::new(false), element: PhantomData }
    }

    /// Gives `value` the type of an element, as the left of an assignment would.
    #[inline(always)]
    pub fn typed(&self, value: T) -> T {
        value
    }

    /// # Safety
    /// `element` must be this iteration's own, and initialized if its type has a destructor.
    #[inline(always)]
    pub unsafe fn slot(&self, element: *mut T) -> StoreSlot<'_, T> {
        StoreSlot { element, is_stored: &self.is_stored }
    }

    #[inline(always)]
    pub fn confirm_stored(&self) {
        assert!(self.is_stored.get(), "omp: an iteration skipped a store that it seemed to make");
    }
}

impl<V, T> Deref for Replaced<V, T> {
    type Target = V;

    #[inline(always)]
    fn deref(&self) -> &V {
        &self.view
    }
}

/// An element that can only be replaced.
pub struct StoreSlot<'a, T> {
    element: *mut T,
    is_stored: &'a Cell<bool>,
}

impl<T> StoreSlot<'_, T> {
    #[inline(always)]
    pub fn store(&self, value: T) {
        // SAFETY: the caller of `slot` guarantees that the element is this iteration's, and that it
        // is initialized if this assignment drops it.
        unsafe { *self.element = value };
        self.is_stored.set(true);
    }
}
