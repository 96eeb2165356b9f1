//! The methods that a user's type inherits from std's `Ord` or `Iterator`, which are built in
//! although their names aren't on other such types.

use crate::callee::BuiltIn;
use crate::decoy::Nothing;
use crate::dispatch::UserType;
use crate::overload::{self, Overload};
use crate::receiver::Receiver;
use crate::witness::{Slot, never, slot};
use std::marker::PhantomData;

/// A user's type that has the methods of the trait that `Marker` stands for.
pub trait Heir<Marker> {
    /// A type of std's on which they are built in.
    type Model;
}

impl<T: UserType + Ord> Heir<overload::Ord> for T {
    type Model = std::cmp::Ordering;
}

impl<T: UserType + Receiver + Overload<overload::Iterator, ()>> Heir<overload::Iterator> for T {
    type Model = std::iter::Empty<()>;
}

/// Asks whether the callee type `C` is a method that is inherited from a trait.
pub struct Inheritance<Marker, C>(PhantomData<(Marker, C)>);

/// The question for the callee type in a slot.
pub fn inheritance<Marker, C>(_: Marker, _: Slot<C>) -> Inheritance<Marker, C> {
    Inheritance(PhantomData)
}

/// The case of an [`Inheritance`] in which the method is inherited.
pub trait Inherits<Model>: Sized {
    /// A callee type that kernels can call.
    fn inherited_callee(self) -> Slot<BuiltIn<Model>> {
        slot()
    }

    /// The receiver for a decoy that would clash with the trait's own method.
    fn unless_inherited<T: ?Sized>(self, _: &T) -> &Nothing {
        never()
    }
}

impl<Marker, T: Heir<Marker>> Inherits<T::Model> for Inheritance<Marker, BuiltIn<T>> {}

/// The fallback that method lookup finds when [`Inherits`] doesn't apply. It changes nothing.
#[expect(missing_docs)]
pub trait InheritsNothing<C> {
    fn inherited_callee(&self) -> Slot<C> {
        slot()
    }

    fn unless_inherited<'a, T: ?Sized>(&self, receiver: &'a T) -> &'a T {
        receiver
    }
}

impl<Marker, C> InheritsNothing<C> for Inheritance<Marker, C> {}
