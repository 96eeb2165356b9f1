//! The overlapping windows of an array, each of which a marked loop finds by its number.

#![expect(missing_docs, reason = "only generated code names these items")]

use super::layout::{count, nth_index, position};
use super::parts::ArrayIterator;
use super::views::{Extent, extent, reshaped};
use super::{Indices, Layout, Parts, Strided};
use ndarray::{ArrayView, Dim, Dimension, IntoDimension, Slice};
use omp_macros::declare_target;
use std::array::from_fn;

#[diagnostic::do_not_recommend]
impl<T, D> ArrayIterator for ndarray::iter::Windows<'_, T, D> {}

/// How many windows of this `size` fit along each axis of `shape`.
#[declare_target]
#[inline(always)]
fn fitting<const N: usize>(shape: [usize; N], size: Indices<N>) -> [usize; N] {
    std::array::from_fn(|axis| shape[axis].saturating_sub(size.0[axis].wrapping_sub(1)))
}

#[declare_target]
pub(super) fn window<'a, T, const N: usize>(
    array: &Strided<'a, T, N>,
    size: Indices<N>,
    number: usize,
) -> Strided<'a, T, N> {
    let corner = nth_index(fitting(array.layout.shape, size), N, number);
    let axes: [Extent; N] =
        std::array::from_fn(|axis| Extent { len: size.0[axis], ..extent(array, axis) });
    reshaped(array, position(array.layout, corner), axes)
}

impl<T, const N: usize> Parts<T, N, 0>
where
    Dim<[usize; N]>: Dimension,
{
    #[track_caller]
    pub fn window_size(&self, size: impl IntoDimension<Dim = Dim<[usize; N]>>) -> Indices<N> {
        let size = size.into_dimension();
        // ndarray's own call panics for the sizes that it refuses.
        _ = self.0.windows(size);
        Indices(from_fn(|axis| size[axis]))
    }

    pub fn window_count(&self, size: Indices<N>) -> usize {
        count(fitting(Layout::of(&self.0).shape, size), N)
    }

    #[inline(always)]
    pub fn __omp_window(
        &self,
        size: Indices<N>,
        number: usize,
    ) -> ArrayView<'_, T, Dim<[usize; N]>> {
        let corner = nth_index(fitting(Layout::of(&self.0).shape, size), N, number);
        let mut window = self.0.view();
        window.slice_each_axis_inplace(|it| {
            let axis = it.axis.0;
            Slice::from(corner[axis]..corner[axis] + size.0[axis])
        });
        window
    }
}
