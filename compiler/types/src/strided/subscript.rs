//! The functions that kernels run for the subscripts and methods of an `ndarray` array.

use super::Strided;
use crate::overload::{Index, IndexMut, Overload};
use crate::witness::{Declared, Slot, any, in_place_of_foreign};
use crate::{Callee, DeviceType};
use ndarray::{ArrayRef, Dim};
use omp_macros::declare_target;

/// Each rank gets its own functions, with no loop over the axes, so that the subscripts stay in
/// registers.
macro_rules! ranks {
    ($($rank:literal: $($axis:literal $name:ident)*;)*) => {$(const _: () = {
        #[declare_target]
        fn by_array<'a, T>(array: &Strided<'a, T, $rank>, [$($name),*]: [usize; $rank]) -> &'a T {
            let layout = &array.layout;
            assert!($($name < layout.shape[$axis])&&*, "ndarray: index out of bounds");
            &array.elements[layout.origin $(.wrapping_add($name.wrapping_mul(layout.strides[$axis] as usize)))*]
        }

        #[declare_target]
        #[allow(unused_parens, reason = "one dimension is indexed by a bare `usize`")]
        fn by_tuple<'a, T>(array: &Strided<'a, T, $rank>, ($($name),*): ($(index!($name)),*)) -> &'a T {
            by_array(array, [$($name),*])
        }

        subscript!($rank, [usize; $rank], by_array);
        subscript!($rank, ($(index!($name)),*), by_tuple);
    };)*};
}

macro_rules! index {
    ($name:ident) => {
        usize
    };
}

/// Lowering doesn't distinguish `&` from `&mut`, so one function serves `Index` and `IndexMut`.
macro_rules! subscript {
    ($rank:literal, $index:ty, $function:ident) => {
        subscript!($rank, $index, $function, Index);
        subscript!($rank, $index, $function, IndexMut);
    };
    ($rank:literal, $index:ty, $function:ident, $operator:ident) => {
        #[diagnostic::do_not_recommend]
        #[allow(unused_parens, reason = "one dimension is indexed by a bare `usize`")]
        impl<T: DeviceType> Overload<$operator, $index> for ArrayRef<T, Dim<[usize; $rank]>> {
            fn callee() -> Callee {
                in_place_of_foreign($function::with_declare_target::<T>)
            }
        }
    };
}

ranks! {
    1: 0 i;
    2: 0 i 1 j;
    3: 0 i 1 j 2 k;
    4: 0 i 1 j 2 k 3 l;
    5: 0 i 1 j 2 k 3 l 4 m;
    6: 0 i 1 j 2 k 3 l 4 m 5 n;
}

#[declare_target]
fn len<T, const N: usize>(array: &Strided<'_, T, N>) -> usize {
    array.elements.len()
}

#[declare_target]
fn axis_len<T, const N: usize, const AXIS: usize>(array: &Strided<'_, T, N>) -> usize {
    array.layout.shape[AXIS]
}

macro_rules! companions {
    ($($name:ident: $function:expr;)*) => {
        /// The companions that `#[declare_target]` would have given an array.
        pub trait ArrayCompanions<T: DeviceType, const N: usize> {$(
            #[doc(hidden)]
            fn $name(&self, _: Slot<((), ())>) -> (usize, Declared<impl Fn() -> Callee + Copy>) {
                (any(), Declared(|| in_place_of_foreign($function)))
            }
        )*}
    };
}

companions! {
    len_with_declare_target: len::with_declare_target::<T, N>;
    nrows_with_declare_target: axis_len::with_declare_target::<T, N, 0>;
    ncols_with_declare_target: axis_len::with_declare_target::<T, N, 1>;
}

impl<T: DeviceType, const N: usize> ArrayCompanions<T, N> for ArrayRef<T, Dim<[usize; N]>> {}
