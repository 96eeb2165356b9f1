//! The scalar variables of a loop's `reduction` and `scan` clauses.

use super::AccumulatorSite;
use omp_host::{Arithmetic, Operator};
use std::borrow::Borrow;
use std::marker::PhantomData;

/// Their values before the loop, as `(T0, (T1, ()))`, with their operators `(O0, (O1, ()))`.
pub struct Accumulators<A, R>(pub(super) A, PhantomData<fn() -> R>);

impl Accumulators<(), ()> {
    pub const NONE: Self = Self((), PhantomData);
}

impl<A: Copy, R> Accumulators<A, R> {
    /// Puts one more at the front.
    #[inline(always)]
    pub fn with<O: Operator<T>, T: Copy>(self, variable: &T) -> Accumulators<(T, A), (O, R)> {
        Accumulators((*variable, self.0), PhantomData)
    }

    #[inline(always)]
    pub fn values(&self) -> A {
        self.0
    }
}

/// Nested pairs of accumulators.
pub trait Pairs: Copy + Send + Sync {
    /// The scanned ones of `self`, and the rest of `other`.
    fn scanned_or(self, other: Self, sites: &[AccumulatorSite]) -> Self;
}

impl Pairs for () {
    fn scanned_or(self, (): (), _: &[AccumulatorSite]) {}
}

impl<T: Copy + Send + Sync, A: Pairs> Pairs for (T, A) {
    fn scanned_or(self, other: Self, sites: &[AccumulatorSite]) -> Self {
        (if sites[0].scanned { self.0 } else { other.0 }, self.1.scanned_or(other.1, &sites[1..]))
    }
}

/// `+=` in a loop that also subtracts, where one thread's share may be out of range.
#[inline(always)]
pub fn wrapping_add<T: Arithmetic>(term: impl Borrow<T>, share: &mut T) {
    *share = share.modular_add(*term.borrow());
}

/// `-=`, likewise.
#[inline(always)]
pub fn wrapping_sub<T: Arithmetic>(term: impl Borrow<T>, share: &mut T) {
    *share = share.modular_sub(*term.borrow());
}
