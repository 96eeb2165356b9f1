//! Walks the receiver types that method lookup tries before it comes to a marked method's.
//!
//! The witness calls a decoy of the method's name on each. The decoy is there for every type, so a
//! trait with a method for that receiver makes the call ambiguous, and a type's own method wins it.

use crate::witness::{Slot, never};
use std::marker::PhantomData;
use std::ops::Deref;

/// Lookup has dereferenced the receiver to a `T`, and tries it as a `Tried`. The marked method takes a
/// `Wanted`, and the decoy has no rival on an `Idle`.
pub struct Step<T: ?Sized, Tried: ?Sized, Wanted, Idle>(
    PhantomData<(Slot<T>, Slot<Tried>, Wanted, Idle)>,
);

/// The first step, for the slots of a call's receiver and of its companion's arguments.
pub fn first_step<Idle, T: ?Sized, Wanted, Others>(
    _: Slot<T>,
    _: Slot<(Wanted, Others)>,
) -> Step<T, T, Wanted, Idle> {
    never()
}

impl<T: ?Sized, Tried: ?Sized, Wanted, Idle> Step<T, Tried, Wanted, Idle> {
    /// What to call the decoy on.
    pub fn tried(&self) -> &Tried {
        never()
    }

    /// The step after that by value.
    pub fn by_reference<'a>(&self) -> Step<T, &'a T, Wanted, Idle> {
        never()
    }

    /// The step after that by reference.
    pub fn by_mutable_reference<'a>(&self) -> Step<T, &'a mut T, Wanted, Idle> {
        never()
    }
}

/// Where the walk is over. A companion's stand-in wants `()` too.
type Finished<Idle> = Step<(), Idle, (), Idle>;

macro_rules! choices {
    ($method:ident: $($(#[$doc:meta])* $name:ident [$($generics:tt)*] $step:ty => $next:ty;)*) => {$(
        $(#[$doc])*
        pub trait $name<Next> {
            /// A call on `&&&&Step` picks the first trait that applies.
            fn $method(&self) -> Next {
                never()
            }
        }

        impl<$($generics)*, Idle> $name<$next> for $step {}
    )*};
}

choices! {
    unless_wanted:
    /// The walk was over already.
    AfterTheEnd [T: ?Sized, X: ?Sized] &&&Step<T, X, (), Idle> => Finished<Idle>;
    /// This is the marked method's receiver.
    AtTheEnd [T: ?Sized, W] &&Step<T, W, W, Idle> => Finished<Idle>;
    /// It comes before that.
    BeforeTheEnd [T: ?Sized, X, W] &Step<T, X, W, Idle> => Step<T, X, W, Idle>;
    /// No method takes a slice by value.
    WithoutSize [T: ?Sized, X: ?Sized, W] Step<T, X, W, Idle> => Step<T, Idle, W, Idle>;
}

choices! {
    dereferenced:
    /// The next type is the target.
    ThroughPointer [T: Deref + ?Sized, X: ?Sized, W] &Step<T, X, W, Idle>
        => Step<T::Target, T::Target, W, Idle>;
    /// Only a slice can follow, for an array, and no other receiver comes before a slice's.
    NoFurther [T: ?Sized, X: ?Sized, W] Step<T, X, W, Idle> => Finished<Idle>;
}

/// What a decoy gives.
pub struct Decoy;

/// Says that the decoy has won its call.
#[diagnostic::on_unimplemented(
    message = "this calls an unmarked method of the type's own, which hides the marked one",
    note = "put `#[declare_target]` on it, or name the trait in the call, as `Trait::name(x)`"
)]
pub trait IsDecoy {}

#[diagnostic::do_not_recommend]
impl IsDecoy for Decoy {}

/// Compiles only for the result of a decoy.
pub fn is_decoy(_: impl IsDecoy) {}
