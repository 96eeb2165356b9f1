//! The slices that an iterator loop runs over.

use std::slice::{Iter, IterMut};

/// The slice behind `iter()` or `iter_mut()`.
#[inline(always)]
pub fn slice_of<I: SliceIterator>(iterator: I) -> I::Slice {
    iterator.into_slice()
}

#[diagnostic::on_unimplemented(
    message = "a marked loop can't run over `{Self}`",
    label = "not the iterator of a slice",
    note = "a marked loop runs over ranges, slices, vectors and arrays; collect the items into a `Vec` first"
)]
pub trait SliceIterator {
    type Slice;

    fn into_slice(self) -> Self::Slice;
}

impl<'a, T> SliceIterator for Iter<'a, T> {
    type Slice = &'a [T];

    #[inline(always)]
    fn into_slice(self) -> &'a [T] {
        self.as_slice()
    }
}

impl<'a, T> SliceIterator for IterMut<'a, T> {
    type Slice = &'a mut [T];

    #[inline(always)]
    fn into_slice(self) -> &'a mut [T] {
        IterMut::into_slice(self)
    }
}

/// Panics as `copy_from_slice` does if the lengths differ, and copies nothing.
#[inline]
#[track_caller]
pub fn check_copy<T: Copy>(to: &mut [T], from: &[T]) {
    if to.len() != from.len() {
        to.copy_from_slice(from);
    }
}
