//! Support for `ndarray` in kernels, which see every array and view as a [`Strided`].
//!
//! We can't put `#[declare_target]` on another crate's code, so kernels run replacements:
//! `subscript` for `a[[i, j]]`, `views` and `slicing` for the methods that give a view, `items` for
//! the iterators, `totals` and `blas` for sums, and `updates` for what changes all elements.
//! `companions` says which method each replaces. `capture` passes an array to a kernel, and `parts`
//! and `windows` let a marked loop run over one. `rivals` refuses a trait's method that would take
//! one of these calls.

mod blas;
mod capture;
pub mod companions;
mod items;
mod layout;
mod parts;
pub mod rivals;
mod slicing;
mod subscript;
mod totals;
mod updates;
mod views;
mod windows;

pub(crate) use items::array_iterators;
pub use layout::{HostStrides, Layout, nth_position, position};
pub use ndarray::{Axis, Dim, Dimension};
pub use parts::{Indices, Parts, Traversal, Viewed, is_of_ndarray};
pub use slicing::{AxisCut, from_the_start, slice_macro, stepped, whole_axis};

use crate::witness::in_place_of_foreign;
use crate::{DeviceType, Field, Implementation, RecordKind, Traits, Type};

/// An array of `N` dimensions, whose elements lie in one slice in any order.
pub struct Strided<'a, T, const N: usize> {
    elements: &'a [T],
    layout: Layout<N>,
    on_host: HostStrides<N>,
}

impl<T, const N: usize> Clone for Strided<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for Strided<'_, T, N> {}

// SAFETY: it is not said to be plain.
unsafe impl<T: DeviceType, const N: usize> DeviceType for Strided<'_, T, N> {
    fn device_type() -> Type {
        // A view is never in memory, so its fields need no offsets.
        let fields = vec![
            Field::public("elements", 0, <&[T]>::device_type()),
            Field::public("layout", 0, Layout::<N>::device_type()),
            Field::public("on_host", 0, HostStrides::<N>::device_type()),
        ];
        let traits = Traits {
            equality: Implementation::Unknown,
            partial_order: Implementation::Unknown,
            order: Implementation::Unknown,
            clone: Implementation::Unknown,
            default: Implementation::Unknown,
            dereferences: false,
            default_variant: None,
            next: crate::Implementation::Unknown,
            items: Some(in_place_of_foreign(items::elements::with_declare_target::<T, N>)),
        };
        Type::record::<Self>(RecordKind::View, fields, traits)
    }
}

/// A [`Strided`] for the replacements that write. Lowering doesn't distinguish `&` from `&mut`, so
/// the two have one description.
struct StridedMut<'a, T, const N: usize> {
    elements: &'a mut [T],
    layout: Layout<N>,
    on_host: HostStrides<N>,
}

// SAFETY: it is not said to be plain.
unsafe impl<T: DeviceType, const N: usize> DeviceType for StridedMut<'_, T, N> {
    fn device_type() -> Type {
        Strided::<T, N>::device_type()
    }
}
