//! What the decoys of a marked method with a built-in name are tried on.
//!
//! A method is received by value, by `&` or by `&mut`. The decoy for the way that the companion has
//! would be ambiguous with the marked method itself, so it gets a [`Nothing`] as its receiver.

use crate::dispatch::UserType;
use crate::receiver::{Kind, Receiver};
use crate::witness::{Slot, never};
use std::marker::PhantomData;

/// A receiver on which a decoy has no rival.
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

/// What only std's `into` can give, whatever it is called on.
pub struct KernelsRunTheIntoOfStdSoRenameYours<T>(PhantomData<T>);

impl<T> From<T> for KernelsRunTheIntoOfStdSoRenameYours<T> {
    fn from(_: T) -> Self {
        never()
    }
}

/// Says that the type in a slot may have an `into` of its own.
pub trait MayHideInto<T>: Sized {
    /// What to try `into` on.
    fn receiver_of_into<'a>(self) -> &'a T {
        never()
    }
}

impl<T: UserType> MayHideInto<T> for Slot<T> {}

/// What method lookup finds when [`MayHideInto`] doesn't apply.
pub trait HasIntoOfStd {
    /// What to try `into` on.
    fn receiver_of_into<'a>(&self) -> &'a Nothing {
        never()
    }
}

impl<T> HasIntoOfStd for Slot<T> {}

/// Compiles only if `converted` can be anything that its source converts to.
pub fn is_into_of_std<T>(_converted: KernelsRunTheIntoOfStdSoRenameYours<T>) {}

macro_rules! ways {
    ($($(#[$doc:meta])* $name:ident for [$($generics:tt)*] $slot:ty: $types:ty;)*) => {$(
        $(#[$doc])*
        pub trait $name {
            /// For the slot of a call's arguments, what the decoys of the three ways get in place of `T`.
            fn decoy_receivers<'a, T: ?Sized>(&self, _receiver: Slot<T>) -> $types {
                never()
            }
        }

        impl<$($generics)*, Others> $name for $slot {}
    )*};
}

// A call on `&&&Slot` picks the first that applies.
ways! {
    /// The companion takes `&self`.
    ByReference for [R: ?Sized] &&Slot<(&R, Others)>: (&'a T, &'a Nothing, &'a T);
    /// The companion takes `&mut self`.
    ByMutableReference for [R: ?Sized] &Slot<(&mut R, Others)>: (&'a T, &'a T, &'a Nothing);
    /// What method lookup finds when neither of the others applies.
    ByValue for [R] Slot<(R, Others)>: (&'a Nothing, &'a T, &'a T);
}
