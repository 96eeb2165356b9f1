//! The replacements of the methods that give an iterator.

use super::Strided;
use super::layout::{count, nth_position};
use super::views::{len, part, with_axis_at};
use crate::intrinsic::{ComputedItems, computed_items};
use ndarray::Axis;
use omp_macros::declare_target;

/// Calls `$then!` with each of `ndarray`'s iterators that kernels support. Lowering doesn't
/// distinguish `Lanes` from its iterator.
macro_rules! array_iterators {
    ($then:ident) => {
        $crate::strided::array_iterators! {
            $then: Iter IterMut IndexedIter IndexedIterMut AxisIter AxisIterMut
            Lanes LanesMut LanesIter LanesIterMut
        }
    };
    ($then:ident: $($name:ident)*) => {
        $then! { $([T, D] ndarray::iter::$name<'_, T, D>),* }
    };
}
pub(crate) use array_iterators;

#[declare_target]
pub(super) fn nth_element<'a, T, const N: usize>(
    array: &Strided<'a, T, N>,
    number: usize,
) -> &'a T {
    &array.elements[nth_position(array.layout, number)]
}

#[declare_target]
pub(super) fn elements<'a, T, const N: usize>(array: &Strided<'a, T, N>) -> ComputedItems<&'a T> {
    let array = *array;
    computed_items(len(&array), move |number| nth_element(&array, number))
}

/// The views of the last `M` axes.
#[declare_target]
pub(super) fn parts<'a, T, const N: usize, const M: usize>(
    array: &Strided<'a, T, N>,
) -> ComputedItems<Strided<'a, T, M>> {
    let array = *array;
    computed_items(count(array.layout.shape, N - M), move |number| part(&array, number))
}

#[declare_target]
pub(super) fn along_axis<'a, T, const N: usize, const M: usize>(
    array: &Strided<'a, T, N>,
    axis: Axis,
) -> ComputedItems<Strided<'a, T, M>> {
    parts(&with_axis_at(array, axis.0, 0))
}

#[declare_target]
pub(super) fn lanes<'a, T, const N: usize>(
    array: &Strided<'a, T, N>,
    axis: Axis,
) -> ComputedItems<Strided<'a, T, 1>> {
    parts(&with_axis_at(array, axis.0, N - 1))
}

#[declare_target]
pub(super) fn columns<'a, T, const N: usize>(
    array: &Strided<'a, T, N>,
) -> ComputedItems<Strided<'a, T, 1>> {
    lanes(array, Axis(0))
}
