//! The scalar variables of a loop's `reduction` and `scan` clauses.

use super::AccumulatorSite;
use omp_host::{Arithmetic, Operator};
use std::marker::PhantomData;
use std::mem;

/// Their values before the loop, as `(T0, (T1, ()))`, with their operators `(O0, (O1, ()))`.
pub struct Accumulators<A, R>(pub(super) A, PhantomData<fn() -> R>);

impl Accumulators<(), ()> {
    pub const NONE: Self = Self((), PhantomData);
}

impl<A: Copy, R> Accumulators<A, R> {
    /// Puts one more at the front.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with<O: Operator<T>, T: Copy>(self, variable: &T) -> Accumulators<(T, A), (O, R)> {
        Accumulators((*variable, self.0), PhantomData)
    }

    /// The same, with the method call that the body makes in place of `O`'s own operation.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with_method<O: Operator<T>, T: Copy, F: Fn(T, T) -> T + Copy>(
        self,
        variable: &T,
        _method: F,
    ) -> Accumulators<(T, A), (Method<O, F>, R)> {
        Accumulators((*variable, self.0), PhantomData)
    }

    #[inline(always)]
    pub fn values(&self) -> A {
        self.0
    }
}

/// The operator of [`Accumulators::with_method`].
pub struct Method<O, F>(PhantomData<(O, F)>);

impl<O: Operator<T>, T, F: Fn(T, T) -> T + Copy> Operator<T> for Method<O, F> {
    const IDENTITY: T = O::IDENTITY;

    #[inline(always)]
    fn combine(earlier: T, later: T) -> T {
        const { assert!(size_of::<F>() == 0, "the closure captures nothing") };
        // SAFETY: `F` has no bytes and is `Copy`, and `with_method` was given one.
        let method = unsafe { mem::zeroed::<F>() };
        method(earlier, later)
    }
}

/// Nested pairs of accumulators. Tallies, which have no site, may come first.
pub trait Pairs: Copy + Send + Sync {
    const LEN: usize;

    /// The scanned ones of `self`, and the rest of `other`.
    fn scanned_or(self, other: Self, sites: &[AccumulatorSite]) -> Self;
}

impl Pairs for () {
    const LEN: usize = 0;

    fn scanned_or(self, (): (), _: &[AccumulatorSite]) {}
}

impl<T: Copy + Send + Sync, A: Pairs> Pairs for (T, A) {
    const LEN: usize = 1 + A::LEN;

    fn scanned_or(self, other: Self, sites: &[AccumulatorSite]) -> Self {
        let is_scanned = sites.len().checked_sub(Self::LEN).is_some_and(|own| sites[own].scanned);
        (if is_scanned { self.0 } else { other.0 }, self.1.scanned_or(other.1, sites))
    }
}

/// An operand that only std's operator takes. `Passing` tells a number from a reference to one.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` can't be an operand of this reduction",
    label = "not a number that the operator applies to",
    note = "threads' parts are joined by std's operator, so convert this to a number first, or \
            implement `omp::Reduce` and write `reduction(combine: ..)`"
)]
pub trait Term<O, Passing> {
    type Number;

    fn number(self) -> Self::Number;
}

pub struct ByValue;
pub struct ByReference;

#[diagnostic::do_not_recommend]
impl<O: Operator<T>, T> Term<O, ByValue> for T {
    type Number = T;

    #[inline(always)]
    fn number(self) -> T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<O: Operator<T>, T: Copy> Term<O, ByReference> for &T {
    type Number = T;

    #[inline(always)]
    fn number(self) -> T {
        *self
    }
}

#[inline(always)]
pub fn term<O, E: Term<O, Passing>, Passing>(operand: E) -> E::Number {
    operand.number()
}

#[inline(always)]
pub fn as_term<O, E: Term<O, Passing>, Passing>(operand: E) -> E {
    operand
}

/// The updates of a scan's first pass, whose shares may be out of range while the total is not.
pub mod wrapping {
    use super::Arithmetic;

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
