//! A view with its type erased, and the one table of the types that kernels see views as.
//!
//! A launch and `cargo omp` both read the table, so they lower the same kernel. If they differed,
//! the launch would not find its embedded image.

use super::View;
use super::probe::AsSlice;
use super::read::ReadArray;
use super::shared_array::SharedArray;
use super::value::{Borrowed, Copied};
use super::written::WrittenArray;
use omp_front::{DeviceCopy, DeviceType, Type};

/// A view of something that a device can hold.
pub trait Typed {
    /// The capture's type in the kernel.
    const TYPE: fn() -> Type;
}

/// A view as a launch under `#[target]` takes it.
pub struct Offloadable<'v> {
    ty: fn() -> Type,
    pub(super) view: &'v mut dyn View,
}

impl<'v> Offloadable<'v> {
    #[inline(always)]
    pub(super) fn new<V: View + Typed>(view: &'v mut V) -> Self {
        Self { ty: V::TYPE, view }
    }

    /// The view's [`Typed::TYPE`].
    #[inline]
    pub(crate) fn ty(&self) -> fn() -> Type {
        self.ty
    }
}

macro_rules! views {
    ($([$($generics:tt)*] $view:ty => $captured:ty;)*) => {$(
        impl<$($generics)*> Typed for $view {
            const TYPE: fn() -> Type = <$captured>::device_type;
        }
    )*};
}

views! {
    [T: DeviceType] Borrowed<'_, T> => T;
    [T: DeviceType] Copied<'_, T> => T;
    [P: AsSlice + DeviceType] ReadArray<'_, P> => P;
    [T: DeviceType] SharedArray<'_, T> => &[T];
    [T: DeviceCopy] WrittenArray<'_, T> => &mut [T];
}

#[cfg(feature = "ndarray")]
views! {
    [T: DeviceCopy, const N: usize] super::strided::WrittenStrided<'_, T, N>
        => omp_front::strided::Strided<'_, T, N>;
    [T: DeviceCopy, const N: usize, const M: usize] super::strided_parts::WrittenParts<'_, T, N, M>
        => omp_front::strided::Strided<'_, T, N>;
}
