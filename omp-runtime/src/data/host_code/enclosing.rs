//! Refuses to clone, compare or debug-print a struct that owns a stale array, if no copy with
//! current values can be made of its type.

use crate::data::part::HostPart;
use crate::data::{activity, mapped_fields};
use crate::error::Error;

/// Probes a value of type `R`, and the `T` that it points to.
pub struct Enclosing<'a, R: ?Sized, T: ?Sized>(&'a R, Option<&'a T>);

impl<'a, R: ?Sized> Enclosing<'a, R, R> {
    #[inline(always)]
    pub fn new(value: &'a R) -> Self {
        Self(value, Some(value))
    }
}

impl<'a, R: ?Sized, T: ?Sized> Enclosing<'a, R, T> {
    /// Gives the value back, or panics if what it points to has a stale field.
    #[inline(always)]
    #[track_caller]
    pub fn checked(self) -> &'a R {
        // This leaves out numbers, so that comparing them costs nothing.
        if let Some(inner) = self.1.filter(|it| size_of_val(*it) > size_of::<u64>())
            && !activity::is_idle()
            && mapped_fields::has_stale(&HostPart::of(inner).addresses)
        {
            Error::Stale.raise();
        }
        self.0
    }
}

macro_rules! pointers {
    ($([$($generics:tt)*] $ty:ty => $target:ty, |$pointer:ident| $follow:expr;)*) => {$(
        impl<'a, R: ?Sized, $($generics)*> Enclosing<'a, R, $ty> {
            #[inline(always)]
            pub fn pointee(self) -> Enclosing<'a, R, $target> {
                Enclosing(self.0, self.1.and_then(|$pointer| $follow))
            }
        }
    )*};
}

pointers! {
    [T: ?Sized] &T => T, |it| Some(&**it);
    [T: ?Sized] &mut T => T, |it| Some(&**it);
    [T: ?Sized] Box<T> => T, |it| Some(&**it);
    [T] Vec<T> => [T], |it| Some(&it[..]);
    [T] Option<T> => T, |it| it.as_ref();
}

pub trait AnyEnclosing: Sized {
    #[inline(always)]
    fn pointee(self) -> Self {
        self
    }
}

impl<R: ?Sized, T: ?Sized> AnyEnclosing for Enclosing<'_, R, T> {}
