//! The operands with which a loop's body updates its accumulators.

use omp_host::Operator;

/// An operand that only std's operator takes. `Passing` tells a number from a reference to one.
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

#[inline(always)]
pub fn term<O, E: ReductionTerm<O, Passing>, Passing>(operand: E) -> E::Number {
    operand.number()
}

#[inline(always)]
pub fn as_term<O, E: ReductionTerm<O, Passing>, Passing>(operand: E) -> E {
    operand
}

/// The updates of a scan's first pass, whose shares may be out of range while the total is not.
pub mod wrapping {
    use omp_host::Arithmetic;

    #[inline(always)]
    pub fn add<T: Arithmetic + From<E>, E>(share: &mut T, term: E) {
        *share = share.modular_add(term.into());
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
