//! A view with its type erased, and the one table of the types that kernels see views as.
//!
//! A launch and `cargo omp` both read the table, so they lower the same kernel. If they differed,
//! the launch would not find its embedded image.

use super::View;
use super::held::{Held, Holdable};
use super::probe::AsSlice;
use super::read::ReadArray;
use super::shared_array::SharedArray;
use super::value::{Borrowed, Copied};
use super::written::WrittenArray;
use omp_front::gate::{Met, Need, ReportedElsewhere};
use omp_front::needs::{Derived, HoldsDerived};
use omp_front::{Capture, DeviceCopy, DeviceType, Type};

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

impl Offloadable<'_> {
    /// The view's [`Typed::TYPE`].
    #[inline]
    pub(crate) fn ty(&self) -> fn() -> Type {
        self.ty
    }
}

/// The need for a view as an `Offloadable`.
pub struct Offloaded<'v, V>(pub &'v mut V);

impl<'v, V> Need for Offloaded<'v, V> {
    type Output = Offloadable<'v>;
}

impl<'v, V: View + Typed> Met for Offloaded<'v, V> {
    #[inline(always)]
    fn output(self) -> Offloadable<'v> {
        Offloadable { ty: V::TYPE, view: self.0 }
    }
}

omp_front::reports! {
    ReadCapture[T] where [T: Capture] {
        impl['v, 'a, T] [T] for Offloaded<'v, Borrowed<'a, T>>;
        impl['v, 'a, T] [T] for Offloaded<'v, Copied<'a, T>>;
        impl['v, 'a, P: AsSlice] [P] for Offloaded<'v, ReadArray<'a, P>>;
        impl['v, 'a, T] [T] for Offloaded<'v, SharedArray<'a, T>>;
    }
    WrittenCapture[T] where [T: DeviceCopy] {
        impl['v, 'a, T] [T] for Offloaded<'v, WrittenArray<'a, T>>;
        #[cfg(feature = "ndarray")]
        impl['v, 'a, T, const D: usize] [T] for Offloaded<'v, super::strided::WrittenStrided<'a, T, D>>;
        #[cfg(feature = "ndarray")]
        impl['v, 'a, T, const D: usize, const M: usize] [T]
            for Offloaded<'v, super::strided_parts::WrittenParts<'a, T, D, M>>;
    }
    HeldCapture[T] where [T: Holdable] {
        impl['v, 'a, T, const IS_REFERENCE: bool] [T] for Offloaded<'v, Held<'a, T, IS_REFERENCE>>;
    }
}

/// The traits whose methods check a loop's captures.
pub mod capture_checks {
    pub use super::{HeldCapture as _, ReadCapture as _, WrittenCapture as _};
    pub use crate::view::written::{IsOtherwiseIndexed as _, IsPlainlyIndexed as _};
    pub use omp_front::gate::methods::*;
}

impl<T: HoldsDerived> ReportedElsewhere for Offloaded<'_, Borrowed<'_, T>> {}
impl<T: HoldsDerived> ReportedElsewhere for Offloaded<'_, Copied<'_, T>> {}
impl<P: AsSlice + HoldsDerived> ReportedElsewhere for Offloaded<'_, ReadArray<'_, P>> {}
impl<T: Derived> ReportedElsewhere for Offloaded<'_, SharedArray<'_, T>> {}
impl<T: Derived + Copy> ReportedElsewhere for Offloaded<'_, WrittenArray<'_, T>> {}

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
