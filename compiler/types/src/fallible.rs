//! What `?`, `unwrap`, `expect` and `try_from` need to know of their operands' types.

use crate::overload::{self, Operands, Overload};
use crate::report::{Printable, argument};
use crate::witness::{Slot, conjure, slot};
use crate::{Callee, Fact, Words};
use std::array::TryFromSliceError;
use std::convert::Infallible;
use std::fmt::Debug;
use std::num::TryFromIntError;

macro_rules! conversions {
    ($($(#[$doc:meta])* $name:ident [$($generics:tt)*] $slot:ty => $callee:expr;)*) => {$(
        $(#[$doc])*
        pub trait $name {
            /// The fact of the `From` that `?` calls. The slot has the function's result, and then
            /// the operand.
            fn conversion_fact(&self) -> Fact;
        }

        impl<$($generics)*> $name for $slot {
            fn conversion_fact(&self) -> Fact {
                Fact::Callee($callee)
            }
        }
    )*};
}

// Autoref specialization: a call on `&&&&Slot` picks the first of these that applies.
conversions! {
    /// An `Option` has no error to convert.
    NoError [T, U] &&&Slot<Operands<Option<T>, Option<U>>> => Callee::BuiltIn;
    /// The error stays as it is.
    SameError [T, U, E] &&Slot<Operands<Result<T, E>, Result<U, E>>> => Callee::BuiltIn;
    /// The `From` is marked.
    ConvertedError [T, U, E, F: Overload<overload::From, E>]
        &Slot<Operands<Result<T, F>, Result<U, E>>> => F::callee();
    /// Any other operand.
    OtherError [T] Slot<T> => Callee::Unmarked;
}

/// A `Result`, or a reference to one.
pub trait Fallible {
    /// Its error.
    type Error;
}

impl<T, E> Fallible for Result<T, E> {
    type Error = E;
}

impl<R: Fallible> Fallible for &R {
    type Error = R::Error;
}

impl<R: Fallible> Fallible for &mut R {
    type Error = R::Error;
}

/// Implemented for the slot of a `Result` whose error a kernel can report.
pub trait PrintableError<How>: Sized {
    /// The fact that formats the error as `unwrap` does.
    fn error_fact(self) -> Fact;
}

impl<How, R: Fallible<Error: Printable<How, Owned: Debug>>> PrintableError<How> for Slot<R> {
    fn error_fact(self) -> Fact {
        Fact::Text(Some(|words| format!("{:?}", argument(slot::<R::Error>(), words))))
    }
}

/// The fallback that method lookup finds when [`PrintableError`] doesn't apply.
pub trait UnprintableError {
    /// The fact that there is no text.
    fn error_fact(&self) -> Fact {
        Fact::Text(None)
    }
}

impl<R: ?Sized> UnprintableError for Slot<R> {}

/// Fills a slot with a closure that gives the message of `expect`.
pub fn message<F: Fn() -> &'static str + Copy>(_: Slot<F>, _: F) -> &'static str {
    ""
}

/// The fact of a slot that [`message`] filled.
#[inline(always)]
pub fn message_fact<F: Fn() -> &'static str + Copy>(_: Slot<F>) -> Fact {
    Fact::Text(Some(|_| conjure::<F>()().to_owned()))
}

/// A conversion gives a `Result`, but is marked on the type that it converts to.
#[diagnostic::do_not_recommend]
impl<S: ?Sized, T: Overload<overload::TryFrom, S>, E> Overload<overload::TryFrom, S>
    for Result<T, E>
{
    fn callee() -> Callee {
        T::callee()
    }
}

macro_rules! slices_to_arrays {
    ($($source:ty => $target:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, const N: usize> Overload<overload::TryFrom, $source> for $target {}
    )*};
}

slices_to_arrays! {
    [T] => [T; N];
    [T] => &[T; N];
    &[T] => [T; N];
    &mut [T] => [T; N];
    &[T] => &[T; N];
    &mut [T] => &mut [T; N];
}

macro_rules! printable_errors {
    ($($ty:ty: $value:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Printable<()> for $ty {
            type Owned = Self;

            fn read_if(_: &mut Words<'_>, is_valid: bool) -> Option<Self> {
                is_valid.then(|| $value)
            }
        }
    )*};
}

printable_errors! {
    TryFromIntError: u8::try_from(-1).unwrap_err();
    TryFromSliceError: <[u8; 1]>::try_from(&[][..]).unwrap_err();
    Infallible: unreachable!("it has no value");
}
