//! The replacement of `slice(s![..])`. A kernel sees the macro's result as an array of [`AxisCut`]s.

use super::Strided;
use super::views::{Extent, extent, reshaped};
use crate::{DeviceType, Type};
use ndarray::{Dimension, SliceInfo, SliceInfoElem};
use omp_macros::{DeviceCopy, declare_target};
use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

/// A glob import of this makes any other macro called `s` an error.
pub mod slice_macro {
    pub use ndarray::s;
}

/// What one part of `s![..]` does to its axis. A negative bound counts from the end.
#[derive(Clone, Copy, DeviceCopy)]
pub struct AxisCut {
    /// Whether it picks the subscript `start`, and removes the axis.
    is_index: bool,
    start: isize,
    end: isize,
    has_end: bool,
    step: isize,
}

// SAFETY: it is not said to be plain.
#[diagnostic::do_not_recommend]
unsafe impl<const K: usize, In: Dimension, Out: Dimension> DeviceType
    for SliceInfo<[SliceInfoElem; K], In, Out>
{
    fn device_type() -> Type {
        <[AxisCut; K]>::device_type()
    }
}

#[declare_target]
fn between(start: isize, end: isize, has_end: bool) -> AxisCut {
    AxisCut { is_index: false, start, end, has_end, step: 1 }
}

#[declare_target]
fn through(start: isize, last: isize) -> AxisCut {
    between(start, last.wrapping_add(1), last != -1)
}

macro_rules! cuts {
    ($($source:ty: |$value:ident| $cut:expr;)*) => {$(
        #[declare_target]
        #[allow(clippy::unnecessary_cast, reason = "one of the types is `isize` itself")]
        impl From<$source> for AxisCut {
            fn from($value: $source) -> Self {
                $cut
            }
        }
    )*};
    ($($integer:ty),*) => {$(cuts! {
        $integer: |index| AxisCut { is_index: true, ..between(index as isize, 0, false) };
        Range<$integer>: |range| between(range.start as isize, range.end as isize, true);
        RangeFrom<$integer>: |range| between(range.start as isize, 0, false);
        RangeTo<$integer>: |range| between(0, range.end as isize, true);
        RangeInclusive<$integer>: |range| through(*range.start() as isize, *range.end() as isize);
        RangeToInclusive<$integer>: |range| through(0, range.end as isize);
    })*};
}

cuts!(usize, isize, i32);

/// `..`.
#[declare_target]
pub fn whole_axis() -> AxisCut {
    between(0, 0, false)
}

/// `cut;step`.
#[declare_target]
pub fn stepped(cut: AxisCut, step: isize) -> AxisCut {
    AxisCut { step, ..cut }
}

/// A subscript in `s![..]` that the race check relies on, and so must not count from the end.
#[declare_target]
#[inline(always)]
pub fn from_the_start(index: usize) -> usize {
    assert!(index as isize >= 0, "ndarray: index out of bounds");
    index
}

#[declare_target]
fn resolved(bound: isize, len: usize) -> usize {
    if bound < 0 { len.wrapping_add(bound as usize) } else { bound as usize }
}

/// The first subscript that `cut` keeps, and what is left of the axis.
#[declare_target]
fn apply(cut: AxisCut, axis: Extent) -> (usize, Extent) {
    let start = resolved(cut.start, axis.len);
    if cut.is_index {
        assert!(start < axis.len, "ndarray: index out of bounds");
        return (start, axis);
    }
    let end =
        if cut.has_end { resolved(cut.end, axis.len).max(start) } else { axis.len.max(start) };
    assert!(end <= axis.len, "ndarray: slice out of bounds");
    assert!(cut.step != 0, "ndarray: slice with a step of 0");
    let kept = Extent {
        len: end.wrapping_sub(start).div_ceil(cut.step.unsigned_abs()),
        stride: axis.stride.wrapping_mul(cut.step),
        on_host: axis.on_host.wrapping_mul(cut.step),
    };
    (if cut.step < 0 { end.wrapping_sub(1) } else { start }, kept)
}

#[declare_target]
pub(super) fn slice<'a, T, const N: usize, const M: usize>(
    array: &Strided<'a, T, N>,
    cuts: [AxisCut; N],
) -> Strided<'a, T, M> {
    let applied: [(usize, Extent); N] =
        std::array::from_fn(|axis| apply(cuts[axis], extent(array, axis)));
    let kept: [Extent; M] = std::array::from_fn(|place| {
        let mut found = applied[0].1;
        let mut seen: usize = 0;
        super::layout::each_axis(array.layout.shape, |axis| {
            if !cuts[axis].is_index {
                if seen == place {
                    found = applied[axis].1;
                }
                seen = seen.wrapping_add(1);
            }
        });
        found
    });
    reshaped(array, super::layout::position(array.layout, applied.map(|it| it.0)), kept)
}
