//! The operators of std's `Wrapping` and `Saturating`, which lowering implements.

use crate::overload::{Operator, Overload, Plain};
use crate::receiver::{ComparedKind, Receiver};
use crate::{Callee, Foreign};
use std::num::{Saturating, Wrapping};

/// A right operand that no user's crate owns, so that the operator is std's own.
pub trait StdOperand {}

impl<T: Plain> StdOperand for T {}

macro_rules! wrappers {
    ($($name:ident)*) => {$(
        impl<T> Receiver for $name<T> {
            type Kind = ComparedKind;
        }

        wrappers!($name: $name<T>, &$name<T>);
    )*};
    ($name:ident: $($operand:ty),*) => {$(
        impl<T: Plain> StdOperand for $operand {}

        #[diagnostic::do_not_recommend]
        impl<O: Operator, T: Plain, R: StdOperand> Overload<O, R> for $operand {
            fn callee() -> Callee {
                Callee::Foreign(Foreign::$name)
            }
        }
    )*};
}

wrappers!(Wrapping Saturating);
