//! The functions that kernels run for subscripts, which are spelled differently for each rank.

use super::Strided;
use super::layout::{count, each_axis, nth_index, nth_position, position};
use super::parts::Indices;
use crate::intrinsic::{ComputedItems, computed_items};
use crate::overload::{Index, IndexMut, Overload};
use crate::witness::in_place_of_foreign;
use crate::{Callee, DeviceType};
use ndarray::{ArrayRef, Dim};
use omp_macros::declare_target;

#[declare_target]
fn is_inside<const N: usize>(shape: [usize; N], index: [usize; N]) -> bool {
    let mut is_inside = true;
    each_axis(shape, |axis| is_inside &= index[axis] < shape[axis]);
    is_inside
}

#[declare_target]
fn get<'a, T, const N: usize>(array: &Strided<'a, T, N>, index: [usize; N]) -> Option<&'a T> {
    if is_inside(array.layout.shape, index) {
        Some(&array.elements[position(array.layout, index)])
    } else {
        None
    }
}

/// What an array of `N` dimensions can be indexed by.
pub trait Subscript<const N: usize> {
    /// The replacement of `get` and `get_mut`.
    fn get<T: DeviceType>() -> Callee;
}

impl<const N: usize> Subscript<N> for [usize; N] {
    fn get<T: DeviceType>() -> Callee {
        in_place_of_foreign(get::with_declare_target::<T, N>)
    }
}

/// The replacements that give a *pattern*: a tuple with a number for each axis.
pub trait Rank {
    /// `dim`.
    fn dim<T: DeviceType>() -> Callee;
    /// `indexed_iter` and `indexed_iter_mut`.
    fn indexed<T: DeviceType>() -> Callee;
    /// A method of [`Indices`].
    fn nth_pattern() -> Callee;
}

macro_rules! ranks {
    ($($rank:literal: $($axis:literal $name:ident)*;)*) => {$(
        #[allow(unused_parens, reason = "the pattern of one dimension is a bare `usize`")]
        const _: () = {
            type Pattern = ($(index!($name)),*);

            #[declare_target]
            fn by_array<'a, T>(array: &Strided<'a, T, $rank>, [$($name),*]: [usize; $rank]) -> &'a T {
                let layout = &array.layout;
                assert!($($name < layout.shape[$axis])&&*, "ndarray: index out of bounds");
                &array.elements[position(*layout, [$($name),*])]
            }

            #[declare_target]
            fn by_tuple<'a, T>(array: &Strided<'a, T, $rank>, ($($name),*): Pattern) -> &'a T {
                by_array(array, [$($name),*])
            }

            #[declare_target]
            fn get_by_tuple<'a, T>(array: &Strided<'a, T, $rank>, ($($name),*): Pattern) -> Option<&'a T> {
                get(array, [$($name),*])
            }

            #[declare_target]
            fn dim<T>(array: &Strided<'_, T, $rank>) -> Pattern {
                ($(array.layout.shape[$axis]),*)
            }

            #[declare_target]
            fn nth_pattern(indices: &Indices<$rank>, number: usize) -> Pattern {
                let index = nth_index(indices.0, $rank, number);
                ($(index[$axis]),*)
            }

            #[declare_target]
            fn indexed<'a, T>(array: &Strided<'a, T, $rank>) -> ComputedItems<(Pattern, &'a T)> {
                let (elements, layout) = (array.elements, array.layout);
                computed_items(count(layout.shape, $rank), move |number| {
                    (nth_pattern(&Indices(layout.shape), number), &elements[nth_position(layout, number)])
                })
            }

            subscript!($rank, [usize; $rank], by_array);
            subscript!($rank, Pattern, by_tuple);

            impl Subscript<$rank> for Pattern {
                fn get<T: DeviceType>() -> Callee {
                    in_place_of_foreign(get_by_tuple::with_declare_target::<T>)
                }
            }

            impl Rank for Dim<[usize; $rank]> {
                fn dim<T: DeviceType>() -> Callee {
                    in_place_of_foreign(dim::with_declare_target::<T>)
                }

                fn indexed<T: DeviceType>() -> Callee {
                    in_place_of_foreign(indexed::with_declare_target::<T>)
                }

                fn nth_pattern() -> Callee {
                    in_place_of_foreign(nth_pattern::with_declare_target)
                }
            }
        };
    )*};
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
