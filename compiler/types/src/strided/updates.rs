//! The replacements of the methods and operators that change every element of a view.

use super::items::nth_element;
use super::layout::{count, nth_position};
use super::totals::{Number, nth_visited};
use super::views::{Extent, extent, reshaped};
use super::{Strided, StridedMut};
use crate::overload::{AddAssign, DivAssign, MulAssign, Overload, SubAssign};
use crate::witness::in_place_of_foreign;
use crate::{Callee, DeviceCopy};
use ndarray::{ArrayBase, ArrayViewMut, Data, Dim};
use omp_macros::declare_target;

/// Replaces each element by `new` of it and its number.
#[declare_target]
fn update<T: DeviceCopy, const N: usize>(
    array: &mut StridedMut<'_, T, N>,
    new: impl Fn(T, usize) -> T,
) {
    for number in 0..count(array.layout.shape, N) {
        let position = nth_position(array.layout, number);
        array.elements[position] = new(array.elements[position], number);
    }
}

/// `array`, repeated along the axes that it lacks or that have one subscript.
#[declare_target]
fn broadcast<'a, T, const N: usize, const M: usize>(
    array: &Strided<'a, T, M>,
    shape: [usize; N],
) -> Strided<'a, T, N> {
    assert!(M <= N, "ndarray: could not broadcast the array");
    let axes: [Extent; N] = std::array::from_fn(|axis| {
        let repeated = Extent { len: shape[axis], stride: 0, on_host: 0 };
        let own = if axis + M < N { repeated } else { extent(array, (axis + M).saturating_sub(N)) };
        assert!(own.len == shape[axis] || own.len == 1, "ndarray: could not broadcast the array");
        if own.len == shape[axis] { own } else { repeated }
    });
    reshaped(array, array.layout.origin, axes)
}

/// Replaces each element by `new` of it and its counterpart in `other`.
#[declare_target]
fn combine<T: DeviceCopy, const N: usize, const M: usize>(
    array: &mut StridedMut<'_, T, N>,
    other: &Strided<'_, T, M>,
    new: impl Fn(T, T) -> T,
) {
    let other = broadcast(other, array.layout.shape);
    update(array, |old, number| new(old, *nth_element(&other, number)));
}

#[declare_target]
pub(super) fn fill<T: Number, const N: usize>(array: &mut StridedMut<'_, T, N>, value: T) {
    update(array, |_, _| value);
}

#[declare_target]
pub(super) fn assign<T: Number, const N: usize, const M: usize>(
    array: &mut StridedMut<'_, T, N>,
    other: &Strided<'_, T, M>,
) {
    combine(array, other, |_, new| new);
}

#[declare_target]
pub(super) fn mapv_inplace<T: Number, F: FnMut(T) -> T>(
    line: &mut StridedMut<'_, T, 1>,
    mut new: F,
) {
    for number in 0..line.layout.shape[0] {
        let position = nth_visited(line.layout, line.on_host, number);
        line.elements[position] = new(line.elements[position]);
    }
}

macro_rules! operators {
    ($($name:ident $operator:tt)*) => {$(const _: () = {
        #[declare_target]
        fn with_number<T: Number, const N: usize>(array: &mut StridedMut<'_, T, N>, number: T) {
            update(array, |old, _| old $operator number);
        }

        #[declare_target]
        fn with_array<T: Number, const N: usize, const M: usize>(
            array: &mut StridedMut<'_, T, N>,
            other: &Strided<'_, T, M>,
        ) {
            combine(array, other, |old, number| old $operator number);
        }

        #[diagnostic::do_not_recommend]
        impl<T: Number, const N: usize> Overload<$name, T> for ArrayViewMut<'_, T, Dim<[usize; N]>> {
            fn callee() -> Callee {
                in_place_of_foreign(with_number::with_declare_target::<T, N>)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Number, S: Data<Elem = T>, const N: usize, const M: usize>
            Overload<$name, &ArrayBase<S, Dim<[usize; M]>, T>> for ArrayViewMut<'_, T, Dim<[usize; N]>>
        {
            fn callee() -> Callee {
                in_place_of_foreign(with_array::with_declare_target::<T, N, M>)
            }
        }
    };)*};
}

operators!(AddAssign + SubAssign - MulAssign * DivAssign /);
