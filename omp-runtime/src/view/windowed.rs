//! An output, which the body may be writing to a buffer.

use super::written::Subscript;
use crate::launch::Window;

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
    /// The index is this iteration's. Unless `checked`, it is in bounds.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at<I: Subscript<T>>(&self, index: I, checked: bool) -> *mut I::Part {
        // SAFETY: a window holds the element of each iteration that is given it.
        unsafe { index.locate(self.start, self.origin..self.len, checked) }
    }
}
