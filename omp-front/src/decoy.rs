//! What the decoys of a marked method are tried on.
//!
//! A method is received by value, by `&` or by `&mut`. The decoy for the way that the companion has
//! would be ambiguous with the marked method itself, so it gets a [`Nothing`] as its receiver.

use crate::dispatch::UserType;
use crate::receiver::{Kind, Receiver};
use crate::witness::{Slot, never};

/// A receiver on which a decoy has no rival.
pub struct Nothing;

impl Receiver for Nothing {
    type Kind = Kind<0>;
}

/// A type whose `min`, `max` and `clamp` kernels don't take from `Ord`.
pub trait OwnExtremes {}

impl OwnExtremes for f32 {}
impl OwnExtremes for f64 {}
impl OwnExtremes for Nothing {}
impl<T: UserType + Receiver> OwnExtremes for T {}

macro_rules! ways {
    ($($(#[$doc:meta])* $name:ident($($by:tt)*) for [$($generics:tt)*] $receiver:ty: $types:ty;)*) => {$(
        $(#[$doc])*
        pub trait $name: Sized {
            /// For the slot of a call's arguments, what the decoys of the three ways get in place of `T`.
            fn decoy_receivers<'a, T: ?Sized>($($by)*, _receiver: Slot<T>) -> $types {
                never()
            }
        }

        impl<$($generics)*, Others> $name for Slot<($receiver, Others)> {}
    )*};
}

ways! {
    /// The companion takes `&self`.
    ByReference(self) for [R: ?Sized] &R: (&'a T, &'a Nothing, &'a T);
    /// The companion takes `&mut self`.
    ByMutableReference(self) for [R: ?Sized] &mut R: (&'a T, &'a T, &'a Nothing);
    /// What method lookup finds when neither of the others applies.
    ByValue(&self) for [R] R: (&'a Nothing, &'a T, &'a T);
}
