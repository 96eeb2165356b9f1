//! Support for `ndarray` in kernels, which see every array and view as a [`Strided`].

mod capture;
mod subscript;

pub use subscript::ArrayCompanions;

use crate::DeviceCopy;
use ndarray::{ArrayRef, Dim, Dimension};
use omp_macros::{DeviceCopy, DeviceView};

/// An array of `N` dimensions, whose elements fill one slice in any order.
#[derive(DeviceView)]
pub struct Strided<'a, T, const N: usize> {
    elements: &'a [T],
    layout: Layout<N>,
}

/// Where an array's elements are in its slice.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Layout<const N: usize> {
    /// The position of `[0, 0, ..]`, which is not 0 if an axis is reversed.
    pub origin: usize,
    /// The length of each axis.
    pub shape: [usize; N],
    /// The distance between neighbours along each axis.
    pub strides: [isize; N],
}

impl<const N: usize> Layout<N> {
    /// The layout of `array`.
    pub fn of<T>(array: &ArrayRef<T, Dim<[usize; N]>>) -> Self
    where
        Dim<[usize; N]>: Dimension,
    {
        let shape: [usize; N] = std::array::from_fn(|axis| array.shape()[axis]);
        let strides: [isize; N] = std::array::from_fn(|axis| array.strides()[axis]);
        let behind =
            |axis: usize| shape[axis].saturating_sub(1) * strides[axis].min(0).unsigned_abs();
        Self { origin: (0..N).map(behind).sum(), shape, strides }
    }
}

/// Panics for a view with gaps between its elements, since the gaps may belong to another view.
#[cold]
#[track_caller]
pub fn not_contiguous() -> ! {
    panic!(
        "an `ndarray` view with gaps between its elements can't go to a device; \
         pass the whole array, or a copy made with `to_owned()`"
    )
}

impl<'a, T: DeviceCopy, const N: usize> Strided<'a, T, N>
where
    Dim<[usize; N]>: Dimension,
{
    fn of(array: &'a ArrayRef<T, Dim<[usize; N]>>) -> Self {
        let elements = array.as_slice_memory_order().unwrap_or_else(|| not_contiguous());
        Self { elements, layout: Layout::of(array) }
    }
}
