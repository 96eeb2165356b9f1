//! An index wrapper that lets rustc choose between `Index` and `IndexMut`, where the macro can't
//! tell whether the element is read or changed.

use super::{changed, current};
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
