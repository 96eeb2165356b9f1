//! The `reduction` variables of a loop, as types.

use omp_host::{Arithmetic, Operator};
use std::borrow::Borrow;
use std::marker::PhantomData;

/// Stands for the accumulators `(T0, (T1, ()))` and their operators `(O0, (O1, ()))`.
pub struct Accumulators<A, R>(PhantomData<fn() -> (A, R)>);

impl Accumulators<(), ()> {
    pub const NONE: Self = Self(PhantomData);
}

impl<A, R> Accumulators<A, R> {
    /// Puts one more at the front.
    #[inline(always)]
    pub fn with<O: Operator<T>, T>(self, _variable: &T) -> Accumulators<(T, A), (O, R)> {
        Accumulators(PhantomData)
    }
}

/// Combines a variable's original value with the loop's total.
#[inline(always)]
pub fn accumulate<O: Operator<T>, T: Copy>(variable: &mut T, total: T) {
    *variable = O::combine(*variable, total);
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
