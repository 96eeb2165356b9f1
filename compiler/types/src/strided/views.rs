//! The replacements of the methods that measure an array, or give a view of it.

use super::layout::{count, nth_index, position};
use super::{HostStrides, Layout, Strided};
use crate::{DeviceType, Field, RecordKind, Traits, Type};
use ndarray::Axis;
use omp_macros::{DeviceCopy, declare_target};

// SAFETY: it is not said to be plain.
#[diagnostic::do_not_recommend]
unsafe impl DeviceType for Axis {
    fn device_type() -> Type {
        let fields = vec![Field::public("0", 0, usize::device_type())];
        Type::record::<Self>(RecordKind::Struct, fields, Traits::STANDARD)
    }
}

// SAFETY: it is described as a struct of one word, which `visit_parts` reports.
#[diagnostic::do_not_recommend]
unsafe impl crate::Capture for Axis {
    type Plain = ();

    fn visit_parts<'a>(&'a self, visitor: &mut impl crate::Visitor<'a>) {
        visitor.copied(self.0);
    }

    unsafe fn restage(&mut self, _: &mut impl crate::Stager) {}
}

/// One axis of an array.
#[derive(Clone, Copy, DeviceCopy)]
pub(super) struct Extent {
    pub(super) len: usize,
    pub(super) stride: isize,
    pub(super) on_host: isize,
}

#[declare_target]
pub(super) fn extent<T, const N: usize>(array: &Strided<'_, T, N>, axis: usize) -> Extent {
    Extent {
        len: array.layout.shape[axis],
        stride: array.layout.strides[axis],
        on_host: array.on_host.0[axis],
    }
}

/// A view of the elements of `array` with other axes.
#[declare_target]
pub(super) fn reshaped<'a, T, const N: usize, const M: usize>(
    array: &Strided<'a, T, N>,
    origin: usize,
    axes: [Extent; M],
) -> Strided<'a, T, M> {
    Strided {
        elements: array.elements,
        layout: Layout { origin, shape: axes.map(|it| it.len), strides: axes.map(|it| it.stride) },
        on_host: HostStrides(axes.map(|it| it.on_host)),
    }
}

/// The axis that comes at `place` once the axis `from` has moved to `to`.
#[declare_target]
#[inline(always)]
pub(super) fn after_move(place: usize, from: usize, to: usize) -> usize {
    let among_others = place - (place > to) as usize;
    if place == to { from } else { among_others + (among_others >= from) as usize }
}

#[declare_target]
pub(super) fn with_axis_at<'a, T, const N: usize>(
    array: &Strided<'a, T, N>,
    axis: usize,
    to: usize,
) -> Strided<'a, T, N> {
    let axes: [Extent; N] = std::array::from_fn(|place| extent(array, after_move(place, axis, to)));
    reshaped(array, array.layout.origin, axes)
}

/// The last `M` axes, at the subscripts of the others that have this `number`.
#[declare_target]
pub(super) fn part<'a, T, const N: usize, const M: usize>(
    array: &Strided<'a, T, N>,
    number: usize,
) -> Strided<'a, T, M> {
    let origin = position(array.layout, nth_index(array.layout.shape, N - M, number));
    let axes: [Extent; M] = std::array::from_fn(|axis| extent(array, N - M + axis));
    reshaped(array, origin, axes)
}

#[declare_target]
pub(super) fn index_axis<'a, T, const N: usize, const M: usize>(
    array: &Strided<'a, T, N>,
    axis: Axis,
    index: usize,
) -> Strided<'a, T, M> {
    assert!(index < array.layout.shape[axis.0], "ndarray: index out of bounds");
    part(&with_axis_at(array, axis.0, 0), index)
}

/// A row if `AXIS` is 0, and a column if it is 1.
#[declare_target]
pub(super) fn line<'a, T, const N: usize, const AXIS: usize>(
    array: &Strided<'a, T, N>,
    index: usize,
) -> Strided<'a, T, 1> {
    index_axis(array, Axis(AXIS), index)
}

#[declare_target]
pub(super) fn whole<'a, T, const N: usize>(array: &Strided<'a, T, N>) -> Strided<'a, T, N> {
    *array
}

#[declare_target]
pub(super) fn transposed<'a, T, const N: usize>(array: &Strided<'a, T, N>) -> Strided<'a, T, N> {
    let axes: [Extent; N] = std::array::from_fn(|axis| extent(array, N - 1 - axis));
    reshaped(array, array.layout.origin, axes)
}

#[declare_target]
pub(super) fn len<T, const N: usize>(array: &Strided<'_, T, N>) -> usize {
    count(array.layout.shape, N)
}

#[declare_target]
pub(super) fn is_empty<T, const N: usize>(array: &Strided<'_, T, N>) -> bool {
    len(array) == 0
}

#[declare_target]
pub(super) fn rank<T, const N: usize>(_array: &Strided<'_, T, N>) -> usize {
    N
}

#[declare_target]
pub(super) fn shape<'a, T, const N: usize>(array: &'a Strided<'a, T, N>) -> &'a [usize] {
    &array.layout.shape
}

#[declare_target]
pub(super) fn len_of<T, const N: usize>(array: &Strided<'_, T, N>, axis: Axis) -> usize {
    array.layout.shape[axis.0]
}

#[declare_target]
pub(super) fn axis_len<T, const N: usize, const AXIS: usize>(array: &Strided<'_, T, N>) -> usize {
    array.layout.shape[AXIS]
}
