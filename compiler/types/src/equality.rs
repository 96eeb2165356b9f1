//! What `==` does on a type of the user's.

use crate::overload::{Operands, Overload, PartialEq};
use crate::witness::Slot;
use crate::{Callee, Fact};

/// The fact of a slot that the operands filled for `==` or `!=`. A generic type's
/// description can't tell whether its `impl` is marked, but the comparison's own place can.
pub trait DeclaredComparison {
    /// The marked `eq`.
    fn equality_fact(self) -> Fact;
}

impl<L: Overload<PartialEq, R> + ?Sized, R: ?Sized> DeclaredComparison for Slot<Operands<L, R>> {
    fn equality_fact(self) -> Fact {
        Fact::Callee(L::callee())
    }
}

/// What method lookup finds when [`DeclaredComparison`] doesn't apply.
pub trait StructuralComparison {
    /// Leaves the comparison to the operands' descriptions.
    fn equality_fact(&self) -> Fact {
        Fact::Callee(Callee::BuiltIn)
    }
}

impl<T> StructuralComparison for Slot<T> {}
