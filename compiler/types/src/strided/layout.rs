//! Where an array's elements are. The host and kernels share these functions.

use crate::Scattered;
use ndarray::{ArrayBase, ArrayRef, Axis, Dim, Dimension, RawData, ShapeBuilder, StrideShape};
use ndarray::{RawArrayView, RawArrayViewMut};
use omp_macros::{DeviceCopy, declare_target};
use std::array::from_fn;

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

/// The strides that an array has on the host, even if a kernel has a packed copy of it. They decide
/// the order in which `ndarray` adds its elements.
#[derive(Clone, Copy, DeviceCopy)]
pub struct HostStrides<const N: usize>(pub [isize; N]);

/// Calls `step` with each axis. Unlike a `for`, `from_fn` is always unrolled, so the lengths and
/// the strides stay in registers.
#[declare_target]
#[inline(always)]
pub(super) fn each_axis<const N: usize>(_shape: [usize; N], mut step: impl FnMut(usize)) {
    let _: [bool; N] = std::array::from_fn(|axis| {
        step(axis);
        true
    });
}

/// The number of subscripts of the first `axes` axes.
#[declare_target]
#[inline(always)]
pub(super) fn count<const N: usize>(shape: [usize; N], axes: usize) -> usize {
    let mut product: usize = 1;
    each_axis(shape, |axis| {
        product = product.wrapping_mul(if axis < axes { shape[axis] } else { 1 });
    });
    product
}

/// The position of the element at `index`.
#[declare_target]
#[inline(always)]
pub fn position<const N: usize>(layout: Layout<N>, index: [usize; N]) -> usize {
    let mut position = layout.origin;
    each_axis(index, |axis| {
        position = position.wrapping_add(index[axis].wrapping_mul(layout.strides[axis] as usize));
    });
    position
}

/// The subscripts with this `number` in row-major order, counting along the first `axes` axes only.
#[declare_target]
#[inline(always)]
pub(super) fn nth_index<const N: usize>(
    shape: [usize; N],
    axes: usize,
    number: usize,
) -> [usize; N] {
    let mut index = [0; N];
    let mut rest = number;
    each_axis(shape, |from_the_end| {
        let axis = N - 1 - from_the_end;
        if axis == 0 && axes > 0 {
            index[axis] = rest;
        } else if axis < axes {
            index[axis] = rest % shape[axis].max(1);
            rest /= shape[axis].max(1);
        }
    });
    index
}

/// Whether these strides give row-major order without gaps.
#[declare_target]
#[inline(always)]
pub(super) fn is_row_major<const N: usize>(shape: [usize; N], strides: [isize; N]) -> bool {
    let mut agrees = true;
    let mut inner: usize = 1;
    each_axis(shape, |from_the_end| {
        let axis = N - 1 - from_the_end;
        agrees &= (shape[axis] == 1) | (strides[axis] as usize == inner);
        inner = inner.wrapping_mul(shape[axis]);
    });
    agrees
}

/// The position of the element with this `number` in row-major order.
#[declare_target]
#[inline(always)]
pub fn nth_position<const N: usize>(layout: Layout<N>, number: usize) -> usize {
    if N > 1 && is_row_major(layout.shape, layout.strides) {
        layout.origin.wrapping_add(number)
    } else {
        position(layout, nth_index(layout.shape, N, number))
    }
}

impl<const N: usize> Layout<N> {
    /// The layout of `array`, in the memory that starts at its lowest element.
    #[inline(always)]
    pub fn of<T>(array: &ArrayRef<T, Dim<[usize; N]>>) -> Self
    where
        Dim<[usize; N]>: Dimension,
    {
        Self::new(from_fn(|axis| array.shape()[axis]), from_fn(|axis| array.strides()[axis]))
    }

    #[inline(always)]
    fn new(shape: [usize; N], strides: [isize; N]) -> Self {
        let behind =
            |axis: usize| shape[axis].saturating_sub(1) * strides[axis].min(0).unsigned_abs();
        Self { origin: (0..N).map(behind).sum(), shape, strides }
    }

    /// The number of subscripts of the first `axes` axes.
    #[inline(always)]
    pub fn count(self, axes: usize) -> usize {
        count(self.shape, axes)
    }

    /// The last `M` axes, at the subscripts of the others that have this `number`.
    #[inline(always)]
    pub fn part<const M: usize>(self, number: usize) -> Layout<M> {
        Layout {
            origin: position(self, nth_index(self.shape, N - M, number)),
            shape: from_fn(|axis| self.shape[N - M + axis]),
            strides: from_fn(|axis| self.strides[N - M + axis]),
        }
    }

    /// The layout of the copy that [`Scattered::packed`] makes.
    pub fn packed(self) -> Self {
        let (mut strides, mut inner) = ([0; N], 1);
        for axis in (0..N).rev().filter(|&axis| self.strides[axis] != 0) {
            strides[axis] = inner as isize;
            inner *= self.shape[axis];
        }
        Self::new(self.shape, strides)
    }

    /// The elements of an array that is not empty, in the memory that starts at `lowest`.
    ///
    /// # Safety
    /// They must lie in one allocation, and may be read for `'a`.
    pub unsafe fn scattered<'a, T>(self, lowest: *const T) -> Scattered<'a, T> {
        let axes = self.shape.into_iter().zip(self.strides);
        // SAFETY: the axes lead from the origin to the elements that our caller vouches for.
        unsafe { Scattered::new(lowest.wrapping_add(self.origin), axes) }
    }
}

impl<const N: usize> Layout<N>
where
    Dim<[usize; N]>: Dimension,
{
    /// The shape as `ndarray` takes it, which reads the strides back as signed.
    #[inline(always)]
    pub(super) fn stride_shape(self) -> StrideShape<Dim<[usize; N]>> {
        let dimension = |values: [usize; N]| {
            let mut dimension = Dim::<[usize; N]>::zeros(N);
            (0..N).for_each(|axis| dimension[axis] = values[axis]);
            dimension
        };
        dimension(self.shape).strides(dimension(self.strides.map(|stride| stride as usize)))
    }

    /// The view of the memory that starts at `lowest`.
    ///
    /// # Safety
    /// `lowest` must not be null, and the elements must lie in one allocation.
    #[inline(always)]
    pub unsafe fn view<T>(self, lowest: *const T) -> RawArrayView<T, Dim<[usize; N]>> {
        // SAFETY: `forwards` leads only to the elements that our caller vouches for.
        self.oriented(|forwards, start| unsafe {
            RawArrayView::from_shape_ptr(forwards, lowest.add(start))
        })
    }

    /// Like [`view`](Self::view), for writing.
    ///
    /// # Safety
    /// `lowest` must not be null, and the elements must be distinct and lie in one allocation.
    #[inline(always)]
    pub unsafe fn view_mut<T>(self, lowest: *mut T) -> RawArrayViewMut<T, Dim<[usize; N]>> {
        // SAFETY: `forwards` leads only to the elements that our caller vouches for.
        self.oriented(|forwards, start| unsafe {
            RawArrayViewMut::from_shape_ptr(forwards, lowest.add(start))
        })
    }

    /// `ndarray` makes no view from a pointer and negative strides. So `make` gets positive ones and
    /// the position of the view's lowest element, and the axes are reversed afterwards.
    #[inline(always)]
    fn oriented<S: RawData>(
        self,
        make: impl FnOnce(StrideShape<Dim<[usize; N]>>, usize) -> ArrayBase<S, Dim<[usize; N]>>,
    ) -> ArrayBase<S, Dim<[usize; N]>> {
        if self.count(N) == 0 {
            return make(Self { strides: [0; N], ..self }.stride_shape(), 0);
        }
        let start = self.origin - Self::new(self.shape, self.strides).origin;
        let mut view =
            make(Self { strides: self.strides.map(isize::abs), ..self }.stride_shape(), start);
        (0..N).filter(|&axis| self.strides[axis] < 0).for_each(|axis| view.invert_axis(Axis(axis)));
        view
    }
}
