//! Finds whether `ndarray` leaves `dot` to a BLAS library, whose order of rounding is unknown.

use super::totals::{in_eight_totals, in_order};
use crate::{Callee, DeviceType, Foreign, Primitive, Type};
use ndarray::{Array1, s};
use std::sync::LazyLock;

/// Whether some long products differ from those of kernels. Each has dozens of roundings, so
/// another order shows in most of them.
static IS_IN_USE: LazyLock<bool> = LazyLock::new(|| {
    (100..164).any(|len| {
        let numbers = Array1::from_shape_fn(2 * len, |at| (at as f32 + len as f32).sin());
        let square = |at: usize| numbers[at] * numbers[at];
        let stepped = numbers.slice(s![..;2]);
        numbers.dot(&numbers) != in_eight_totals(2 * len, square)
            || stepped.dot(&stepped) != in_order(0.0, 0..len, |at| square(2 * at))
    })
});

/// Our `dot` for elements of type `T`, unless the host calls a library's.
pub fn unless_replaced<T: DeviceType>(dot: Callee) -> Callee {
    let rounds = matches!(T::device_type(), Type::Primitive(Primitive::F32 | Primitive::F64));
    if rounds && *IS_IN_USE { Callee::Foreign(Foreign::Blas) } else { dot }
}
