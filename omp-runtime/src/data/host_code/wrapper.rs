//! Host code's calls of slice methods on a type of the user's that dereferences to an array.
//!
//! The type may have a method of that name itself, so the receiver can't be replaced by its
//! elements.

use super::Lender;
use super::elements::SliceLike;
use crate::data::part::HostPart;
use crate::data::{activity, coherence};
use crate::error::Error;
use std::ops::{Deref, DerefMut};

/// Probes a borrow of a receiver that is not itself an array.
pub struct Wrapper<T>(pub T);

impl<'a, W: Deref<Target: SliceLike> + ?Sized> Wrapper<&'a W> {
    /// Gives the receiver back, or panics if its elements are stale.
    #[inline(always)]
    #[track_caller]
    pub fn checked(self) -> &'a W {
        if !activity::is_idle() && coherence::is_stale(&HostPart::of(W::deref(self.0).elements())) {
            Error::Stale.raise();
        }
        self.0
    }
}

impl<W: DerefMut<Target: SliceLike> + ?Sized> Wrapper<&mut W> {
    /// Brings the elements up to date, and lends them.
    #[inline(always)]
    #[track_caller]
    pub fn lend(self, lender: &Lender) {
        if !activity::is_idle()
            && let Some(elements) = W::deref_mut(self.0).elements_mut()
        {
            lender.lent(elements);
        }
    }
}

pub trait AnyWrapper<T>: Sized {
    fn checked(self) -> T;

    #[inline(always)]
    fn lend(self, _: &Lender) {}
}

impl<T> AnyWrapper<T> for Wrapper<T> {
    #[inline(always)]
    fn checked(self) -> T {
        self.0
    }
}

/// Probes a borrow of what may be an array of `ndarray`, whose elements lie outside its own bytes.
pub struct Strided<T>(pub T);

pub trait AnyStrided<T>: Sized {
    fn current(self) -> T;

    #[inline(always)]
    fn changed(self) {}

    #[inline(always)]
    fn require_current(self) {}
}

impl<T> AnyStrided<T> for Strided<T> {
    #[inline(always)]
    fn current(self) -> T {
        self.0
    }
}
