//! The case of [`Traversed`] for `ndarray`'s arrays.

use super::slices::SliceIterator;
use super::traversed::Traversed;
use ndarray::{ArrayBase, ArrayRef, ArrayView, Data, DataMut, Dim, Dimension};
use omp_front::strided::{Parts, Viewed};

/// An array, behind any number of references and boxes.
pub trait LeadsToArray {
    type Elements: ?Sized;

    fn elements(&self) -> &Self::Elements;
}

pub trait LeadsToMutableArray: LeadsToArray {
    fn elements_mut(&mut self) -> &mut Self::Elements;
}

impl<T, const N: usize> LeadsToArray for ArrayRef<T, Dim<[usize; N]>> {
    type Elements = Parts<T, N, 0>;

    #[inline(always)]
    fn elements(&self) -> &Self::Elements {
        Parts::of(self)
    }
}

impl<T, const N: usize> LeadsToMutableArray for ArrayRef<T, Dim<[usize; N]>> {
    #[inline(always)]
    fn elements_mut(&mut self) -> &mut Self::Elements {
        Parts::of_mut(self)
    }
}

impl<T, const N: usize, const M: usize> LeadsToArray for Parts<T, N, M> {
    type Elements = Self;

    #[inline(always)]
    fn elements(&self) -> &Self {
        self
    }
}

macro_rules! pointers {
    ($([$($generics:tt)*] $pointer:ty => $target:ty;)*) => {$(
        impl<$($generics)*> LeadsToArray for $pointer
        where
            $target: LeadsToArray,
        {
            type Elements = <$target as LeadsToArray>::Elements;

            #[inline(always)]
            fn elements(&self) -> &Self::Elements {
                <$target>::elements(self)
            }
        }
    )*};
    ($(mut [$($generics:tt)*] $pointer:ty => $target:ty;)*) => {$(
        impl<$($generics)*> LeadsToMutableArray for $pointer
        where
            $target: LeadsToMutableArray,
        {
            #[inline(always)]
            fn elements_mut(&mut self) -> &mut Self::Elements {
                <$target>::elements_mut(self)
            }
        }
    )*};
}

pointers! {
    [S: Data<Elem = T>, T, const N: usize] ArrayBase<S, Dim<[usize; N]>, T> => ArrayRef<T, Dim<[usize; N]>>;
    [P: ?Sized] &P => P;
    [P: ?Sized] &mut P => P;
    [P: ?Sized] Box<P> => P;

}

pointers! {
    mut [P: ?Sized] &mut P => P;
    mut [P: ?Sized] Box<P> => P;
}

impl<S: DataMut<Elem = T>, T, const N: usize> LeadsToMutableArray
    for ArrayBase<S, Dim<[usize; N]>, T>
where
    Dim<[usize; N]>: Dimension,
{
    #[inline(always)]
    fn elements_mut(&mut self) -> &mut Self::Elements {
        Parts::of_mut(self)
    }
}

macro_rules! references {
    ($($bound:ident $elements:ident $($mutability:ident)?;)*) => {$(
        impl<'a, P: $bound + ?Sized> Traversed<&'a $($mutability)? P> {
            #[inline(always)]
            pub fn __omp_receiver(self) -> &'a $($mutability)? P::Elements {
                self.0.$elements()
            }

            #[inline(always)]
            pub fn __omp_into_iter(self) -> &'a $($mutability)? P::Elements {
                self.__omp_receiver()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, const N: usize> SliceIterator for &$($mutability)? Parts<T, N, 0> {
            type Slice = Self;

            #[inline(always)]
            fn into_slice(self) -> Self {
                self
            }
        }
    )*};
}

references! {
    LeadsToArray elements;
    LeadsToMutableArray elements_mut mut;
}

impl<'a, T, const N: usize> Traversed<ArrayView<'a, T, Dim<[usize; N]>>> {
    #[inline(always)]
    pub fn __omp_items(self) -> Viewed<'a, T, N> {
        Viewed(self.0)
    }
}

impl<P, T, const N: usize> Traversed<&P>
where
    P: LeadsToArray<Elements = Parts<T, N, 0>> + ?Sized,
    Dim<[usize; N]>: Dimension,
{
    #[inline(always)]
    pub fn __omp_axis_length(self, axis: usize) -> Option<i128> {
        self.0.elements().0.shape().get(axis).map(|&len| len as i128)
    }
}
