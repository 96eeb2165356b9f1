//! Tells whether a receiver's bounds provide a built-in method of numbers.
//!
//! If those of a type parameter don't, the call means a method of one of the user's bounds, which
//! may be a supertrait's or stand on an enclosing `impl`, where no macro sees it.

use crate::callee::BuiltIn;
use crate::receiver::{NumberKind, Receiver, Standard};
use crate::witness::Slot;
use num_traits::ops::overflowing;
use std::marker::PhantomData;

/// Asks whether the receiver of the callee type `C` has the trait that the marker `M` stands for.
pub struct Question<M, C>(PhantomData<(M, C)>);

/// The question about the callee type in a slot.
pub fn ask<M, C>(_: M, _: Slot<C>) -> Question<M, C> {
    Question(PhantomData)
}

/// Implemented by the types that have the trait that the marker `M` stands for.
pub trait Has<M> {}

impl<M, T: Has<M>> Question<M, BuiltIn<T>> {
    /// The answer where rustc can prove the bound.
    pub fn is_implemented(&self) -> bool {
        true
    }
}

/// The fallback of [`Question`].
pub trait NotImplemented {
    /// The answer where rustc can't prove the bound.
    fn is_implemented(&self) -> bool {
        false
    }
}

impl<M, C> NotImplemented for Question<M, C> {}

macro_rules! markers {
    ($($name:ident: [$($bounds:tt)*],)*) => {$(
        #[doc = concat!("Stands for `", stringify!($($bounds)*), "`.")]
        pub struct $name;

        impl<T: $($bounds)*> Has<$name> for T {}
    )*};
    ($($name:ident)*) => { markers!($($name: [num_traits::$name],)*); };
}

markers! {
    Number: [Receiver<Kind = NumberKind> + num_traits::Num],
    Concrete: [Standard],
    Ord: [std::cmp::Ord],
    Real: [num_traits::real::Real],
    FloatCore: [num_traits::float::FloatCore],
    Pow: [num_traits::Pow<u32>],
    OverflowingAdd: [overflowing::OverflowingAdd],
    OverflowingSub: [overflowing::OverflowingSub],
    OverflowingMul: [overflowing::OverflowingMul],
}

markers! {
    Float Signed PrimInt MulAdd Euclid CheckedEuclid Saturating SaturatingAdd SaturatingSub
    SaturatingMul WrappingAdd WrappingSub WrappingMul WrappingNeg WrappingShl WrappingShr CheckedAdd
    CheckedSub CheckedMul CheckedDiv CheckedRem CheckedNeg CheckedShl CheckedShr
}
