//! The companions that `#[declare_target]` would have given `ndarray`'s methods. Each names the
//! replacement that kernels run.
//!
//! The first argument type is the receiver at which rustc's lookup finds the method, so that a
//! witness can check that nothing wins before it. A name that is also built in has other checks,
//! and `rivals` has those for the methods that ask for the shape.

use super::subscript::{Rank, Subscript};
use super::totals::Number;
use super::{Indices, Parts, blas, items, slicing, totals, updates, views, windows};
use crate::decoy::Inherent;
use crate::witness::{Declared, Slot, any, in_place_of_foreign};
use crate::{Callee, DeviceType};
use ndarray::iter::{AxisIter, AxisIterMut};
use ndarray::{ArrayRef, Axis, Dim, Dimension, SliceInfo, SliceInfoElem};
use num_traits::Float;

type Ix<const N: usize> = Dim<[usize; N]>;
type Cuts<const N: usize, const M: usize> = SliceInfo<[SliceInfoElem; N], Ix<N>, Ix<M>>;

/// An array or a view of `N` dimensions, or an iterator over such views.
pub trait OfRank<T, const N: usize> {}

impl<T, const N: usize> OfRank<T, N> for ArrayRef<T, Ix<N>> {}
impl<S: ndarray::Data, const N: usize> OfRank<S::Elem, N> for ndarray::ArrayBase<S, Ix<N>> {}
impl<T, const N: usize> OfRank<T, N> for AxisIter<'_, T, Ix<N>> {}
impl<T, const N: usize> OfRank<T, N> for AxisIterMut<'_, T, Ix<N>> {}

/// Declares a trait of companions for `$owner`. Each returns `R`, the result of the real call.
macro_rules! companions {
    ($name:ident [$($generics:tt)*] [$($used:tt)*] for $owner:ty {$(
        $($method:ident $arguments:ty),* where $own:tt $bounds:tt => $callee:expr;
    )*}) => {
        #[doc = concat!("The companions of `", stringify!($owner), "`.")]
        pub trait $name<$($generics)*> {$($(
            companions!($method $own $bounds $arguments => $callee);
        )*)*}

        impl<$($generics)*> $name<$($used)*> for $owner {}
    };
    ($method:ident [$($own:tt)*] [$($bounds:tt)*] $arguments:ty => $callee:expr) => {
        #[doc(hidden)]
        #[allow(clippy::wrong_self_convention, reason = "each companion takes `&self`")]
        fn $method<$($own)* R>(&self, _: Slot<$arguments>) -> (R, Declared<impl Fn() -> Callee + Copy>)
        where
            $($bounds)*
        {
            (any(), Declared(|| $callee))
        }
    };
}

macro_rules! run {
    ($module:ident::$function:ident<$($generic:tt),*>) => {
        in_place_of_foreign($module::$function::with_declare_target::<$($generic),*>)
    };
}

type Shared<'a, T, const N: usize, Others = ()> = (&'a ArrayRef<T, Ix<N>>, Others);
type Mutable<'a, T, const N: usize, Others = ()> = (&'a mut ArrayRef<T, Ix<N>>, Others);
type BuiltInName<Others = ()> = (Inherent, Others);
type Unchecked<Others = ()> = ((), Others);

companions! {
    ArrayCompanions [T: DeviceType, const N: usize] [T, N] for ArrayRef<T, Ix<N>> {
        len_with_declare_target BuiltInName where [] [] => run!(views::len<T, N>);
        is_empty_with_declare_target BuiltInName where [] [] => run!(views::is_empty<T, N>);
        ndim_with_declare_target Unchecked where [] [] => run!(views::rank<T, N>);
        shape_with_declare_target Unchecked where [] [] => run!(views::shape<T, N>);
        nrows_with_declare_target Unchecked where [] [] => run!(views::axis_len<T, N, 0>);
        ncols_with_declare_target Unchecked where [] [] => run!(views::axis_len<T, N, 1>);
        len_of_with_declare_target Unchecked<(Axis,)> where [] [] => run!(views::len_of<T, N>);
        dim_with_declare_target Unchecked where [] [Ix<N>: Rank] => Ix::<N>::dim::<T>();
        get_with_declare_target BuiltInName<(I,)>, get_mut_with_declare_target BuiltInName<(I,)>
            where [I: Subscript<N>,] [] => I::get::<T>();

        view_with_declare_target Shared<'_, T, N>, view_mut_with_declare_target Mutable<'_, T, N>
            where [] [] => run!(views::whole<T, N>);
        t_with_declare_target Shared<'_, T, N> where [] [] => run!(views::transposed<T, N>);
        row_with_declare_target Shared<'_, T, N, (usize,)>,
        row_mut_with_declare_target Mutable<'_, T, N, (usize,)>
            where [] [] => run!(views::line<T, N, 0>);
        column_with_declare_target Shared<'_, T, N, (usize,)>,
        column_mut_with_declare_target Mutable<'_, T, N, (usize,)>
            where [] [] => run!(views::line<T, N, 1>);
        index_axis_with_declare_target Shared<'_, T, N, (Axis, usize)>,
        index_axis_mut_with_declare_target Mutable<'_, T, N, (Axis, usize)>
            where [const M: usize,] [R: OfRank<T, M>] => run!(views::index_axis<T, N, M>);
        slice_with_declare_target Shared<'_, T, N, (Cuts<N, M>,)>,
        slice_mut_with_declare_target Mutable<'_, T, N, (Cuts<N, M>,)>
            where [const M: usize,] [Ix<N>: Dimension, Ix<M>: Dimension] => run!(slicing::slice<T, N, M>);

        iter_with_declare_target BuiltInName, iter_mut_with_declare_target BuiltInName,
        into_iter_with_declare_target Unchecked
            where [] [] => run!(items::elements<T, N>);
        indexed_iter_with_declare_target Shared<'_, T, N>,
        indexed_iter_mut_with_declare_target Mutable<'_, T, N>
            where [] [Ix<N>: Rank] => Ix::<N>::indexed::<T>();
        rows_with_declare_target Shared<'_, T, N>, rows_mut_with_declare_target Mutable<'_, T, N>
            where [] [] => run!(items::parts<T, N, 1>);
        columns_with_declare_target Shared<'_, T, N>,
        columns_mut_with_declare_target Mutable<'_, T, N>
            where [] [] => run!(items::columns<T, N>);
        lanes_with_declare_target Shared<'_, T, N, (Axis,)>,
        lanes_mut_with_declare_target Mutable<'_, T, N, (Axis,)>
            where [] [] => run!(items::lanes<T, N>);
        outer_iter_with_declare_target Shared<'_, T, N>,
        outer_iter_mut_with_declare_target Mutable<'_, T, N>
            where [const M: usize,] [R: OfRank<T, M>] => run!(items::parts<T, N, M>);
        axis_iter_with_declare_target Shared<'_, T, N, (Axis,)>,
        axis_iter_mut_with_declare_target Mutable<'_, T, N, (Axis,)>
            where [const M: usize,] [R: OfRank<T, M>] => run!(items::along_axis<T, N, M>);

        sum_with_declare_target BuiltInName where [] [T: Number] => run!(totals::sum<T, N>);
        mean_with_declare_target Shared<'_, T, N>
            where [] [T: Number + Float] => run!(totals::mean<T, N>);
        fill_with_declare_target BuiltInName<(T,)> where [] [T: Number] => run!(updates::fill<T, N>);
        assign_with_declare_target Mutable<'_, T, N, (&Other,)>
            where [Other: OfRank<T, M> + ?Sized, const M: usize,] [T: Number]
            => run!(updates::assign<T, N, M>);
    }
}

companions! {
    LineCompanions [T: DeviceType] [T] for ArrayRef<T, Ix<1>> {
        dot_with_declare_target Shared<'_, T, 1, (&Other,)>
            where [Other: OfRank<T, 1> + ?Sized,] [T: Number] => blas::unless_replaced::<T>(run!(totals::dot<T>));
        fold_with_declare_target BuiltInName<(B, F)>
            where ['a, B: DeviceType, F: FnMut(B, &'a T) -> B,] [T: 'a] => run!(totals::fold<T, B, F>);
        mapv_inplace_with_declare_target Mutable<'_, T, 1, (F,)>
            where [F: FnMut(T) -> T,] [T: Number] => run!(updates::mapv_inplace<T, F>);
    }
}

companions! {
    PartsCompanions [T: DeviceType, const N: usize, const M: usize] [T, N, M] for Parts<T, N, M> {
        __omp_part_with_declare_target Unchecked<(usize,)>,
        __omp_part_mut_with_declare_target Unchecked<(usize,)>
            where [] [] => run!(views::part<T, N, M>);
        __omp_window_with_declare_target Unchecked<(Indices<N>, usize)>
            where [] [] => run!(windows::window<T, N>);
        shared_item_with_declare_target Unchecked<(usize,)>
            where [] [] => run!(items::nth_element<T, N>);
    }
}

companions! {
    IndicesCompanions [const N: usize] [N] for Indices<N> {
        __omp_pattern_with_declare_target Unchecked<(usize,)>
            where [] [Ix<N>: Rank] => Ix::<N>::nth_pattern();
    }
}
