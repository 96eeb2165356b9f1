//! The array that a marked loop reads, without the copy that dereferencing a `Mapped` would make.

use crate::Mapped;
use omp_front::DeviceCopy;

/// Probes a place that a marked loop iterates over.
pub struct Source<'a, T: ?Sized>(pub &'a T);

/// A `Mapped`, behind any number of pointers.
pub trait LeadsToMapped {
    type Element;

    fn on_device(&self) -> &[Self::Element];
}

impl<T: DeviceCopy> LeadsToMapped for Mapped<T> {
    type Element = T;

    #[inline(always)]
    fn on_device(&self) -> &[T] {
        self.device()
    }
}

macro_rules! pointers {
    ($($ty:ty)*) => {$(
        impl<P: LeadsToMapped> LeadsToMapped for $ty {
            type Element = P::Element;

            #[inline(always)]
            fn on_device(&self) -> &[P::Element] {
                P::on_device(self)
            }
        }
    )*};
}

pointers!(&P &mut P Box<P> std::sync::Arc<P>);

impl<'a, P: LeadsToMapped> Source<'a, P> {
    #[inline(always)]
    pub fn __omp_source(self) -> &'a [P::Element] {
        self.0.on_device()
    }
}

/// The fallback of [`Source`], for any type that doesn't lead to a `Mapped`.
pub trait AnySource<'a, T: ?Sized> {
    fn __omp_source(self) -> &'a T;
}

impl<'a, T: ?Sized> AnySource<'a, T> for Source<'a, T> {
    #[inline(always)]
    fn __omp_source(self) -> &'a T {
        self.0
    }
}
