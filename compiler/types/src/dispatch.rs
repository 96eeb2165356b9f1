//! Whether a type's own, unmarked method hides the marked trait's that a call's companion describes.
//!
//! It does so wherever the type is named, and not where it is a parameter.

use crate::witness::Slot;
use crate::{Callee, Fact};
use std::sync::Arc;

/// Whether a type has an unmarked method with the name of a trait's.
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
    /// The result of a search.
    pub const fn found(is_found: bool) -> Self {
        if is_found { Self::Present } else { Self::Absent }
    }

    /// The result of looking for `name` among `methods`, which are separated by spaces.
    pub fn among(methods: &str, name: &str, are_all: bool) -> Self {
        match methods.split(' ').any(|method| method == name) {
            false if !are_all => Self::Unknown,
            is_found => Self::found(is_found),
        }
    }
}

/// What rustc has said of the methods that have the name of a marked trait's.
#[derive(Clone, Copy, Debug)]
pub struct Rivals {
    /// That name.
    pub name: &'static str,
    /// The [`StdOwner::BIT`]s of the types that have one.
    pub of_std: u32,
    /// That of the type that the `impl` names, as far as it is visible there.
    pub of_implementer: Rival,
}

/// Stands in for the macro that lists a marked trait's provided methods.
#[doc(hidden)]
#[macro_export]
macro_rules! no_provided_methods {
    ($method:expr, $each:ident, $other:expr) => {
        $other
    };
}
pub use no_provided_methods;

/// A type of std's with methods of its own, or a reference to one.
pub trait StdOwner {
    /// Its bit, which all instances of a generic type share.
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
    [T] std::slice::ChunksExact<'_, T>,
}

impl<T: StdOwner + ?Sized> StdOwner for &T {
    const BIT: u32 = T::BIT;
}

impl<T: StdOwner + ?Sized> StdOwner for &mut T {
    const BIT: u32 = T::BIT;
}

/// Any other type with methods of its own, or a pointer to one.
pub trait Owner {
    /// Whether its source gives it an unmarked method `name`.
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

/// The arguments of a method call, of which the receiver is the first. Of the three traits below, a call
/// on `&&&Receiving` picks the first that applies.
pub struct Receiving<T>(pub Slot<T>);

fn refused_unless_absent(callee: Fact, rival: impl FnOnce(Rivals) -> Rival) -> Fact {
    let Fact::Callee(Callee::Contested(describe, rivals)) = callee else { return callee };
    Fact::Callee(match rival(rivals) {
        Rival::Absent => Callee::Declared(describe),
        other => Callee::Hidden(other),
    })
}

/// See [`Receiving`].
pub trait OwnerReceiver {
    /// The fact of the call, given that of its companion.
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

/// See [`Receiving`].
pub trait StdOwnerReceiver {
    /// The fact of the call, given that of its companion.
    fn dispatch_fact(&self, callee: Fact) -> Fact;
}

impl<T: StdOwner, Others> StdOwnerReceiver for &Receiving<(T, Others)> {
    fn dispatch_fact(&self, callee: Fact) -> Fact {
        refused_unless_absent(callee, |rivals| Rival::found(rivals.of_std & T::BIT != 0))
    }
}

/// See [`Receiving`].
pub trait GenericReceiver {
    /// The fact of the call, given that of its companion.
    fn dispatch_fact(&self, callee: Fact) -> Fact {
        callee
    }
}

impl<T> GenericReceiver for Receiving<T> {}
