//! Receivers for the decoys of a marked method whose name is also built in.
//!
//! A decoy is a generated trait method with the called name. If an unknown trait's method would win
//! the call, the decoy makes it ambiguous, which is a compile error. There is one decoy for each
//! receiver mode: by value, `&` and `&mut`. The decoy for the marked method's own mode would clash
//! with that method, so it is called on a [`Nothing`] instead.

use crate::dispatch::UserType;
use crate::receiver::{Kind, Receiver};
use crate::witness::{Slot, never};
use std::marker::PhantomData;

/// A receiver that has no methods, so that a decoy call on it is never ambiguous.
pub struct Nothing;

impl Receiver for Nothing {
    type Kind = Kind<0>;
}

/// A type whose `min`, `max` and `clamp` kernels don't take from `Ord`.
pub trait OwnExtremes {}

impl OwnExtremes for f32 {}
impl OwnExtremes for f64 {}
impl<T: OwnMethods> OwnExtremes for T {}

/// A type on which the names of std's methods aren't built in.
pub trait OwnMethods {}

impl OwnMethods for Nothing {}
impl<T: UserType + Receiver> OwnMethods for T {}

/// A type that only std's blanket `into` can return for every receiver. Its name is the error
/// message that the user sees otherwise.
pub struct KernelsRunTheIntoOfStdSoRenameYours<T>(PhantomData<T>);

impl<T> From<T> for KernelsRunTheIntoOfStdSoRenameYours<T> {
    fn from(_: T) -> Self {
        never()
    }
}

/// Implemented for the slot of a user's type, which may have an inherent `into`.
pub trait MayHideInto<T>: Sized {
    /// The receiver on which the witness tests `into`.
    fn receiver_of_into<'a>(self) -> &'a T {
        never()
    }
}

impl<T: UserType> MayHideInto<T> for Slot<T> {}

/// The fallback that method lookup finds when [`MayHideInto`] doesn't apply.
pub trait HasIntoOfStd {
    /// A [`Nothing`], on which the test of `into` always passes.
    fn receiver_of_into<'a>(&self) -> &'a Nothing {
        never()
    }
}

impl<T> HasIntoOfStd for Slot<T> {}

/// Compiles only if the `into` call that produced the argument resolved to std's.
pub fn is_into_of_std<T>(_converted: KernelsRunTheIntoOfStdSoRenameYours<T>) {}

/// A companion's receiver type for an inherent method that may lie behind `Deref`.
pub struct Inherent;

macro_rules! receiver_modes {
    ($($(#[$doc:meta])* $name:ident for [$($generics:tt)*] $slot:ty: $types:ty;)*) => {$(
        $(#[$doc])*
        pub trait $name {
            /// Called on the slot of a companion's arguments. Returns the receivers for the
            /// by-value, `&` and `&mut` decoys: a `T`, or a [`Nothing`] for the companion's own
            /// mode.
            fn decoy_receivers<'a, T: ?Sized>(&self, _receiver: Slot<T>) -> $types {
                never()
            }
        }

        impl<$($generics)*, Others> $name for $slot {}
    )*};
}

// Autoref specialization: a call on `&&&&Slot` picks the first of these that applies. No two share
// a level, or they would be ambiguous where an error has left the slot empty.
receiver_modes! {
    /// The method is no trait's, so no decoy clashes with it.
    ByNoTrait for ['r] &&&Slot<(Inherent, Others)>: (&'a T, &'a T, &'a T);
    /// The companion takes `&self`.
    ByReference for [R: ?Sized] &&Slot<(&R, Others)>: (&'a T, &'a Nothing, &'a T);
    /// The companion takes `&mut self`.
    ByMutableReference for [R: ?Sized] &Slot<(&mut R, Others)>: (&'a T, &'a T, &'a Nothing);
    /// The companion takes `self`. This is the fallback when neither of the others applies.
    ByValue for [R] Slot<(R, Others)>: (&'a Nothing, &'a T, &'a T);
}
