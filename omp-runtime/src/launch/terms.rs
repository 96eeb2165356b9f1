//! The operands with which a loop's body updates its accumulators.

use super::own_sum::TermType;
use omp_host::Operator;
use std::marker::PhantomData;

/// A number, or a reference to one, so that the update is sure to use std's operator. `Passing`
/// keeps the two implementations from overlapping.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` can't be an operand of this reduction",
    label = "not a number that the operator applies to",
    note = "threads' parts are joined by std's operator, so convert this to a number first, or \
            implement `omp::Reduce` and write `reduction(combine: ..)`"
)]
pub trait ReductionTerm<O, Passing> {
    type Number;

    fn number(self) -> Self::Number;
}

pub struct ByValue;
pub struct ByReference;

#[diagnostic::do_not_recommend]
impl<O: Operator<T>, T> ReductionTerm<O, ByValue> for T {
    type Number = T;

    #[inline(always)]
    fn number(self) -> T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<O: Operator<T>, T: Copy> ReductionTerm<O, ByReference> for &T {
    type Number = T;

    #[inline(always)]
    fn number(self) -> T {
        *self
    }
}

/// The number that an operand is or points to.
pub struct Term<T, Passing>(pub T, PhantomData<Passing>);

impl<T, Passing> Term<T, Passing> {
    #[inline(always)]
    pub fn map(self, change: impl FnOnce(T) -> T) -> Self {
        Self(change(self.0), PhantomData)
    }
}

/// How the user's operator takes its operand. A type may have another operator for a reference.
pub trait Pass<'a, T> {
    type Operand;

    fn pass(number: &'a T) -> Self::Operand;
}

impl<'a, T: Copy> Pass<'a, T> for ByValue {
    type Operand = T;

    #[inline(always)]
    fn pass(number: &'a T) -> T {
        *number
    }
}

impl<'a, T: 'a> Pass<'a, T> for ByReference {
    type Operand = &'a T;

    #[inline(always)]
    fn pass(number: &'a T) -> &'a T {
        number
    }
}

#[inline(always)]
pub fn term<O, E: ReductionTerm<O, Passing>, Passing>(
    _: TermType<(E::Number, Passing)>,
    operand: E,
) -> Term<E::Number, Passing> {
    Term(operand.number(), PhantomData)
}

/// `term` as an operand of the type that it was made from.
#[inline(always)]
pub fn passed<'a, T, Passing: Pass<'a, T>>(term: &'a Term<T, Passing>) -> Passing::Operand {
    Passing::pass(&term.0)
}

/// Returns `operand` unchanged, and compiles only if it is a `ReductionTerm`.
#[inline(always)]
pub fn as_term<O, E: ReductionTerm<O, Passing>, Passing>(
    _: TermType<(E::Number, Passing)>,
    operand: E,
) -> E {
    operand
}

/// The updates of a scan's first pass. They wrap, since a block's partial total may be out of range
/// while the running total is not.
pub mod wrapping {
    use omp_host::{Arithmetic, Summand};

    #[inline(always)]
    pub fn add<T: Summand + From<E>, E>(share: &mut T, term: E) {
        *share = share.plus(term.into(), false);
    }

    #[inline(always)]
    pub fn subtract<T: Arithmetic + From<E>, E>(share: &mut T, term: E) {
        *share = share.modular_sub(term.into());
    }

    #[inline(always)]
    pub fn multiply<T: Arithmetic + From<E>, E>(share: &mut T, term: E) {
        *share = share.modular_mul(term.into());
    }
}
