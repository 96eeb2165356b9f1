//! The items of host code's loops, which are current when the loop's body gets them.

use super::{Item, Lender, element, iterable};
use crate::data::type_names;
use std::iter::Map;
use std::slice;

/// Probes what a `for` iterates over, if code that the macro can't see has made it.
pub struct Iterated<T>(pub T);

/// A slice is brought up to date at once, so that its items need no checks.
macro_rules! slices {
    ($($ty:ty)*) => {$(
        impl<'a, T> Iterated<$ty> {
            #[inline(always)]
            #[track_caller]
            pub fn items(self, lender: &Lender) -> $ty {
                Item(self.0).get(lender)
            }
        }
    )*};
}

slices!(&'a [T] &'a mut [T] &'a Vec<T> &'a mut Vec<T> slice::Iter<'a, T> slice::IterMut<'a, T>);

pub trait AnyIterated<I: IntoIterator> {
    #[track_caller]
    fn items(self, lender: &Lender) -> Map<I::IntoIter, impl FnMut(I::Item) -> I::Item>;
}

impl<I: IntoIterator> AnyIterated<I> for Iterated<I> {
    #[inline(always)]
    fn items(self, lender: &Lender) -> Map<I::IntoIter, impl FnMut(I::Item) -> I::Item> {
        iterable(self.0, lender).into_iter().map(|item| element(item, lender))
    }
}

/// Probes an item of an iterator, for whether an array that is present can lie behind it.
pub struct Owned<'a, T: ?Sized>(pub &'a T);

impl<T: ?Sized> Owned<'_, &T> {
    #[inline(always)]
    pub fn is_flat(&self, _is_chunk: bool) -> bool {
        false
    }
}

impl<'a, T: ?Sized> Owned<'a, &mut T> {
    /// Method lookup looks through a variable's `&`, but not through its `&mut`.
    #[inline(always)]
    pub fn pointee(self) -> Owned<'a, T> {
        Owned(self.0)
    }

    #[inline(always)]
    pub fn is_flat(&self, _is_chunk: bool) -> bool {
        false
    }
}

pub trait AnyOwned: Sized {
    #[inline(always)]
    fn pointee(self) -> Self {
        self
    }

    /// Whether the item needs no checks. A slice does unless it is a chunk of a current array.
    fn is_flat(&self, is_chunk: bool) -> bool;
}

impl<T: ?Sized> AnyOwned for Owned<'_, T> {
    #[inline(always)]
    fn is_flat(&self, is_chunk: bool) -> bool {
        type_names::is_flat::<T>() && (is_chunk || size_of::<&T>() == size_of::<&u8>())
    }
}
