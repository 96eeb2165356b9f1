//! Captures of which a loop takes only the length, so that their elements may be of any type.

use super::probe::AsSlice;
use omp_front::Capture;
use std::ops::Deref;

/// Chooses what stands for such a capture, by autoderef specialization.
pub struct Measured<'a, T>(Elements<'a, T>);

/// The case of [`Measured`] for an array whose elements kernels can't see.
pub struct Elements<'a, T>(Unchanged<'a, T>);

/// The fallback of [`Measured`]. The launch reports that kernels can't capture the type.
pub struct Unchanged<'a, T>(&'a T);

/// As many empty elements as an array has.
pub struct Units(&'static [()]);

impl<'a, T> Measured<'a, T> {
    #[inline(always)]
    pub fn new(capture: &'a T) -> Self {
        Self(Elements(Unchanged(capture)))
    }
}

impl<'a, T: Capture> Measured<'a, T> {
    #[inline(always)]
    pub fn seen(&self) -> &'a T {
        self.0.0.0
    }
}

impl<T: AsSlice> Elements<'_, T> {
    #[inline(always)]
    pub fn seen(&self) -> Units {
        // A vector of empty elements allocates nothing, so nothing leaks.
        Units(vec![(); self.0.0.elements().len()].leak())
    }
}

impl<'a, T> Unchanged<'a, T> {
    #[inline(always)]
    pub fn seen(&self) -> &'a T {
        self.0
    }
}

macro_rules! derefs {
    ($([$($generics:tt)*] $ty:ty => $target:ty;)*) => {$(
        impl<$($generics)*> Deref for $ty {
            type Target = $target;

            #[inline(always)]
            fn deref(&self) -> &$target {
                &self.0
            }
        }
    )*};
}

derefs! {
    ['a, T] Measured<'a, T> => Elements<'a, T>;
    ['a, T] Elements<'a, T> => Unchanged<'a, T>;
    [] Units => &'static [()];
}
