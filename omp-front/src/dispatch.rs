//! Whether Rust's method lookup can end elsewhere than that of the method's companion.
//!
//! A type's own method hides a trait's wherever the type is named, and not where it is a parameter.

use crate::receiver::Standard;
use crate::witness::Slot;
use crate::{Callee, Fact};
use std::sync::Arc;

/// Whether the type that a trait is implemented for has an unmarked method with the name of one of
/// the trait's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rival {
    /// It has none.
    Absent,
    /// It has one.
    Present,
    /// The `impl` is for types that it doesn't name.
    Unknown,
}

impl Rival {
    /// The result of a search.
    pub const fn found(is_found: bool) -> Self {
        if is_found { Self::Present } else { Self::Absent }
    }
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

/// A type with one of our derives, or a pointer to one.
pub trait UserType {}

impl<T: UserType> UserType for &T {}
impl<T: UserType> UserType for &mut T {}
impl<T: UserType> UserType for Box<T> {}
impl<T: UserType> UserType for Arc<T> {}

/// The receiver of a method call. Of the three traits below, a call on `&&&Receiving` picks the first
/// that applies.
pub struct Receiving<T: ?Sized>(pub Slot<T>);

fn refused_if(callee: Fact, is_hidden: fn(Rival) -> bool) -> Fact {
    match callee {
        Fact::Callee(Callee::Contested(_, rival)) if is_hidden(rival) => {
            Fact::Callee(Callee::Hidden(rival))
        }
        other => other,
    }
}

/// See [`Receiving`].
pub trait UserReceiver {
    /// The fact of the call, given that of its companion.
    fn dispatch_fact(&self, callee: Fact) -> Fact {
        refused_if(callee, |rival| rival != Rival::Absent)
    }
}

impl<T: UserType> UserReceiver for &&Receiving<T> {}

/// See [`Receiving`].
pub trait StandardTypeReceiver {
    /// The fact of the call, given that of its companion.
    fn dispatch_fact(&self, callee: Fact) -> Fact {
        refused_if(callee, |rival| rival == Rival::Present)
    }
}

impl<T: Standard + ?Sized> StandardTypeReceiver for &Receiving<T> {}

/// See [`Receiving`].
pub trait GenericReceiver {
    /// The fact of the call, given that of its companion.
    fn dispatch_fact(&self, callee: Fact) -> Fact {
        callee
    }
}

impl<T: ?Sized> GenericReceiver for Receiving<T> {}
