//! An index wrapper that lets rustc choose between `Index` and `IndexMut`, where the macro can't
//! tell whether the element is read or changed.

use super::elements::SliceLike;
use super::{changed, current};
use crate::data::activity;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// `a[At(i)]` is `a[i]`, brought up to date. It is used for a method's receiver, which may be taken
/// by `&` or `&mut`.
pub struct At<I>(pub I);

macro_rules! containers {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<I, $($generics)*> Index<At<I>> for $ty
        where
            Self: Index<I>,
        {
            type Output = <Self as Index<I>>::Output;

            #[inline(always)]
            #[track_caller]
            fn index(&self, At(index): At<I>) -> &Self::Output {
                current(<Self as Index<I>>::index(self, index))
            }
        }

        impl<I, $($generics)*> IndexMut<At<I>> for $ty
        where
            Self: IndexMut<I>,
        {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, At(index): At<I>) -> &mut Self::Output {
                changed(<Self as IndexMut<I>>::index_mut(self, index))
            }
        }
    )*};
}

containers! {
    [T] [T];
    [T] Vec<T>;
}

#[cfg(feature = "ndarray")]
containers! {
    [T, D] ndarray::ArrayRef<T, D>;
    [S: ndarray::RawData, D] ndarray::ArrayBase<S, D>;
}

/// Probes the type of a place without borrowing it. Generated code calls [`Container::of`] only in
/// a dead branch, from which rustc infers `T`.
pub struct Container<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Container<T> {
    /// The probe in the live branch, which gets its `T` from the dead one.
    pub const INFERRED: Self = Self(PhantomData);

    pub fn of(_: *const T) -> Self {
        Self::INFERRED
    }
}

/// A type that takes an [`At`] for a subscript.
pub trait TakesAt {}

impl<P: SliceLike + ?Sized> TakesAt for P {}

#[cfg(feature = "ndarray")]
const _: () = {
    impl<S: ndarray::RawData, D> TakesAt for ndarray::ArrayBase<S, D> {}
    impl<S: ndarray::RawData, D> TakesAt for &ndarray::ArrayBase<S, D> {}
    impl<S: ndarray::RawData, D> TakesAt for &mut ndarray::ArrayBase<S, D> {}
};

impl<T: TakesAt + ?Sized> Container<T> {
    #[inline(always)]
    pub fn at<I>(self, index: I) -> At<I> {
        At(index)
    }

    #[inline(always)]
    pub fn takes_at(self) -> bool {
        true
    }
}

/// A type whose `op=` is built in.
pub trait Primitive {}

impl<T: crate::view::atomic::Primitive> Primitive for T {}
impl Primitive for i128 {}
impl Primitive for u128 {}

impl<T: Primitive> Container<T> {
    #[inline(always)]
    pub fn is_primitive(&self) -> bool {
        true
    }
}

pub trait AnyContainer: Sized {
    #[inline(always)]
    fn is_primitive(&self) -> bool {
        false
    }
    #[inline(always)]
    fn at<I>(self, index: I) -> I {
        index
    }

    #[inline(always)]
    fn takes_at(self) -> bool {
        false
    }

    #[inline(always)]
    fn found_slice_method(self) -> bool {
        false
    }
}

impl<T: ?Sized> AnyContainer for Container<T> {}

/// Probes a subscript, for a second evaluation of its place.
pub struct Key<'a, I>(pub &'a I);

impl<I: Clone> Key<'_, I> {
    /// A copy of the subscript, unless nothing is present.
    #[inline(always)]
    pub fn copy_if_active(self) -> Option<I> {
        (!activity::is_idle()).then(|| self.0.clone())
    }
}

pub trait AnyKey<I>: Sized {
    #[inline(always)]
    fn copy_if_active(self) -> Option<I> {
        None
    }
}

impl<I> AnyKey<I> for Key<'_, I> {}
