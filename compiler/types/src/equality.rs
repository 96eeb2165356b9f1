//! Resolves a comparison to a marked `PartialEq` or `PartialOrd`, or else to one field by field.

use crate::overload::{Operands, Overload};
use crate::witness::Slot;
use crate::{Callee, Fact};
use std::marker::PhantomData;

/// The comparison whose trait `Operator` stands for, on the operands of a slot.
pub struct Comparison<Operator, Operands>(PhantomData<(Operator, Operands)>);

/// The comparison `O` on the operands in a slot.
#[inline(always)]
pub fn comparison<O, T>(_: O, _: Slot<T>) -> Comparison<O, T> {
    Comparison(PhantomData)
}

/// Implemented for a comparison whose `impl` is marked. The choice is made at the comparison,
/// because a generic type's description can't tell whether its `impl` is marked.
pub trait DeclaredComparison {
    /// The fact that names the marked function.
    fn comparison_fact(self) -> Fact;
}

impl<O, L: Overload<O, R> + ?Sized, R: ?Sized> DeclaredComparison
    for Comparison<O, Operands<L, R>>
{
    fn comparison_fact(self) -> Fact {
        Fact::Callee(L::callee())
    }
}

/// The fallback that method lookup finds when [`DeclaredComparison`] doesn't apply.
pub trait StructuralComparison {
    /// The fact of a built-in comparison, which lowering derives from the operands' types.
    fn comparison_fact(&self) -> Fact {
        Fact::Callee(Callee::BuiltIn)
    }
}

impl<O, T> StructuralComparison for Comparison<O, T> {}
