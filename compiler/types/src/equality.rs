//! Resolves `==` and `!=` to a marked `PartialEq` impl, or else to comparison field by field.

use crate::overload::{Operands, Overload, PartialEq};
use crate::witness::Slot;
use crate::{Callee, Fact};

/// Implemented for the operands' slot of an `==` or `!=` whose `impl` is marked. The choice is made
/// at the comparison, because a generic type's description can't tell whether its `impl` is marked.
pub trait DeclaredComparison {
    /// The fact that names the marked `eq`.
    fn equality_fact(self) -> Fact;
}

impl<L: Overload<PartialEq, R> + ?Sized, R: ?Sized> DeclaredComparison for Slot<Operands<L, R>> {
    fn equality_fact(self) -> Fact {
        Fact::Callee(L::callee())
    }
}

/// The fallback that method lookup finds when [`DeclaredComparison`] doesn't apply.
pub trait StructuralComparison {
    /// The fact of a built-in comparison, which lowering derives from the operands' types.
    fn equality_fact(&self) -> Fact {
        Fact::Callee(Callee::BuiltIn)
    }
}

impl<T> StructuralComparison for Slot<T> {}
