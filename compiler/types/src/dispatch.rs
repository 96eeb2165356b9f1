//! Detects when an unmarked inherent method hides the marked trait method that a companion
//! describes.
//!
//! Such a method is called a rival. It wins wherever the receiver's type is concrete, but not where
//! the type is a generic parameter.

use crate::callee::BuiltIn;
use crate::receiver::{IteratorKind, Receiver};
use crate::witness::Slot;
use crate::{Callee, Fact};

use std::sync::Arc;

/// Whether a type has an unmarked inherent method with the same name as a trait's method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rival {
    /// It has none.
    Absent,
    /// It has one.
    Present,
    /// That couldn't be found out.
    Unknown,
}

impl Rival {
    /// `Present` or `Absent`, from a conclusive search.
    pub const fn found(is_found: bool) -> Self {
        if is_found { Self::Present } else { Self::Absent }
    }

    /// Searches the space-separated `methods` for `name`. A miss is conclusive only if `are_all`
    /// says that the list is complete.
    pub fn among(methods: &str, name: &str, are_all: bool) -> Self {
        match methods.split(' ').any(|method| method == name) {
            false if !are_all => Self::Unknown,
            is_found => Self::found(is_found),
        }
    }
}

/// What rustc has found about the inherent methods that share a marked trait method's name.
#[derive(Clone, Copy, Debug)]
pub struct Rivals {
    /// The method's name.
    pub name: &'static str,
    /// The [`StdOwner::BIT`]s of the std types that have such a method.
    pub of_std: u32,
    /// Whether the `impl`'s own type has such a method, as far as it is visible from the `impl`.
    pub of_implementer: Rival,
    /// The trait's name if its `impl` is for a bare type parameter, and otherwise empty.
    pub blanket: &'static str,
}

/// The fallback for the macro that lists a marked trait's provided methods. It lists none.
#[doc(hidden)]
#[macro_export]
macro_rules! no_provided_methods {
    ($method:expr, $each:ident, $other:expr) => {
        $other
    };
}
pub use no_provided_methods;

/// A std type that has inherent methods, or a reference to one.
pub trait StdOwner {
    /// Its bit in [`Rivals::of_std`]. All instances of a generic type share one.
    const BIT: u32;
}

macro_rules! std_owners {
    ($bit:expr;) => {};
    ($bit:expr; [$($generics:tt)*] $ty:ty, $($rest:tt)*) => {
        impl<$($generics)*> StdOwner for $ty {
            const BIT: u32 = $bit;
        }
        std_owners!($bit << 1; $($rest)*);
    };
}

std_owners! {
    1;
    [] bool, [] f32, [] f64, [] u8, [] u16, [] u32, [] u64, [] usize,
    [] i8, [] i16, [] i32, [] i64, [] isize,
    [T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] Option<T>,
    [] std::cmp::Ordering, [T] std::ops::RangeInclusive<T>, [T] std::slice::Iter<'_, T>,
    [T] std::slice::ChunksExact<'_, T>, [T] std::slice::IterMut<'_, T>,
    [T] std::slice::ChunksExactMut<'_, T>, [T] std::ops::Range<T>, [T] std::ops::RangeFrom<T>,
    [T, const N: usize] std::array::IntoIter<T, N>, [] u128, [] i128, [T, E] Result<T, E>,
    [] char,
}

impl<T: StdOwner + ?Sized> StdOwner for &T {
    const BIT: u32 = T::BIT;
}

impl<T: StdOwner + ?Sized> StdOwner for &mut T {
    const BIT: u32 = T::BIT;
}

/// A type outside std that has inherent methods, or a pointer to one.
pub trait Owner {
    /// Whether the type's source declares an unmarked method called `name`.
    fn rival(name: &str) -> Rival;
}

/// A type with one of our derives, or a pointer to one.
pub trait UserType {}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T: UserType> UserType for $pointer {}

        impl<T: Owner + ?Sized> Owner for $pointer {
            fn rival(name: &str) -> Rival {
                T::rival(name)
            }
        }
    )*};
}

pointers!(&T, &mut T, Box<T>, Arc<T>);

/// Wraps the slot of a method call's arguments, whose first is the receiver.
///
/// By autoref specialization, `dispatch_fact` on `&&&Receiving` picks the first that applies of
/// [`OwnerReceiver`], [`StdOwnerReceiver`] and [`GenericReceiver`].
pub struct Receiving<T>(pub Slot<T>);

fn refused_unless_absent(callee: Fact, rival: impl FnOnce(Rivals) -> Rival) -> Fact {
    let Fact::Callee(Callee::Contested(describe, rivals)) = callee else { return callee };
    Fact::Callee(match rival(rivals) {
        Rival::Absent => Callee::Declared(describe),
        other => Callee::Hidden(other),
    })
}

/// The case of [`Receiving`] for a receiver that is an [`Owner`].
pub trait OwnerReceiver {
    /// The companion's fact `callee`, changed to `Hidden` if a rival may win the call.
    fn dispatch_fact(&self, callee: Fact) -> Fact;
}

impl<T: Owner, Others> OwnerReceiver for &&Receiving<(T, Others)> {
    fn dispatch_fact(&self, callee: Fact) -> Fact {
        refused_unless_absent(callee, |rivals| {
            match (T::rival(rivals.name), rivals.of_implementer) {
                (_, Rival::Present) => Rival::Present,
                (Rival::Unknown, answer) | (answer, _) => answer,
            }
        })
    }
}

/// The case of [`Receiving`] for a receiver that is a [`StdOwner`].
pub trait StdOwnerReceiver {
    /// The companion's fact `callee`, changed to `Hidden` if a rival wins the call.
    fn dispatch_fact(&self, callee: Fact) -> Fact;
}

impl<T: StdOwner, Others> StdOwnerReceiver for &Receiving<(T, Others)> {
    fn dispatch_fact(&self, callee: Fact) -> Fact {
        refused_unless_absent(callee, |rivals| Rival::found(rivals.of_std & T::BIT != 0))
    }
}

/// The fallback of [`Receiving`], for a receiver such as a type parameter.
pub trait GenericReceiver {
    /// The companion's fact `callee`, unchanged.
    fn dispatch_fact(&self, callee: Fact) -> Fact {
        callee
    }
}

impl<T> GenericReceiver for Receiving<T> {}

/// Implemented for the slot of a receiver whose own method may hide a derived trait's.
pub trait MayHideDerived {
    /// The fact `callee`, changed to `Hidden` if it is built in and a rival may win the call.
    fn derived_fact(&self, name: &str, callee: Fact) -> Fact;
}

impl<T: Owner> MayHideDerived for Slot<T> {
    fn derived_fact(&self, name: &str, callee: Fact) -> Fact {
        match (&callee, T::rival(name)) {
            (Fact::Callee(Callee::BuiltIn), rival @ (Rival::Present | Rival::Unknown)) => {
                Fact::Callee(Callee::Hidden(rival))
            }
            _ => callee,
        }
    }
}

/// The fallback that method lookup finds when [`MayHideDerived`] doesn't apply.
pub trait HidesNothing {
    /// The fact `callee`, unchanged.
    fn derived_fact(&self, _name: &str, callee: Fact) -> Fact {
        callee
    }
}

impl<T: ?Sized> HidesNothing for &Slot<T> {}

/// `callee`, or a refusal if it comes from a blanket `impl` whose trait is missing from one of the
/// `bounds`, which are lists of names. A method of another trait in that list would win the call.
pub fn unless_bound_hides(callee: Fact, bounds: &[&str]) -> Fact {
    match callee {
        Fact::Callee(Callee::Contested(_, Rivals { blanket, .. }))
            if !blanket.is_empty()
                && bounds.iter().any(|list| list.split(' ').all(|it| it != blanket)) =>
        {
            Fact::Callee(Callee::Hidden(Rival::Unknown))
        }
        _ => callee,
    }
}

/// `callee`, or a refusal if it is a built-in that is not [`provided`](crate::provided).
pub fn unless_bound_replaces(callee: Fact, is_provided: bool) -> Fact {
    match callee {
        Fact::Callee(Callee::BuiltIn) if !is_provided => Fact::Callee(Callee::Unmarked),
        _ => callee,
    }
}

macro_rules! lengths {
    ($($(#[$doc:meta])* $name:ident [$($generics:tt)*] $slot:ty, |$callee:pat_param| $fact:expr;)*) => {$(
        $(#[$doc])*
        pub trait $name {
            /// The fact of a call of `len`, whose companion has this callee type.
            fn length_fact(&self, $callee: Fact) -> Fact {
                $fact
            }
        }

        impl<$($generics)*> $name for $slot {}
    )*};
}

// Autoref specialization: a call on `&&&Slot` picks the first of these that applies.
lengths! {
    /// An iterator that has std's `len`.
    ExactLength [I: ExactSizeIterator] &&Slot<BuiltIn<I>>, |callee| callee;
    /// An iterator that has none, so that the call is of a user's trait.
    InexactLength [I: Receiver<Kind = IteratorKind>] &Slot<BuiltIn<I>>, |_callee| Fact::Callee(Callee::Unmarked);
    /// Any other receiver.
    OtherLength [C] Slot<C>, |callee| callee;
}
