//! The items of host code's loops, which are current when the loop's body gets them.

use super::mapping_adaptor::Serving;
use super::{
    Enclosing, Item, Lender, current, element, inspected_variable, iterable, lent_inside, served,
    served_briefly,
};
use crate::data::type_names;
use std::{mem, slice};

/// Probes an iterator, or what a `for` makes one of, if plain code may have made it.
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

impl<I: Iterator> Iterated<I> {
    /// An iterator that serves each item. With `is_followed`, the arrays behind an item are left
    /// alone.
    ///
    /// No loan needs to outlast the call: a launch can reach the array only through an item, and
    /// the macro tracks those.
    #[inline(always)]
    pub fn served(self, is_followed: bool) -> Serving<I, impl FnMut(I::Item) -> I::Item + Copy> {
        let lender = &Lender::new();
        let items = if is_followed { iterable(self.0, lender) } else { served(self.0, lender) };
        Serving(items, move |item| match is_followed {
            _ if type_names::is_collection::<I>() => item,
            true => element(item, &Lender::new()),
            false => served_briefly(item),
        })
    }
}

/// A slice's iterator, which is served at once and keeps its type.
pub struct OfSlice<I>(I);

impl<'a, T> Iterated<slice::Iter<'a, T>> {
    #[inline(always)]
    pub fn classified(self) -> OfSlice<slice::Iter<'a, T>> {
        OfSlice(self.0)
    }
}

impl<'a, T> Iterated<slice::IterMut<'a, T>> {
    #[inline(always)]
    pub fn classified(self) -> OfSlice<slice::IterMut<'a, T>> {
        OfSlice(self.0)
    }
}

impl<'a, T> OfSlice<slice::Iter<'a, T>> {
    #[inline(always)]
    #[track_caller]
    pub fn served(self, is_followed: bool) -> slice::Iter<'a, T> {
        let elements = current(self.0.as_slice());
        if is_followed { elements.iter() } else { inspected_variable(elements).iter() }
    }
}

impl<'a, T> OfSlice<slice::IterMut<'a, T>> {
    #[inline(always)]
    #[track_caller]
    pub fn served(self, is_followed: bool) -> slice::IterMut<'a, T> {
        let lender = &Lender::new();
        let elements = lender.lent(self.0.into_slice());
        if is_followed { elements.iter_mut() } else { lent_inside(elements, lender).iter_mut() }
    }
}

pub trait AnyIterated<I>: Sized {
    #[inline(always)]
    fn classified(self) -> Self {
        self
    }

    fn served(self, is_followed: bool) -> I;

    /// The items of a `for`, with each reference to an element served.
    #[track_caller]
    fn items(self, lender: &Lender) -> Serving<I::IntoIter, impl FnMut(I::Item) -> I::Item>
    where
        I: IntoIterator;
}

impl<I> AnyIterated<I> for Iterated<I> {
    #[inline(always)]
    fn served(self, _: bool) -> I {
        element(self.0, &Lender::new())
    }

    #[inline(always)]
    fn items(self, lender: &Lender) -> Serving<I::IntoIter, impl FnMut(I::Item) -> I::Item>
    where
        I: IntoIterator,
    {
        let serve =
            move |item| if type_names::is_collection::<I>() { item } else { element(item, lender) };
        Serving(iterable(self.0, lender).into_iter(), serve)
    }
}

/// Probes the receiver of `cloned`, to refuse items that own stale arrays.
pub struct Cloned<T>(pub T);

impl<'a, T> Cloned<Option<&'a T>> {
    #[inline(always)]
    #[track_caller]
    pub fn one(self) -> Option<&'a T> {
        Some(Enclosing::new(self.0?).checked())
    }
}

impl<'a, T: 'a, I: Iterator<Item = &'a T>> Cloned<I> {
    #[inline(always)]
    pub fn items(self) -> Serving<I, impl FnMut(&'a T) -> &'a T + Copy> {
        Serving(
            self.0,
            |item| if mem::needs_drop::<T>() { Enclosing::new(item).checked() } else { item },
        )
    }
}

pub trait AnyCloned<T>: Sized {
    fn one(self) -> T;

    #[inline(always)]
    fn items(self) -> T {
        self.one()
    }
}

impl<T> AnyCloned<T> for Cloned<T> {
    #[inline(always)]
    fn one(self) -> T {
        self.0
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
