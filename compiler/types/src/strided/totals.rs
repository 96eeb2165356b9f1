//! The replacements of `sum`, `mean` and `dot`. They add in the order that `ndarray` does for the
//! array's strides on the host, so they round alike.

use super::items::nth_element;
use super::layout::{count, each_axis, is_row_major, nth_position, position};
use super::views::{len, part};
use super::{HostStrides, Layout, Strided};
use crate::DeviceCopy;
use crate::overload::Plain;
use crate::receiver::{NumberKind, Receiver};
use num_traits::Float;
use omp_macros::declare_target;

/// An element that kernels can calculate with.
pub trait Number: num_traits::Num + DeviceCopy + Plain + Receiver<Kind = NumberKind> {}

impl<T: num_traits::Num + DeviceCopy + Plain + Receiver<Kind = NumberKind>> Number for T {}

/// Whether the elements fill a slice on the host, in any order.
#[declare_target]
fn has_no_gaps<const N: usize>(shape: [usize; N], on_host: HostStrides<N>) -> bool {
    let mut fills = true;
    each_axis(shape, |axis| {
        let own = on_host.0[axis].unsigned_abs();
        let mut inner: usize = 1;
        each_axis(shape, |other| {
            let stride = on_host.0[other].unsigned_abs();
            let is_inner = (stride < own) | (stride == own) & (other < axis);
            inner = inner.wrapping_mul(if is_inner { shape[other] } else { 1 });
        });
        fills &= (shape[axis] == 1) | (own == inner);
    });
    fills
}

/// The position of the element that has this `number` by its address on the host, where the array
/// has no gaps.
#[declare_target]
fn nth_by_address<const N: usize>(
    layout: Layout<N>,
    on_host: HostStrides<N>,
    number: usize,
) -> usize {
    if N > 1 && is_row_major(layout.shape, on_host.0) {
        return nth_position(layout, number);
    }
    let index: [usize; N] = std::array::from_fn(|axis| {
        let (len, stride) = (layout.shape[axis].max(1), on_host.0[axis]);
        let steps = if N == 1 { number } else { number / stride.unsigned_abs().max(1) % len };
        if stride < 0 { len.wrapping_sub(steps).wrapping_sub(1) } else { steps }
    });
    position(layout, index)
}

#[declare_target]
pub(super) fn in_order<T: Number>(
    start: T,
    numbers: std::ops::Range<usize>,
    term: impl Fn(usize) -> T,
) -> T {
    numbers.fold(start, |total, number| total + term(number))
}

/// Each of eight totals takes every eighth term. They are joined in pairs, before the last terms.
#[declare_target]
pub(super) fn in_eight_totals<T: Number>(len: usize, term: impl Fn(usize) -> T) -> T {
    let mut totals = [T::zero(); 8];
    for block in 0..len / 8 {
        let so_far = totals;
        totals = std::array::from_fn(|lane| so_far[lane] + term(8 * block + lane));
    }
    let mut joined = T::zero();
    each_axis([0; 4], |lane| joined = joined + (totals[lane] + totals[lane + 4]));
    in_order(joined, len / 8 * 8..len, term)
}

#[declare_target]
fn is_a_slice<T>(line: &Strided<'_, T, 1>) -> bool {
    is_row_major(line.layout.shape, line.on_host.0)
}

#[declare_target]
pub(super) fn sum<T: Number, const N: usize>(array: &Strided<'_, T, N>) -> T {
    if has_no_gaps(array.layout.shape, array.on_host) {
        return in_eight_totals(len(array), |number| {
            array.elements[nth_by_address(array.layout, array.on_host, number)]
        });
    }
    in_order(T::zero(), 0..count(array.layout.shape, N - 1), |number| {
        let row: Strided<'_, T, 1> = part(array, number);
        if N > 1 && is_a_slice(&row) {
            in_eight_totals(len(&row), |number| *nth_element(&row, number))
        } else {
            in_order(T::zero(), 0..len(&row), |number| *nth_element(&row, number))
        }
    })
}

#[declare_target]
pub(super) fn mean<T: Number + Float, const N: usize>(array: &Strided<'_, T, N>) -> Option<T> {
    if len(array) == 0 { None } else { Some(sum(array) / T::from(len(array))?) }
}

#[declare_target]
pub(super) fn dot<T: Number>(left: &Strided<'_, T, 1>, right: &Strided<'_, T, 1>) -> T {
    assert!(len(left) == len(right), "ndarray: the arrays of `dot` differ in length");
    if is_a_slice(left) & is_a_slice(right) {
        in_eight_totals(len(left), |number| product(left, right, number))
    } else {
        in_order(T::zero(), 0..len(left), |number| product(left, right, number))
    }
}

#[declare_target]
fn product<T: Number>(left: &Strided<'_, T, 1>, right: &Strided<'_, T, 1>, number: usize) -> T {
    *nth_element(left, number) * *nth_element(right, number)
}

/// The position of the element of a line that `fold` and its like come to after `number` others.
#[declare_target]
pub(super) fn nth_visited(layout: Layout<1>, on_host: HostStrides<1>, number: usize) -> usize {
    if has_no_gaps(layout.shape, on_host) {
        nth_by_address(layout, on_host, number)
    } else {
        nth_position(layout, number)
    }
}

#[declare_target]
pub(super) fn fold<'a, T, B, F: FnMut(B, &'a T) -> B>(
    line: &Strided<'a, T, 1>,
    start: B,
    mut step: F,
) -> B {
    let mut total = start;
    for number in 0..len(line) {
        total = step(total, &line.elements[nth_visited(line.layout, line.on_host, number)]);
    }
    total
}
