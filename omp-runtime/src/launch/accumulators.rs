//! The scalar variables of a loop's `reduction` and `scan` clauses.

use omp_front::DeviceCopy;
use omp_host::Operator;
use std::marker::PhantomData;
use std::mem;

/// The variables' values before the loop, as `(T0, (T1, ()))`, with their operators `(O0, (O1,
/// ()))`.
pub struct Accumulators<A, R>(pub(super) A, PhantomData<fn() -> R>);

impl<A: Copy, R> Clone for Accumulators<A, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A: Copy, R> Copy for Accumulators<A, R> {}

impl Accumulators<(), ()> {
    pub const NONE: Self = Self((), PhantomData);
}

impl<A: Copy, R> Accumulators<A, R> {
    /// Adds an accumulator with the operator `O` at the front of the list.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with<O: Operator<T>, T: Copy>(self, variable: &T) -> Accumulators<(T, A), (O, R)> {
        Accumulators((*variable, self.0), PhantomData)
    }

    /// Like [`with`](Self::with), but combines by `_method`, the call that the body makes. An
    /// inherent `combine` may hide the one of the trait that `O` would use.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with_method<O: Operator<T>, T: Copy, F: Fn(T, T) -> T + Copy>(
        self,
        variable: &T,
        _method: F,
    ) -> Accumulators<(T, A), (MethodOperator<O, F>, R)> {
        Accumulators((*variable, self.0), PhantomData)
    }

    #[inline(always)]
    pub fn values(&self) -> A {
        self.0
    }
}

/// The operator of [`Accumulators::with_method`].
pub struct MethodOperator<O, F>(PhantomData<(O, F)>);

impl<O: Operator<T>, T, F: Fn(T, T) -> T + Copy> Operator<T> for MethodOperator<O, F> {
    const IDENTITY: T = O::IDENTITY;

    #[inline(always)]
    fn combine(earlier: T, later: T) -> T {
        const { assert!(size_of::<F>() == 0, "the closure captures nothing") };
        // SAFETY: `F` is zero-sized and `Copy`, and `with_method` was given a value of it, so this
        // is only another copy.
        let method = unsafe { mem::zeroed::<F>() };
        method(earlier, later)
    }
}

/// Accumulators as the words that a kernel takes.
pub(super) fn words_of(values: impl DeviceCopy) -> Vec<u64> {
    let mut words = Vec::new();
    values.to_words(&mut words);
    words
}
