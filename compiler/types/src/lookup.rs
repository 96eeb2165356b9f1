//! Replays rustc's method lookup in types, to check that nothing wins before a marked method.
//!
//! The witness calls a decoy with the method's name on each receiver type that lookup tries before
//! the marked method's. The decoy is implemented for every type. So another trait's method for that
//! receiver makes the call ambiguous, and an inherent method wins it and fails [`is_decoy`]. Both
//! are compile errors.

use crate::receiver::{ForeignKind, Receiver};
use crate::witness::{Slot, never};
use std::marker::PhantomData;
use std::ops::Deref;

/// One step of the lookup: the receiver has been dereferenced to `T`, and is tried as `Tried`.
///
/// `Wanted` is the marked method's receiver type, at which the walk ends. `Idle` is a type on which
/// the decoy call always succeeds, for steps with nothing to check.
pub struct LookupStep<T: ?Sized, Tried: ?Sized, Wanted, Idle>(
    PhantomData<(Slot<T>, Slot<Tried>, Wanted, Idle)>,
);

/// The first step, for the slots of a call's receiver and of its companion's arguments.
pub fn first_step<Idle, T: ?Sized, Wanted, Others>(
    _: Slot<T>,
    _: Slot<(Wanted, Others)>,
) -> LookupStep<T, T, Wanted, Idle> {
    never()
}

impl<T: ?Sized, Tried: ?Sized, Wanted, Idle> LookupStep<T, Tried, Wanted, Idle> {
    /// The receiver on which to call the decoy.
    pub fn tried(&self) -> &Tried {
        never()
    }

    /// The step that tries `&T`, which follows the one that tries `T`.
    pub fn by_reference<'a>(&self) -> LookupStep<T, &'a T, Wanted, Idle> {
        never()
    }

    /// The step that tries `&mut T`, which follows the one that tries `&T`.
    pub fn by_mutable_reference<'a>(&self) -> LookupStep<T, &'a mut T, Wanted, Idle> {
        never()
    }
}

/// The state after the walk has ended. A method without a companion also wants `()`, so its walk
/// ends at once.
type Finished<Idle> = LookupStep<(), Idle, (), Idle>;

macro_rules! choices {
    ($method:ident: $($(#[$doc:meta])* $name:ident [$($generics:tt)*] $step:ty => $next:ty;)*) => {$(
        $(#[$doc])*
        pub trait $name<Next> {
            /// By autoref specialization, a call picks the first of these traits that applies.
            fn $method(&self) -> Next {
                never()
            }
        }

        impl<$($generics)*, Idle> $name<$next> for $step {}
    )*};
}

choices! {
    unless_wanted:
    /// The walk has already ended.
    AfterTheEnd [T: ?Sized, X: ?Sized] &&&LookupStep<T, X, (), Idle> => Finished<Idle>;
    /// This step tries the marked method's own receiver, so the walk ends.
    AtTheEnd [T: ?Sized, W] &&LookupStep<T, W, W, Idle> => Finished<Idle>;
    /// This step comes before the marked method's receiver, so the decoy must be tried.
    BeforeTheEnd [T: ?Sized, X, W] &LookupStep<T, X, W, Idle> => LookupStep<T, X, W, Idle>;
    /// The type is unsized, and no method takes it by value, so the step is skipped.
    WithoutSize [T: ?Sized, X: ?Sized, W] LookupStep<T, X, W, Idle> => LookupStep<T, Idle, W, Idle>;
}

choices! {
    dereferenced:
    /// The type implements `Deref`, so lookup continues with its target.
    ThroughPointer [T: Deref + ?Sized, X: ?Sized, W] &LookupStep<T, X, W, Idle>
        => LookupStep<T::Target, T::Target, W, Idle>;
    /// The walk ends. Lookup could only go on from an array to a slice, where no other receiver
    /// comes before the slice's own.
    NoFurther [T: ?Sized, X: ?Sized, W] LookupStep<T, X, W, Idle> => Finished<Idle>;
}

/// The result type of a decoy.
pub struct Decoy;

/// Implemented only for [`Decoy`], so this bound fails if another method won the call.
#[diagnostic::on_unimplemented(
    message = "this calls an unmarked method of the type's own, which hides the marked one",
    label = "not marked `#[declare_target]`",
    note = "put `#[declare_target]` on it, or name the trait in the call, as `Trait::name(x)`"
)]
pub trait IsDecoy {}

#[diagnostic::do_not_recommend]
impl IsDecoy for Decoy {}

/// Compiles only for the result of a decoy.
pub fn is_decoy(_: impl IsDecoy) {}

/// Without the feature, no call is of one of `ndarray`'s methods.
#[cfg(not(feature = "ndarray"))]
#[doc(hidden)]
#[macro_export]
macro_rules! refuse_rivals_of_ndarray {
    ($($call:tt)*) => {};
}

/// Implemented for the slot of a swizzle's arguments. A witness imports glam's swizzles, which take
/// `self`, so it would pass over a trait's method that borrows the vector.
pub trait SwizzledVector<V> {
    /// The receivers on which to call the decoy.
    fn borrowed_vectors<'a, Idle>(&self) -> (&'a V, &'a mut V) {
        never()
    }
}

impl<V: Receiver<Kind = ForeignKind>> SwizzledVector<V> for &Slot<(V, ())> {}

/// The fallback that method lookup finds when [`SwizzledVector`] doesn't apply.
pub trait NoSwizzledVector {
    /// Receivers on which the decoy's call always succeeds.
    fn borrowed_vectors<Idle>(&self) -> (Idle, Idle) {
        never()
    }
}

impl<Arguments> NoSwizzledVector for Slot<Arguments> {}
